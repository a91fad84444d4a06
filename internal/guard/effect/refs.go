package effect

// A push can need the current branch and the default branch. Git keeps each in a
// file of one line, and reading that costs far less than starting git again.

import (
	"context"
	"path/filepath"
	"strings"

	"gh-safe/internal/git"
)

// symbolicRef returns the ref that name points to, or "" if there is none.
func (a *Analysis) symbolicRef(root, name string) string {
	own, dir := git.Dirs(root)
	if !exists(own) || exists(filepath.Join(dir, "reftable")) { // only git can read these
		return askGit(a, func(ctx context.Context) string {
			ref, _ := git.Runner{Dir: root}.Output(ctx, "symbolic-ref", "--quiet", name)
			return ref
		})
	}
	if name == "HEAD" {
		dir = own
	}
	if ref, ok := strings.CutPrefix(git.FirstLine(filepath.Join(dir, name)), "ref: "); ok {
		return ref
	}
	return ""
}
