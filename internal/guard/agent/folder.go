package agent

import (
	"os"
	"path/filepath"

	"gh-safe/internal/git"
)

// workTrees returns the top of the work tree that holds dir, and the top of the
// repository's main work tree. Outside git, both are dir.
func workTrees(dir string) (own, main string) {
	for own = realPath(dir); !exists(filepath.Join(own, ".git")); own = filepath.Dir(own) {
		if own == filepath.Dir(own) {
			return dir, dir
		}
	}
	if _, common := git.Dirs(own); filepath.Base(common) == ".git" {
		return own, filepath.Dir(common)
	}
	return own, own // a submodule, or a work tree of a bare repository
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
