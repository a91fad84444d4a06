package patch

import (
	"bytes"
	"cmp"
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
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

// CreateOptions say what goes into a patch. All are optional.
type CreateOptions struct {
	Base        string // any name for a commit
	Title, Body string
	Exclude     Globs
	Output      string // the patch's own file, which stays out of it
	Secrets     secret.Set
}

// A Created patch comes with what a person would want to be told about it.
type Created struct {
	Patch
	Files    int
	Excluded int

	// Obstacle is a reason why the patch will be refused as it stands. It is
	// written all the same: the work in it has been paid for.
	Obstacle error
}

// Create returns all that differs between the checkout and the base, whether
// committed, staged or neither. Files that git ignores stay out.
func Create(ctx context.Context, checkout *origin.Checkout, opts CreateOptions) (*Created, error) {
	place, err := locate(ctx, checkout.Git)
	if err != nil {
		return nil, exit.Failed.Errorf("%w", err).Hint("run it inside the checkout that has the change")
	}
	c := &Created{Patch: Patch{Title: text.Line(strings.ToValidUTF8(opts.Title, "\ufffd")), Body: tidyBody(opts.Body)}}
	if c.Base, err = chooseBase(ctx, checkout, place, opts.Base); err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "gh-safe-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp) //nolint:errcheck // the system clears what is left

	s, err := overlay(checkout.Git, place, temp)
	if err != nil {
		return nil, err
	}
	if checkout.Config.Get("core.filemode") != "true" && place.keepsModes() {
		s.Runner = s.With(git.Setting{Key: "core.fileMode", Value: "true"})
	}
	output := place.relative(opts.Output)
	if kind, _ := s.Output(ctx, "cat-file", "-t", c.Base+":"+output); kind == "blob" {
		return nil, exit.Failed.Errorf("the patch would overwrite %s, a file of the repository", shown(output)).Hint("give --output another name")
	}
	own := []string{output, place.relative(temp)}
	isOwn := func(path string) bool {
		return slices.ContainsFunc(own, func(name string) bool { return strings.HasPrefix(path+"/", name+"/") })
	}
	leftOut := func(path string) bool { return isOwn(path) || opts.Exclude.cover(path) }
	if c.Tree, err = s.snapshot(ctx, checkout.Config, leftOut); err != nil {
		return nil, err
	}
	edits, err := s.edits(ctx, c.Base, c.Tree)
	if err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool {
		if leftOut(e.path) && !isOwn(e.path) {
			c.Excluded++
		}
		return leftOut(e.path)
	})
	if len(kept) == 0 {
		return c, nil
	}
	if len(kept) < len(edits) {
		if c.Tree, err = s.edited(ctx, c.Base, kept); err != nil {
			return nil, err
		}
	}

	c.Files = len(kept)
	c.Title = cmp.Or(c.Title, defaultTitle(kept))
	if err := s.measure(ctx, kept); err != nil {
		return nil, err
	}
	if err := checkContent(kept, maxFileSize); err != nil {
		return nil, err
	}
	c.Obstacle = cmp.Or(checkLimits(kept), checkSubmodules(kept))
	if c.Diff, err = s.diff(ctx, temp, c.Base, c.Tree); err != nil {
		return nil, err
	}
	contents, err := s.newContents(ctx, kept)
	if err != nil {
		return nil, err
	}
	return c, cmp.Or(checkSecrets(&c.Patch, kept, contents, opts.Secrets), checkLFS(kept, contents))
}

func defaultTitle(edits []edit) string {
	if len(edits) == 1 {
		return "Update " + text.Line(strings.ToValidUTF8(edits[0].path, "\ufffd"))
	}
	return "Update " + text.Count(len(edits), "file")
}

// overlay returns the checkout with a copy of its index, and with new objects
// going to temp. A fresh index would lose the ignored files that were added by
// force, and would have git read every file.
func overlay(g git.Runner, place location, temp string) (store, error) {
	index, objects := filepath.Join(temp, "index"), filepath.Join(temp, "objects")
	if err := errors.Join(copyFile(place.index, index), os.Mkdir(objects, 0o700), borrow(place, objects)); err != nil {
		return store{}, err
	}
	g.Dir = place.root
	return store{inert(g).WithEnv("GIT_DIR="+place.gitDir, "GIT_WORK_TREE="+place.root, "GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+objects).With(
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
			return "", exit.Failed.Errorf("git cannot add %s", text.Count(len(paths), "path")).List(listed(paths)...).
				List(strings.Split(failure.Error(), "\n")[0]).Hint(excludeHint)
		}
	}
	return s.Output(ctx, "write-tree")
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

// checkLFS refuses a new pointer, whose content no patch can carry.
func checkLFS(edits []edit, contents map[string]string) error {
	moved := map[string]bool{}
	for _, e := range edits {
		moved[e.old.id] = true
	}
	paths := pathsWhere(edits, func(e edit) bool {
		return !moved[e.new.id] && strings.HasPrefix(contents[e.new.id], "version https://git-lfs.github.com/spec/v1\n")
	})
	if len(paths) == 0 {
		return nil
	}
	return exit.Refused.Errorf("a patch cannot carry the content of files in Git LFS").List(listed(paths)...).Hint(excludeHint)
}
