package verify

import (
	"context"
	"fmt"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/nodeid"
	"gh-safe/internal/text"
)

// A Selector describes review threads. All that it gives must hold.
type Selector struct {
	Thread   string // a handle, or the URL of one of the thread's comments
	Path     string
	Line     int
	Match    string // text in the first comment
	Author   string
	Outdated *bool
}

// String returns the selector as flags.
func (sel Selector) String() string {
	var flags []string
	for _, flag := range [][2]string{{"thread", sel.Thread}, {"path", sel.Path}, {"match", sel.Match}, {"author", sel.Author}} {
		if flag[1] != "" {
			flags = append(flags, fmt.Sprintf("--%s %s", flag[0], text.Quote(flag[1])))
		}
	}
	if sel.Line != 0 {
		flags = append(flags, fmt.Sprint("--line ", sel.Line))
	}
	if sel.Outdated != nil {
		flags = append(flags, fmt.Sprint("--outdated=", *sel.Outdated))
	}
	return strings.Join(flags, " ")
}

// checkSelector refuses what cannot describe a thread, before any request.
func (sel Selector) checkSelector() error {
	switch {
	case nodeid.Is(sel.Thread):
		return noNodeIDs(sel.Thread).Hint("run `gh safe threads` and give the handle that it shows, or select with --path, --line or --match")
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

// Threads returns the pull request's threads in that state that sel describes.
func (s *Session) Threads(ctx context.Context, t Name, sel Selector, state State) (*Target, []*github.Thread, error) {
	if err := sel.checkSelector(); err != nil {
		return nil, nil, err
	}
	found, err := s.Find(ctx, t, github.ThreadsOnly)
	if err != nil {
		return nil, nil, err
	}
	return found, filter(s.index(ctx, found).matching(sel), func(t *github.Thread) bool {
		return state == AnyState || t.IsResolved == (state == Resolved)
	}), nil
}
