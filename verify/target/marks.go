package target

import (
	"encoding/json"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"gh-safe/internal/cache"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// Marks remember one comment in each thread of a pull request, from one run to
// the next. A mark only ever moves forward. It holds no text.
type Marks struct {
	file    string
	serials map[string]int64 // by handle
	changed bool
}

// Seen returns the marks on the last comments that gh safe has printed in this
// checkout.
func Seen(checkout *origin.Checkout, pull *github.Pull) *Marks {
	return loadMarks(pull, "seen", topDirectory(checkout.Git.Dir))
}

// SeenResolved returns the marks on the comments that were last in their threads
// when this machine saw those threads resolved. GitHub keeps no record that a
// thread was reopened.
func SeenResolved(pull *github.Pull) *Marks { return loadMarks(pull, "resolved", "") }

// NoteShown records what a command has printed: for each thread's handle, the URL
// of the last comment. It also records which of the pull request's threads are resolved.
func NoteShown(checkout *origin.Checkout, pull *github.Pull, lastShown iter.Seq2[string, string]) error {
	seen, resolved := Seen(checkout, pull), SeenResolved(pull)
	for handle, url := range lastShown {
		seen.Mark(handle, url)
	}
	for _, t := range pull.Threads {
		if t.IsResolved {
			resolved.MarkEnd(t)
		}
	}
	return errors.Join(seen.Save(), resolved.Save())
}

func loadMarks(pull *github.Pull, kind, scope string) *Marks {
	m := &Marks{file: cache.Digest(strings.ToLower(pull.URL)+" "+scope) + "." + kind, serials: map[string]int64{}}
	for _, content := range cache.ReadAll(m.file) {
		var serials map[string]int64
		_ = json.Unmarshal(content, &serials) // A damaged file marks nothing.
		for handle, serial := range serials {
			m.serials[handle] = max(m.serials[handle], serial)
		}
	}
	return m
}

// Mark moves the thread's mark to the comment with that URL, unless it is further on.
func (m *Marks) Mark(handle, url string) {
	if serial := github.CommentSerial(url); serial > m.serials[handle] {
		m.serials[handle], m.changed = serial, true
	}
}

// MarkEnd moves the thread's mark to its last comment.
func (m *Marks) MarkEnd(t *github.Thread) {
	if n := len(t.Comments); n > 0 {
		m.Mark(t.Handle(), t.Comments[n-1].URL)
	}
}

// Has reports whether the thread has a mark.
func (m *Marks) Has(t *github.Thread) bool { return m.serials[t.Handle()] != 0 }

// Covers reports whether the thread's mark is at c or after it.
func (m *Marks) Covers(t *github.Thread, c github.Comment) bool {
	return m.Has(t) && github.CommentSerial(c.URL) <= m.serials[t.Handle()]
}

// Save stores the marks that have moved.
func (m *Marks) Save() error {
	if !m.changed {
		return nil
	}
	content, err := json.Marshal(m.serials)
	if err == nil {
		_, err = cache.Write(m.file, content)
	}
	m.changed = err != nil
	return err
}

// topDirectory returns the top of the checkout that holds dir. It looks for .git
// itself, because asking git would cost every write a process.
func topDirectory(dir string) string {
	dir, _ = filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return dir
}
