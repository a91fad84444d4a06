package git

import (
	"os"
	"path/filepath"
	"strings"

	"gh-safe/internal/text"
)

// TopDir returns the top of the work tree that holds dir, or dir itself outside any.
// It looks for .git itself, because asking git would cost a process.
func TopDir(dir string) string {
	dir, _ = filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return dir
}

// Dirs returns the git directory of the work tree at root, and the one that it
// shares with the repository's other work trees. It reads two small files, which
// costs far less than starting git.
func Dirs(root string) (own, common string) {
	own = filepath.Join(root, ".git")
	if dir, ok := strings.CutPrefix(FirstLine(own), "gitdir: "); ok {
		own = resolve(root, dir)
	}
	common = resolve(own, FirstLine(filepath.Join(own, "commondir")))
	if target, err := filepath.EvalSymlinks(common); err == nil {
		common = target
	}
	return own, common
}

// FirstLine returns the content of one of git's one-line files, or "" if it cannot be read.
func FirstLine(path string) string {
	content, _ := text.ReadRegular(path, 4096)
	line, _, _ := strings.Cut(content, "\n")
	return line
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
