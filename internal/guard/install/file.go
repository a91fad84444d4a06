package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard/agent"
)

// A file is a user's file as it is on disk, and as it is planned to be.
type file struct {
	path   string // as the user knows it
	target string // where its links lead
	perm   fs.FileMode
	was    content
	content
}

func readFile(path string) (*file, error) {
	f := &file{path: path, target: resolve(path), perm: 0o666}
	unreadable := func(err error) *exit.Error { return exit.Failed.Errorf("cannot read %s: %w", path, cause(err)) }
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return nil, unreadable(err).Hint("check the path and its permissions")
	case !info.Mode().IsRegular():
		return nil, exit.Failed.Errorf("%s is not a regular file", path).Hint("check the path; if a sandbox masks it, run this in a terminal")
	case info.Size() > agent.MaxSettings:
		return nil, exit.Failed.Errorf("%s is larger than %d MiB", path, agent.MaxSettings>>20).Hint("check that this is the file you meant")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(err).Hint("check its permissions")
	}
	if f.was, err = decode(string(data)); err != nil {
		return nil, unreadable(err).Hint("save it as UTF-8")
	}
	f.content, f.perm = f.was, info.Mode().Perm()
	return f, nil
}

// update plans new text, and reports whether that is a change.
func (f *file) update(s string) Outcome {
	if f.exists && f.text == s {
		return Unchanged
	}
	f.exists, f.text = true, s
	return Updated
}

func (f *file) remove() { f.content = content{} }

// write replaces the target, never a link to it, in one step.
func (f *file) write(c content) error {
	if !c.exists {
		return os.Remove(f.target)
	}
	data, err := c.encode()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.target), 0o755); err != nil {
		return err
	}
	// The replacement takes the mode of what is there, so give a new file its own first.
	empty, err := os.OpenFile(f.target, os.O_CREATE|os.O_EXCL|os.O_WRONLY, f.perm)
	created := err == nil
	if created {
		_ = empty.Close() // nothing was written
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	err = atomic.WriteFile(f.target, strings.NewReader(data))
	if err != nil && created {
		_ = os.Remove(f.target) // the first error says more
	}
	return err
}

// resolve returns the absolute path that links lead to, also where the file
// does not exist yet.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	for range 40 { // a loop of links fails later, when it is read
		dir := filepath.Dir(path)
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			dir = target
		}
		path = filepath.Join(dir, filepath.Base(path))
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = link; !filepath.IsAbs(link) {
			path = filepath.Join(dir, link)
		}
	}
	return path
}
