package check

import (
	"strings"
	"unicode"

	"gh-safe/internal/lanes/yamltree"
)

const excuseMarker = "gh-safe: allow"

// An Excuse is a comment that accepts a job's risk. It counts only with a
// reason. The zero Excuse is no comment at all.
type Excuse struct {
	Line   int
	Reason string
}

// excuse looks on the line of a job's name and in the comments that touch it.
// It reads the file's lines, because YAML does not say whose a comment is.
func (w *workflow) excuse(job yamltree.Field) Excuse {
	// YAML has more kinds of line break than "\n".
	name := min(job.Line, len(w.lines)) - 1
	first, last := name, name
	// A deeper comment above is the end of the job before, perhaps of a script.
	for first > 0 && isComment(w.lines[first-1]) && strings.Index(w.lines[first-1], "#") < job.Column {
		first--
	}
	for last+1 < len(w.lines) && isComment(w.lines[last+1]) && strings.Index(w.lines[last+1], "#") >= job.Column {
		last++
	}

	for i := first; i <= last; i++ {
		_, comment, _ := strings.Cut(w.lines[i], "#")
		rest, ok := strings.CutPrefix(strings.TrimSpace(comment), excuseMarker)
		if !ok || strings.IndexFunc(rest, unicode.IsLetter) == 0 {
			continue
		}
		reason := strings.Trim(rest, " \t:-")
		if reason == "REASON" || !strings.ContainsFunc(reason, unicode.IsLetter) {
			reason = ""
		}
		return Excuse{i + 1, reason}
	}
	return Excuse{}
}

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }
