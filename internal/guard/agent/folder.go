package agent

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"gh-safe/internal/git"
)

// workTrees returns the top of the work tree that holds dir, and the top of the
// repository's main work tree. Outside git, both are dir.
func workTrees(ctx context.Context, dir string) (own, main string) {
	out, err := git.Runner{Dir: dir}.Output(ctx, "rev-parse", "--git-common-dir", "--show-toplevel")
	if err != nil {
		return dir, dir
	}
	common, top, _ := strings.Cut(out, "\n")
	own = filepath.Clean(top)
	if filepath.IsAbs(common) && filepath.Base(common) == ".git" {
		return own, filepath.Dir(common) // dir is in a linked work tree
	}
	return own, own
}

// within resolves a path that may be relative to dir.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// contains reports whether path is dir or lies below it, once links are followed.
func contains(dir, path string) bool {
	rest, err := filepath.Rel(realPath(dir), realPath(path))
	return err == nil && filepath.IsLocal(rest)
}

// realPath follows the links in a path that exists.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
