package patch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/text"
)

// overlay returns the checkout with a copy of its index, and with new objects
// going to temp. A fresh index would lose the ignored files that were added by
// force, and would have git read every file.
func overlay(g git.Runner, place location, temp string) (store, error) {
	index, objects := filepath.Join(temp, "index"), filepath.Join(temp, "objects")
	if err := errors.Join(copyFile(place.index, index), os.Mkdir(objects, 0o700), shareObjects(place, objects)); err != nil {
		return store{}, err
	}
	g.Dir = place.root
	return store{withoutHooks(g).WithEnv("GIT_DIR="+place.gitDir, "GIT_WORK_TREE="+place.root, "GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+objects).With(
		git.Setting{Key: "core.safecrlf", Value: "false"},
		git.Setting{Key: "core.ignoreStat", Value: "false"},
		git.Setting{Key: "core.checkStat", Value: "default"},
		git.Setting{Key: "core.trustctime", Value: "true"},
	)}, nil
}

// copyFile keeps the time, by which git knows which entries of an index it
// must not trust. A missing file is not copied.
func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// snapshot returns the work tree as a tree.
func (s store) snapshot(ctx context.Context, config git.Config, leftOut func(path string) bool) (string, error) {
	if config.Get("core.ignorestat") != "" {
		// That setting marks every file as unchanged for good.
		var paths bytes.Buffer
		if err := s.Pipe(ctx, nil, &paths, "ls-files", "-z"); err != nil {
			return "", err
		}
		if err := s.Pipe(ctx, &paths, nil, "update-index", "--no-assume-unchanged", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	if failure := s.Pipe(ctx, nil, nil, "add", "--all", "--sparse", "--ignore-errors"); failure != nil {
		missed, err := s.Output(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
		if err != nil {
			return "", failure
		}
		// Status 1 is git going on past the files that it could not add.
		if e, ok := errors.AsType[*git.Error](failure); !ok || e.Status != 1 {
			return "", failure
		}
		paths := slices.DeleteFunc(strings.Split(missed, "\x00"), func(path string) bool {
			return path == "" || leftOut(strings.TrimSuffix(path, "/"))
		})
		if len(paths) > 0 {
			return "", exit.Failed.Errorf("git cannot add %s", text.Count(len(paths), "path")).List(listPaths(paths)...).
				List(strings.Split(failure.Error(), "\n")[0]).Hint(excludeHint)
		}
	}
	return s.Output(ctx, "write-tree")
}

// overlookedEdits returns the edited files that are marked skip-worktree or
// assume-unchanged. It clears those marks in the store's copy of the index.
func (s store) overlookedEdits(ctx context.Context) ([]string, error) {
	tagged, err := s.Output(ctx, "ls-files", "-z", "-v")
	if err != nil {
		return nil, err
	}
	marked := map[string]bool{}
	var paths strings.Builder
	for line := range strings.SplitSeq(tagged, "\x00") {
		if tag, path, _ := strings.Cut(line, " "); tag == "S" || tag == "s" || tag == "h" {
			// A sparse checkout marks the files that it leaves off the disk.
			if _, err := os.Lstat(filepath.Join(s.Dir, path)); err == nil {
				marked[path] = true
				paths.WriteString(path + "\x00")
			}
		}
	}
	if len(marked) == 0 {
		return nil, nil
	}
	for _, unmark := range []string{"--no-skip-worktree", "--no-assume-unchanged"} {
		if err := s.Pipe(ctx, strings.NewReader(paths.String()), nil, "update-index", unmark, "-z", "--stdin"); err != nil {
			return nil, err
		}
	}
	modified, err := s.Output(ctx, "ls-files", "-z", "--modified")
	return slices.DeleteFunc(strings.Split(modified, "\x00"), func(path string) bool { return !marked[path] }), err
}

// diff runs in an empty work tree, where no .gitattributes can pass text off as
// binary and so hide it from whoever reviews the patch.
func (s store) diff(ctx context.Context, temp, from, to string) ([]byte, error) {
	g := s.WithEnv("GIT_WORK_TREE="+temp, "GIT_INDEX_FILE="+filepath.Join(temp, "none"), "GIT_DIFF_OPTS=").With(
		git.Setting{Key: "core.attributesFile", Value: git.NoFile},
		git.Setting{Key: "core.bigFileThreshold", Value: strconv.Itoa(maxFileSize)},
		git.Setting{Key: "core.quotePath", Value: "true"},
		git.Setting{Key: "diff.suppressBlankEmpty", Value: "false"},
	)
	g.Dir = temp
	var diff bytes.Buffer
	err := g.Pipe(ctx, nil, &diff, "diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames",
		"--no-ext-diff", "--no-textconv", "--ignore-submodules=none", from, to, "--")
	// Before 2.44, git apply cannot read back a folder whose name ends in a space.
	quoted := make([]byte, 0, diff.Len())
	for line := range bytes.Lines(diff.Bytes()) {
		if bytes.HasPrefix(line, []byte(diffStart+"a/")) && bytes.Contains(line, []byte(" /")) {
			line = fmt.Appendf(nil, "%s\"a/%s\" \"b/%[2]s\"\n", diffStart, pathIn(line))
		}
		quoted = append(quoted, line...)
	}
	return quoted, err
}
