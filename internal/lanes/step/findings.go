package step

import (
	"encoding/json"
	"slices"
	"strings"
)

// findingsTag marks the code block of a report that holds its inline findings.
const findingsTag = "findings"

// A finding has the keys that the review command takes.
type finding struct {
	Path       string  `json:"path,omitempty"`
	Line       int     `json:"line,omitempty"`
	StartLine  int     `json:"startLine,omitempty"`
	Side       string  `json:"side,omitempty"`
	Body       string  `json:"body"`
	Suggestion *string `json:"suggestion,omitempty"`
}

// SplitFindings takes the block of findings out of a report, and returns them as
// a JSON array, or nil if there are none. A block that cannot be read stays in
// the summary, so that no finding is lost.
func SplitFindings(report string) (summary string, findings []byte) {
	lines := strings.Split(report, "\n")
	for start, line := range slices.Backward(lines) {
		tag := strings.TrimLeft(strings.TrimSpace(line), "`")
		if !strings.HasPrefix(strings.TrimSpace(line), "```") || tag != findingsTag && tag != "json" {
			continue
		}
		// A line break in a JSON string is escaped, so the next fence ends the block.
		length := slices.IndexFunc(lines[start+1:], func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") })
		if length < 0 {
			continue
		}
		var all []finding
		err := json.Unmarshal([]byte(strings.Join(lines[start+1:start+1+length], "\n")), &all)
		if err != nil || slices.ContainsFunc(all, func(f finding) bool { return strings.TrimSpace(f.Body) == "" }) {
			continue
		}
		// Models often tag the findings as json, but such a block can also be an example.
		if tag != findingsTag && !slices.ContainsFunc(all, func(f finding) bool { return f.Path != "" }) {
			continue
		}
		summary = strings.TrimSpace(strings.Join(slices.Concat(lines[:start], lines[start+length+2:]), "\n"))
		if isNothing(summary) {
			summary = ""
		}
		if len(all) > 0 {
			findings, _ = json.Marshal(all) // plain values
		}
		return summary, findings
	}
	return report, nil
}
