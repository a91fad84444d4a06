package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/nodeid"
	"gh-safe/internal/text"
)

// A Selector describes review threads. All that it gives must hold.
type Selector struct {
	Thread    string // a handle, or the URL of one of the thread's comments
	Path      string
	Line      int
	WholeFile bool   // the thread is on a file, not on a line
	Match     string // text in the first comment
	Author    string
	Outdated  *bool
}

// String describes the selector in words, such as: path a.go, line 10.
func (sel Selector) String() string {
	var parts []string
	for _, part := range [][2]string{{"thread", sel.Thread}, {"path", sel.Path}, {"text", sel.Match}, {"author", sel.Author}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+text.Quote(text.Excerpt(part[1], 200)))
		}
	}
	if sel.Line != 0 {
		parts = append(parts, fmt.Sprint("line ", sel.Line))
	}
	if sel.WholeFile {
		parts = append(parts, "no line")
	}
	if sel.Outdated != nil {
		parts = append(parts, fmt.Sprint("outdated ", *sel.Outdated))
	}
	return strings.Join(parts, ", ")
}

// Validate refuses what cannot describe a thread, whatever GitHub holds.
func (sel Selector) Validate() error {
	switch {
	case nodeid.Is(sel.Thread):
		return NodeIDError(sel.Thread).Hint("run `gh safe threads` and give the handle that it shows, or select with --path, --line or --match")
	case sel.Match != "" && fold(sel.Match) == "":
		return exit.Failed.Errorf("the text to match is blank").Hint("give a few words from the thread's first comment")
	}
	return nil
}

// A State says which threads to list.
type State string

// The states, as --state takes them.
const (
	Unresolved State = "unresolved"
	Resolved   State = "resolved"
	AnyState   State = "all"
)

// Holds reports whether the thread is in that state.
func (s State) Holds(t *github.Thread) bool { return s == AnyState || t.IsResolved == (s == Resolved) }

// Noun names a thread in that state.
func (s State) Noun() string {
	if s == AnyState {
		return "thread"
	}
	return string(s) + " thread"
}

// Threads returns the pull request's threads in that state that sel describes.
func (t *Target) Threads(ctx context.Context, sel Selector, state State) ([]*github.Thread, error) {
	if err := sel.Validate(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(newIndex(ctx, t).matching(sel), func(thread *github.Thread) bool { return !state.Holds(thread) }), nil
}
