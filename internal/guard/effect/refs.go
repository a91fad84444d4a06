package effect

// A push can need the current branch and the default branch. Git keeps each in a
// file of one line, and reading that costs far less than starting git again.

import (
	"context"
	"path/filepath"
	"strings"

	"gh-safe/internal/git"
	"gh-safe/internal/guard/shell"
	"gh-safe/internal/text"
)

// gitDirs returns the git directory of the work tree at root, and the one that it
// shares with the repository's other work trees.
func gitDirs(root string) (own, common string) {
	own = filepath.Join(root, ".git")
	if dir, ok := strings.CutPrefix(firstLine(own), "gitdir: "); ok {
		own = shell.Abs(root, dir)
	}
	return own, realPath(shell.Abs(own, firstLine(filepath.Join(own, "commondir"))))
}

// symbolicRef returns the ref that name points to, or "" if there is none.
func (a *Analysis) symbolicRef(root, name string) string {
	own, dir := gitDirs(root)
	if !exists(own) || exists(filepath.Join(dir, "reftable")) { // only git can read these
		return askGit(a, func(ctx context.Context) string {
			ref, _ := git.Runner{Dir: root}.Output(ctx, "symbolic-ref", "--quiet", name)
			return ref
		})
	}
	if name == "HEAD" {
		dir = own
	}
	if ref, ok := strings.CutPrefix(firstLine(filepath.Join(dir, name)), "ref: "); ok {
		return ref
	}
	return ""
}

func firstLine(path string) string {
	content, _ := text.ReadRegular(path, 4096)
	line, _, _ := strings.Cut(content, "\n")
	return line
}
