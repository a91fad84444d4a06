package target

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"gh-safe/internal/github"
	"gh-safe/internal/review/bot"
	"gh-safe/internal/text"
)

// An index holds a pull request's threads, ready for many selectors.
type index struct {
	target  *Target
	threads []indexed
	root    func() string // the checkout's top directory
}

type indexed struct {
	*github.Thread
	handle, text string
}

func newIndex(ctx context.Context, target *Target) *index {
	x := &index{target: target}
	for _, t := range target.Pull.Threads {
		x.threads = append(x.threads, indexed{t, t.Handle(), fold(t.First().Body)})
	}
	x.root = sync.OnceValue(func() string {
		root, _ := target.Checkout.Git.Output(ctx, "rev-parse", "--show-toplevel")
		return root
	})
	return x
}

func fold(s string) string { return strings.ToLower(text.Line(s)) }

// matching returns the threads that sel describes, in either state.
func (x *index) matching(sel Selector) []*github.Thread {
	handle, wantedPath, words, author := strings.ToLower(sel.Thread), x.fromRoot(sel.Path), fold(sel.Match), bot.ParseActor(sel.Author)
	if strings.Contains(sel.Thread, "://") {
		handle = x.handleAt(sel.Thread)
	}
	var matches []*github.Thread
	for _, t := range x.threads {
		if (sel.Thread == "" || t.handle == handle) &&
			(sel.Path == "" || t.Path == wantedPath || t.Path == sel.Path) &&
			(sel.Line == 0 || t.ShownLine() == sel.Line || t.IsOutdated && t.OriginalLine == sel.Line) &&
			(!sel.WholeFile || t.ShownLine() == 0) &&
			(sel.Outdated == nil || t.IsOutdated == *sel.Outdated) &&
			(sel.Author == "" || github.ParseActor(t.First().Author.String()).Is(author)) &&
			strings.Contains(t.text, words) {
			matches = append(matches, t.Thread)
		}
	}
	return matches
}

// fromRoot spells a path as GitHub does.
func (x *index) fromRoot(typed string) string {
	if filepath.IsAbs(typed) {
		typed = within(x.root(), filepath.Clean(typed))
	}
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(typed, `\`, "/")), "/")
}

// within returns file's path from root, or file itself if it lies elsewhere. It
// compares directories and not their names: git resolves symlinks, such as
// macOS's /tmp, and a shell's $PWD does not.
func within(root, file string) string {
	top, err := os.Stat(root)
	if err != nil {
		return file
	}
	for dir := file; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, top) {
			return strings.TrimPrefix(file[len(dir):], string(filepath.Separator))
		}
	}
	return file
}

// handleAt returns the handle of the thread that holds the comment at url. The
// conversation links to a comment as #discussion_r1, and the diff as #r1.
func (x *index) handleAt(url string) string {
	repo, number, ok := ParseURL(url)
	if !ok || number != x.target.Number || !repo.Is(x.target.Repo.Repo) && !repo.Is(x.target.named) {
		return ""
	}
	_, fragment, _ := strings.Cut(url, "#")
	suffix := "#discussion_" + strings.TrimPrefix(fragment, "discussion_")
	for _, t := range x.threads {
		for _, c := range t.Comments {
			if strings.HasSuffix(c.URL, suffix) {
				return t.handle
			}
		}
	}
	return ""
}
