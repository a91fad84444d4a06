package step

import (
	"encoding/json"
	"testing"
)

func TestSplitFindings(t *testing.T) {
	const one = `[{"path":"a.go","line":3,"body":"Use ` + "```" + ` less."}]`
	for _, tt := range []struct{ report, summary, findings string }{
		{"Fine.", "Fine.", ""},
		{"Look.\n```findings\n" + one + "\n```", "Look.", one},
		{"Look.\r\n```json\r\n" + one + "\r\n```\r\nThanks.", "Look.\r\nThanks.", one},
		{"```findings\n" + one + "\n```\nIt returns:\n```json\n[]\n```", "It returns:\n```json\n[]\n```", one},
		{"NONE\n```findings\n[]\n```", "", ""},
		{"```findings\n" + `[{"body": "Delete it.", "suggestion": "", "severity": 1}]` + "\n```", "", `[{"body":"Delete it.","suggestion":""}]`},
	} {
		if summary, findings := SplitFindings(tt.report); summary != tt.summary || string(findings) != tt.findings {
			t.Errorf("%q gives %q and %s", tt.report, summary, findings)
		}
	}
}

func FuzzSplitFindings(f *testing.F) {
	for _, block := range []string{`[{"path": "a.go", "line": 1, "body": "Why?"}]`, `[{"line": "one"`, `[{"name": "an example"}]`, `null`} {
		f.Add("Look.\n```findings\n" + block + "\n```\n")
	}
	f.Fuzz(func(t *testing.T, report string) {
		summary, findings := SplitFindings(report)
		if findings != nil && !json.Valid(findings) || len(summary) > len(report) {
			t.Errorf("%q gives %q and %s", report, summary, findings)
		}
	})
}

func TestABlockThatCannotBeReadIsKept(t *testing.T) {
	for _, report := range []string{
		"```findings\n[{\"line\": \"one\", \"body\": \"Why?\"}]\n```", "```json\n[{\"name\": \"an example\"}]\n```", "```findings\n[{\"body\": \"Cut",
		"```json\n[{\"body\": \"A request of the code under review.\"}]\n```", "It returns:\n```json\nnull\n```",
	} {
		if summary, findings := SplitFindings(report); summary != report || findings != nil {
			t.Errorf("%q gives %q and %s", report, summary, findings)
		}
	}
}
