package patch

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gh-safe/internal/exit"
)

// Globs are patterns for paths from the repository's root. One that names a
// folder covers all that is in it.
type Globs struct{ patterns []string }

// ParseGlobs checks patterns as people type them.
func ParseGlobs(patterns []string) (Globs, error) {
	var g Globs
	for _, typed := range patterns {
		pattern := strings.TrimPrefix(path.Clean(filepath.ToSlash(typed)), "/")
		if !doublestar.ValidatePattern(pattern) || pattern == "" || pattern == "." || strings.HasPrefix(pattern+"/", "../") {
			return Globs{}, exit.Failed.Errorf("%q is not a pattern for paths in the repository", typed).
				Hint("write it from the repository's root, such as docs, 'docs/*.md' or '**/*.log'")
		}
		g.patterns = append(g.patterns, pattern)
	}
	return g, nil
}

func (g Globs) cover(file string) bool {
	for _, pattern := range g.patterns {
		for name := range pathAndParents(file) {
			if name == pattern || doublestar.MatchUnvalidated(pattern, name) {
				return true
			}
		}
	}
	return false
}
