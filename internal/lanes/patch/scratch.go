package patch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

// A ScratchRepo is a temporary repository in which no file is ever checked out. Of
// the user's git settings it has only those that say who they are and how to
// reach a server, so no hook, filter or whitespace rule can run or interfere.
type ScratchRepo struct {
	store
	hooksPath string
}

// OpenScratchRepo returns an empty scratch repository. It can read the checkout's objects,
// if there is a checkout, which saves fetching them.
func OpenScratchRepo(ctx context.Context, checkout *origin.Checkout) (*ScratchRepo, error) {
	dir, err := os.MkdirTemp("", "gh-safe-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	gitDir := filepath.Join(dir, ".git")
	objects := filepath.Join(gitDir, "objects")
	g := git.Runner{Dir: dir, Env: checkout.Git.Env}.WithEnv(
		"GIT_DIR="+gitDir, "GIT_COMMON_DIR="+gitDir, "GIT_WORK_TREE="+dir, "GIT_OBJECT_DIRECTORY="+objects, "GIT_INDEX_FILE="+filepath.Join(gitDir, "index"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+git.NoFile, "GIT_CONFIG_PARAMETERS=", "GIT_CONFIG_COUNT=0", "GIT_DEFAULT_HASH=sha1",
	).With(identityAndTransport(checkout.Config)...).With(
		git.Setting{Key: "core.protectHFS", Value: "true"},
		git.Setting{Key: "core.ignoreCase", Value: "false"},
		git.Setting{Key: "core.precomposeUnicode", Value: "false"},
	)
	r := &ScratchRepo{store{withoutHooks(g)}, filepath.ToSlash(checkout.Config.Get("core.hookspath"))}
	err = r.Pipe(ctx, nil, nil, "init", "--quiet", "--template=")
	if place, missing := locate(ctx, checkout.Git); err == nil && missing == nil && !isPartial(checkout.Config) {
		err = errors.Join(shareObjects(place, objects), copyFile(place.shallow, filepath.Join(gitDir, "shallow")))
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close removes the scratch repository. What cannot be removed is left to the system.
func (r *ScratchRepo) Close() { _ = os.RemoveAll(r.Dir) }

// isPartial reports whether the checkout may have a commit without its files.
func isPartial(config git.Config) bool {
	return slices.ContainsFunc(config, func(s git.Setting) bool {
		return strings.HasSuffix(s.Key, ".promisor") || s.Key == "extensions.partialclone"
	})
}

func identityAndTransport(config git.Config) git.Config {
	name, email := "gh safe", "gh-safe@localhost"
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		name, email = "github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com"
	}
	kept := git.Config{{Key: "user.name", Value: name}, {Key: "user.email", Value: email}}
	for _, s := range config {
		section, _, _ := strings.Cut(s.Key, ".")
		wanted := s.Key == "core.sshcommand" || slices.Contains([]string{"user", "author", "committer", "url", "http", "credential", "ssh", "protocol"}, section)
		// An empty value clears these. For any other it was a bare "true".
		clears := slices.Contains([]string{".helper", ".extraheader", ".proxy"}, filepath.Ext(s.Key))
		if wanted && (s.Value != "" || clears) {
			kept = append(kept, s)
		}
	}
	return kept
}

// A Change is a patch that has been applied to its own base.
type Change struct {
	*Patch

	// Digest names what is changed, from what and to what. It does not depend
	// on the base, the title or the body.
	Digest string

	// FailedCheck is what a check of the change printed, if one failed.
	FailedCheck string

	edits    []edit
	contents map[string]string
	tree     string
}

// Summary returns a line such as "3 files".
func (c *Change) Summary() string { return text.Count(len(c.edits), "file") }

// Unpack applies p to its base, which the scratch repository must have, and makes the
// checks that hold wherever the patch is to go.
func (r *ScratchRepo) Unpack(ctx context.Context, p *Patch, secrets secret.Set) (*Change, error) {
	if err := checkLimits(declaredEdits(p.Diff)); err != nil {
		return nil, err
	}
	if err := r.Pipe(ctx, nil, nil, "read-tree", p.Base+"^{commit}"); err != nil {
		return nil, err
	}
	err := r.Pipe(ctx, bytes.NewReader(p.Diff), nil, "apply", "--cached", "--whitespace=nowarn")
	if failure, ok := errors.AsType[*git.Error](err); ok {
		return nil, damaged("it does not apply to its own base").List(listPaths(strings.Split(failure.Stderr, "\n"))...)
	} else if err != nil {
		return nil, err
	}

	c := &Change{Patch: p}
	if c.tree, err = r.Output(ctx, "write-tree"); err != nil {
		return nil, err
	}
	if c.edits, err = r.edits(ctx, p.Base, c.tree); err != nil {
		return nil, err
	}
	if len(c.edits) == 0 {
		return nil, damaged("its diff changes nothing")
	}
	if err := r.measure(ctx, c.edits); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkLimits(c.edits), checkSubmodules(c.edits)); err != nil {
		return nil, err
	}
	if c.contents, err = r.newContents(ctx, c.edits); err != nil {
		return nil, err
	}
	hash := sha256.New()
	for _, e := range c.edits {
		fmt.Fprintf(hash, "%s %s %s %s %s\x00", e.old.mode, e.old.id, e.new.mode, e.new.id, e.path)
	}
	c.Digest = fmt.Sprintf("%.8x", hash.Sum(nil))
	return c, checkSecrets(p, c.edits, c.contents, secrets)
}

// Check makes the checks that depend on the commit that the change is to go
// onto. Allowed names the protected paths that may change, and the test
// fixtures that may gain a key.
func (r *ScratchRepo) Check(ctx context.Context, c *Change, onto string, allowed Globs) error {
	existing, err := r.links(ctx, onto)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkLinks(c.edits, existing, c.contents), checkProtected(c.edits, existing, r.hooksPath, allowed)); err != nil {
		return err
	}
	if err := r.checkAddedKeys(ctx, c.edits, c.contents, allowed); err != nil {
		return err
	}
	if c.Tree != "" && c.Tree != c.tree {
		return damaged("it does not give the tree that it was made from").Hint("if you edited it on purpose, delete its Tree line")
	}
	return nil
}

// Build returns the tree that the commit onto has after the change, or "" if it
// has the change already.
func (r *ScratchRepo) Build(ctx context.Context, c *Change, onto string) (string, error) {
	if onto == c.Base {
		return c.tree, nil
	}
	since, err := r.edits(ctx, c.Base, onto)
	if err != nil || includes(since, c.edits) {
		return "", err
	}
	if paths := conflicts(c.edits, since); len(paths) > 0 {
		return "", exit.Refused.Errorf("the patch conflicts: %s changed between its base %.7s and %.7s", text.Count(len(paths), "file"), c.Base, onto).
			List(listPaths(paths)...).Hint("make the change again on the new commit, or merge it by hand with: git apply --3way FILE")
	}
	return r.edited(ctx, onto, c.edits)
}
