// Package finding holds what a reviewer has to say about a pull request. It
// reads a file of findings, checks their places against the diff, and lays them
// out as a review's threads and body.
package finding

import (
	"errors"
	"fmt"
	"strings"
)

// A Side is one half of a diff.
type Side string

// The sides, as GitHub names them.
const (
	Left  Side = "LEFT"  // the file as the base has it, with the deleted lines
	Right Side = "RIGHT" // the file as the head has it
)

// A Finding is one remark of a review.
type Finding struct {
	Path      string // empty for a remark on the whole pull request
	Line      int    // the last line that it is about, or 0 for the whole file
	StartLine int    // the first line of a range, or 0
	Side      Side   // empty means Right
	Body      string

	// Suggestion is the text that should replace the lines. An empty one deletes them.
	Suggestion *string

	// Source names the finding in messages, such as "entry 2 (line 5)".
	Source string
}

// Check reports a finding whose parts contradict each other.
func (f Finding) Check() error {
	switch {
	case strings.TrimSpace(f.Body) == "" && f.Suggestion == nil:
		return errors.New(`it has neither "body" nor "suggestion"`)
	case f.Line != 0 && f.Path == "":
		return errors.New(`"line" needs "path"`)
	case f.StartLine != 0 && f.Line == 0:
		return errors.New(`"startLine" needs "line", which is the last line of the range`)
	case f.StartLine > f.Line:
		return errors.New(`"startLine" is after "line", which is the last line of the range`)
	case f.Suggestion != nil && f.Line == 0:
		return errors.New(`"suggestion" needs the "line" that it replaces`)
	case f.Suggestion != nil && f.Side == Left:
		return errors.New(`"suggestion" cannot replace lines on the LEFT side, which the head no longer has`)
	}
	return nil
}

// IsRange reports whether the finding is about more than one line.
func (f Finding) IsRange() bool { return f.StartLine != 0 && f.StartLine != f.Line }

// Location returns a.go, a.go:43 or a.go:40-43.
func (f Finding) Location() string {
	switch {
	case f.Line == 0:
		return f.Path
	case f.IsRange():
		return fmt.Sprintf("%s:%d-%d", f.Path, f.StartLine, f.Line)
	}
	return fmt.Sprintf("%s:%d", f.Path, f.Line)
}
