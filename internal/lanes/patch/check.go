package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
)

// The most that one patch may change.
const (
	maxFiles   = 500
	maxContent = 50 << 20
)

// maxListed is how many paths an error shows.
const maxListed = 20

const (
	splitHint   = "split the change, or apply it by hand with git apply"
	excludeHint = "create the patch without them, with --exclude"
)

func checkLimits(edits []edit) error {
	if len(edits) > maxFiles {
		return exit.Refused.Errorf("the patch changes %d files, and the limit is %d", len(edits), maxFiles).
			List(listPaths(pathsWhere(edits, func(edit) bool { return true }))...).Hint(splitHint)
	}
	return checkContent(edits, maxContent)
}

func checkContent(edits []edit, limit int64) error {
	var total int64
	for _, e := range edits {
		total += e.size
	}
	if total <= limit {
		return nil
	}
	err := exit.Refused.Errorf("the changed files hold more than %d MB", limit>>20)
	largest := slices.SortedStableFunc(slices.Values(edits), func(a, b edit) int { return cmp.Compare(b.size, a.size) })
	for _, e := range largest[:min(len(largest), 5)] {
		err.List(fmt.Sprintf("%s (%.1f MB)", quotePath(e.path), float64(e.size)/(1<<20)))
	}
	return err.Hint("%s; or %s", excludeHint, splitHint)
}

// declaredEdits returns the files that a diff says it changes, and the sizes that it
// gives for binary ones. That is enough to refuse a large patch before git
// unpacks it, and never enough to accept one.
func declaredEdits(diff []byte) []edit {
	var edits []edit
	var previous []byte
	for line := range bytes.Lines(diff) {
		if bytes.HasPrefix(line, []byte(diffStart)) {
			// A file that becomes a symlink is listed twice.
			if path := pathIn(line); len(edits) == 0 || edits[len(edits)-1].path != path {
				edits = append(edits, edit{path: path})
			}
		}
		if size, ok := bytes.CutPrefix(line, []byte("literal ")); ok && len(edits) > 0 && string(previous) == "GIT binary patch\n" {
			n, _ := strconv.ParseUint(string(bytes.TrimSpace(size)), 10, 48) // too large gives the largest
			edits[len(edits)-1].size += int64(n)
		}
		previous = line
	}
	return edits
}

// pathIn returns the path that a "diff --git" line has twice.
func pathIn(line []byte) string {
	names := line[len(diffStart):]
	path := strings.TrimSuffix(string(names[len(names)/2:]), "\n")
	if unquoted, err := strconv.Unquote(path); err == nil {
		path = unquoted
	}
	return strings.TrimPrefix(path, "b/")
}

func checkSubmodules(edits []edit) error {
	paths := pathsWhere(edits, func(e edit) bool { return e.old.mode == modeSubmodule || e.new.mode == modeSubmodule })
	if len(paths) == 0 {
		return nil
	}
	return exit.Refused.Errorf("the patch changes a submodule or a nested repository").List(listPaths(paths)...).Hint(excludeHint)
}

// conflicts returns the paths of ours that theirs has changed too, or that
// would have to be a file and a folder at once.
func conflicts(ours, theirs []edit) []string {
	changed, folders := map[string]entry{}, map[string]bool{}
	for _, e := range theirs {
		changed[e.path] = e.new
		if e.new.mode != modeAbsent {
			for name := range pathAndParents(e.path) {
				folders[name] = true
			}
		}
	}
	return pathsWhere(ours, func(e edit) bool {
		for name := range pathAndParents(e.path) {
			if now, ok := changed[name]; ok && (name == e.path || now.mode != modeAbsent) {
				return true
			}
		}
		return folders[e.path]
	})
}

// includes reports whether theirs has every edit of ours.
func includes(theirs, ours []edit) bool {
	changed := make(map[string]entry, len(theirs))
	for _, e := range theirs {
		changed[e.path] = e.new
	}
	return !slices.ContainsFunc(ours, func(e edit) bool { return changed[e.path] != e.new })
}

func pathsWhere(edits []edit, matches func(edit) bool) []string {
	var paths []string
	for _, e := range edits {
		if matches(e) {
			paths = append(paths, e.path)
		}
	}
	return paths
}

// listPaths returns paths as the items of an error.
func listPaths(paths []string) []string { return text.List(paths, maxListed, quotePath) }

// quotePath quotes a path that could pass for something else in a log, such as a
// second line or a command to the Actions runner.
func quotePath(path string) string {
	quoted := strings.ReplaceAll(strconv.Quote(path), "##[", `##\x5b`)
	if quoted[1:len(quoted)-1] == path && !strings.HasPrefix(strings.TrimSpace(path), "::") {
		return path
	}
	return quoted
}

// checkLFS refuses a new pointer, whose content no patch can carry.
func checkLFS(edits []edit, contents map[string]string) error {
	moved := oldIDs(edits)
	paths := pathsWhere(edits, func(e edit) bool {
		return !moved[e.new.id] && strings.HasPrefix(contents[e.new.id], "version https://git-lfs.github.com/spec/v1\n")
	})
	if len(paths) == 0 {
		return nil
	}
	return exit.Refused.Errorf("a patch cannot carry the content of files in Git LFS").List(listPaths(paths)...).Hint(excludeHint)
}
