package review

import (
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// A Thread is a review thread as it is shown. It has no id.
type Thread struct {
	Handle     string    `json:"handle"`
	Path       string    `json:"path"`
	Line       *int      `json:"line"`
	StartLine  *int      `json:"startLine"` // null unless the thread is about several lines
	IsResolved bool      `json:"isResolved"`
	IsOutdated bool      `json:"isOutdated"`
	Author     string    `json:"author"`
	Body       string    `json:"body"`
	URL        string    `json:"url"`
	Comments   []Comment `json:"comments"` // the first one too

	Location string `json:"-"` // PATH:LINE, as a selector takes it
	Range    string `json:"-"` // PATH:START-LINE, or the same as Location
}

// ShowThread returns a thread of the pull request as it is shown.
func ShowThread(p *github.Pull, t *github.Thread) Thread {
	shown := Thread{
		Handle: t.Handle(), Path: t.Path, IsResolved: t.IsResolved, IsOutdated: t.IsOutdated, Location: t.Location(), Range: t.Location(),
		Author: loginOf(t.First().Author), Body: t.First().Body, URL: t.First().URL, Comments: []Comment{},
	}
	start, end := linesOf(t)
	if end != 0 {
		shown.Line = &end
	}
	if start != end {
		shown.StartLine, shown.Range = &start, fmt.Sprintf("%s:%d-%d", t.Path, start, end)
	}
	for _, c := range t.Comments {
		shown.Comments = append(shown.Comments, ShowComment(p, c))
	}
	return shown
}

// linesOf returns the first and the last line that a thread is about.
func linesOf(t *github.Thread) (start, end int) {
	if start, end = t.StartLine, t.Line; end == 0 {
		start, end = t.OriginalStartLine, t.OriginalLine
	}
	if start == 0 || start > end {
		start = end
	}
	return start, end
}

// First returns the comment that opened the thread.
func (t Thread) First() Comment {
	if len(t.Comments) == 0 {
		return Comment{}
	}
	return t.Comments[0]
}

// IsAnswered reports whether this account had the last word in somebody else's thread.
func (t Thread) IsAnswered() bool {
	if len(t.Comments) < 2 {
		return false
	}
	last := t.Comments[len(t.Comments)-1]
	return !t.First().IsMine && last.IsMine && !last.IsDraft
}

// isOwnQuestion reports whether this account started an unresolved thread and had the
// last word in it.
func (t Thread) isOwnQuestion() bool {
	return !t.IsResolved && t.First().IsMine && t.Comments[len(t.Comments)-1].IsMine
}

// Printed returns the comments that the digest prints or links to, oldest first.
// The thread's last comment is always among them. Of an answered thread it is
// the only one. Of a resolved thread they are those since this account's last.
func (t Thread) Printed() []Comment {
	switch {
	case t.IsAnswered():
		return t.Comments[len(t.Comments)-1:]
	case t.IsResolved && len(t.Comments) > 1:
		for i, c := range slices.Backward(t.Comments) {
			if c.IsMine || i == 0 {
				return t.Comments[max(i, 1):]
			}
		}
	}
	return t.Comments
}

// A ThreadWithCode is a thread in the digest.
type ThreadWithCode struct {
	Thread
	Code      []CodeLine `json:"code"`      // the lines that the thread is about, as they were when it began
	OnOldSide bool       `json:"onOldSide"` // they are lines of the base, which the change deletes
}

// A CodeLine is one line of a file.
type CodeLine struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// codeOf takes a thread's lines from its hunk, which ends with the last of them.
func codeOf(t *github.Thread) []CodeLine {
	code := []CodeLine{}
	start, number := linesOf(t)
	if t.OriginalStartLine != 0 && t.OriginalStartLine <= t.OriginalLine {
		start = number - (t.OriginalLine - t.OriginalStartLine) // the hunk is from before any later change
	}
	side := "+"
	if t.OnOldSide {
		side = "-"
	}
	for _, line := range slices.Backward(strings.Split(strings.TrimSuffix(t.Hunk, "\n"), "\n")) {
		if number < max(start, 1) {
			break
		}
		if strings.HasPrefix(line, side) || strings.HasPrefix(line, " ") {
			code = append(code, CodeLine{number, text.RevealInvisible(strings.TrimSuffix(line[1:], "\r"))})
			number--
		}
	}
	slices.Reverse(code)
	return code
}
