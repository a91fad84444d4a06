package target

import (
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"gh-safe/internal/cache"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// Marks remember one comment in each thread of a pull request, from one run to
// the next. A mark only ever moves forward. It holds no text.
type Marks struct {
	file    string
	places  map[string]place // by handle
	changed bool
}

// A place orders a thread's comments by when they were published. The serial alone
// would not do, because a comment gets it while it is still in a draft review.
type place struct{ Time, Serial int64 }

func placeOf(c github.Comment) place { return place{c.CreatedAt.Unix(), github.CommentSerial(c.URL)} }

func (p place) isAfter(other place) bool {
	return p.Time > other.Time || p.Time == other.Time && p.Serial > other.Serial
}

// Seen returns the marks on the last comments that gh safe has printed in this
// checkout.
func Seen(checkout *origin.Checkout, pull *github.Pull) *Marks {
	return loadMarks(pull, "seen", git.TopDir(checkout.Git.Dir))
}

// SeenResolved returns a mark for each thread that this machine has seen resolved, on
// the comment that was then the last. GitHub keeps no record that a thread was reopened,
// so these marks are the only way to tell.
func SeenResolved(pull *github.Pull) *Marks { return loadMarks(pull, "resolved", "") }

// NoteShown records what a command has printed: for each thread's handle, the URL
// of the last comment. It also records which of the pull request's threads are resolved.
func NoteShown(checkout *origin.Checkout, pull *github.Pull, lastShown iter.Seq2[string, string]) error {
	seen, resolved := Seen(checkout, pull), SeenResolved(pull)
	urls := maps.Collect(lastShown)
	for _, t := range pull.Threads {
		url := urls[t.Handle()]
		last := slices.IndexFunc(t.Comments, func(c github.Comment) bool { return c.URL == url })
		seen.mark(t, t.Comments[:last+1])
		if t.IsResolved {
			resolved.MarkEnd(t)
		}
	}
	return errors.Join(seen.Save(), resolved.Save())
}

func loadMarks(pull *github.Pull, kind, scope string) *Marks {
	m := &Marks{file: cache.Digest(strings.ToLower(pull.URL)+" "+scope) + "." + kind, places: map[string]place{}}
	for _, content := range cache.ReadAll(m.file) {
		var places map[string]place
		_ = json.Unmarshal(content, &places) // A damaged file marks nothing.
		for handle, at := range places {
			if at.isAfter(m.places[handle]) {
				m.places[handle] = at
			}
		}
	}
	return m
}

// mark moves the thread's mark to the last of the comments, unless it is further on.
func (m *Marks) mark(t *github.Thread, comments []github.Comment) {
	handle := t.Handle()
	for _, c := range comments {
		if at := placeOf(c); at.isAfter(m.places[handle]) {
			m.places[handle], m.changed = at, true
		}
	}
}

// MarkEnd moves the thread's mark to its last comment.
func (m *Marks) MarkEnd(t *github.Thread) { m.mark(t, t.Comments) }

// Has reports whether the thread has a mark.
func (m *Marks) Has(t *github.Thread) bool { return m.places[t.Handle()] != place{} }

// Covers reports whether the thread's mark is at c or after it.
func (m *Marks) Covers(t *github.Thread, c github.Comment) bool {
	return m.Has(t) && !placeOf(c).isAfter(m.places[t.Handle()])
}

// Save stores the marks that have moved.
func (m *Marks) Save() error {
	if !m.changed {
		return nil
	}
	content, err := json.Marshal(m.places)
	if err == nil {
		_, err = cache.Write(m.file, content)
	}
	m.changed = err != nil
	return err
}
