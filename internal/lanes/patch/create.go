package patch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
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
	Allowed     Globs  // the paths that may gain a private key or a token
	Output      string // the patch's own file, which stays out of it
	Secrets     secret.Set
}

// A Created patch comes with what a person would want to be told about it.
type Created struct {
	Patch
	Files    int
	Excluded int

	// Added lists the files that the base does not have. Overlooked lists the
	// edited files that stay out because git was told not to look at them.
	// Both are ready to print.
	Added, Overlooked []string

	// ApplyRefusal is a reason why the patch will be refused as it stands. It is
	// written all the same: the work in it has been paid for.
	ApplyRefusal error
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
		return nil, exit.Failed.Errorf("the patch would overwrite %s, a file of the repository", quotePath(output)).Hint("give --output another name")
	}
	own := []string{output, place.relative(temp)}
	isOwn := func(path string) bool {
		return slices.ContainsFunc(own, func(name string) bool { return strings.HasPrefix(path+"/", name+"/") })
	}
	leftOut := func(path string) bool { return isOwn(path) || opts.Exclude.cover(path) }
	if c.Tree, err = s.snapshot(ctx, checkout.Config, leftOut); err != nil {
		return nil, err
	}
	overlooked, err := s.overlookedEdits(ctx)
	if err != nil {
		return nil, err
	}
	c.Overlooked = listPaths(slices.DeleteFunc(overlooked, leftOut))
	edits, err := s.edits(ctx, c.Base, c.Tree)
	if err != nil {
		return nil, err
	}
	var kept []edit
	for _, e := range edits {
		switch {
		case !leftOut(e.path):
			kept = append(kept, e)
		case !isOwn(e.path):
			c.Excluded++
		}
	}
	if len(kept) == 0 {
		return c, nil
	}
	if len(kept) < len(edits) {
		if c.Tree, err = s.edited(ctx, c.Base, kept); err != nil {
			return nil, err
		}
	}

	c.Files = len(kept)
	c.Added = listPaths(pathsWhere(kept, func(e edit) bool { return e.old.mode == modeAbsent }))
	c.Title = cmp.Or(c.Title, defaultTitle(kept))
	if err := s.measure(ctx, kept); err != nil {
		return nil, err
	}
	if err := checkContent(kept, maxFileSize); err != nil {
		return nil, err
	}
	c.ApplyRefusal = cmp.Or(checkLimits(kept), checkSubmodules(kept))
	if c.Diff, err = s.diff(ctx, temp, c.Base, c.Tree); err != nil {
		return nil, err
	}
	contents, err := s.newContents(ctx, kept)
	if err != nil {
		return nil, err
	}
	return c, cmp.Or(checkSecrets(&c.Patch, kept, contents, opts.Secrets), s.checkAddedKeys(ctx, kept, contents, opts.Allowed), checkLFS(kept, contents))
}

func defaultTitle(edits []edit) string {
	if len(edits) == 1 {
		return "Update " + text.Line(strings.ToValidUTF8(edits[0].path, "\ufffd"))
	}
	return "Update " + text.Count(len(edits), "file")
}

// RemoveOutdated deletes the patch that an earlier run left at file, and reports
// whether there was one. Call it when [Create] fails, so that the old patch is
// not applied in the belief that it is the new one. It never deletes another
// kind of file, or one that git tracks.
func RemoveOutdated(ctx context.Context, file string) bool {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	_, err = Read(f)
	if errors.Join(err, f.Close()) != nil {
		return false
	}
	tracked, _ := withoutHooks(git.Runner{}).Output(ctx, "--literal-pathspecs", "ls-files", "--", file) // it fails outside a checkout
	return tracked == "" && os.Remove(file) == nil
}
