package patch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/origin"
)

// A location is where a checkout keeps its files.
type location struct{ root, gitDir, index, objects, shallow, fetchHead string }

func locate(ctx context.Context, g git.Runner) (location, error) {
	out, err := g.Output(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir",
		"--git-path", "index", "--git-path", "objects", "--git-path", "shallow", "--git-path", "FETCH_HEAD")
	if err != nil {
		return location{}, err
	}
	paths := strings.Split(out, "\n")
	if len(paths) != 6 {
		return location{}, errors.New("git is older than 2.34, or the checkout's path has a line break in it")
	}
	return location{paths[0], paths[1], paths[2], paths[3], paths[4], paths[5]}, nil
}

// relative returns a file's path from the root, as git writes it.
func (l location) relative(file string) string {
	// On any error the result is no path in a tree, which is the right answer.
	file, _ = filepath.Abs(file)
	dir, _ := filepath.EvalSymlinks(filepath.Dir(file))
	path, _ := filepath.Rel(l.root, filepath.Join(dir, filepath.Base(file)))
	return filepath.ToSlash(path)
}

// keepsModes reports whether the checkout's disk tells which files are
// executable. It does not if that cannot be set, or if even HEAD is.
func (l location) keepsModes() bool {
	isExecutable := func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && info.Mode()&0o100 != 0
	}
	probe, err := os.CreateTemp(l.gitDir, "gh-safe-")
	if err != nil {
		return false
	}
	defer os.Remove(probe.Name()) //nolint:errcheck // git ignores what is left
	return errors.Join(probe.Chmod(0o700), probe.Close()) == nil && isExecutable(probe.Name()) && !isExecutable(filepath.Join(l.gitDir, "HEAD"))
}

// shareObjects lets an object folder read the checkout's objects.
func shareObjects(from location, objects string) error {
	info := filepath.Join(objects, "info")
	return errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "alternates"), []byte(from.objects+"\n"), 0o600))
}

// chooseBase returns the named commit, or else the newest ancestor of HEAD that
// origin is known to have.
func chooseBase(ctx context.Context, checkout *origin.Checkout, place location, name string) (string, error) {
	g := withoutHooks(checkout.Git)
	if name != "" {
		commit, err := g.Output(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
		if err != nil {
			return "", exit.Failed.Errorf("%q is not a commit in this checkout", name).Hint("fetch it first, or leave --base out")
		}
		return commit, nil
	}

	unknown := exit.Failed.Errorf("origin is not known to have any ancestor of HEAD").
		Hint("run `git fetch origin`, or name the commit that the change starts from with --base")
	// actions/checkout keeps a pull request's commit under refs/remotes/pull.
	var ours strings.Builder
	if err := g.Pipe(ctx, strings.NewReader(fetched(checkout, place)), &ours,
		"rev-list", "--ignore-missing", "--boundary", "--stdin", "HEAD", "--not", "--remotes=origin", "--remotes=pull", "--"); err != nil {
		return "", err
	}
	// The boundary is where our own commits meet origin's.
	candidates := []string{"HEAD"}
	for line := range strings.Lines(ours.String()) {
		if commit, isBoundary := strings.CutPrefix(strings.TrimSpace(line), "-"); isBoundary {
			candidates = append(candidates, commit)
		}
	}
	if ours.Len() == 0 {
		candidates = append(candidates, "HEAD") // origin has HEAD itself
	}
	commit, err := g.Output(ctx, append([]string{"merge-base"}, candidates...)...)
	if err != nil {
		return "", unknown
	}
	return commit, nil
}

// fetched lists, as ^ID lines, the commits that came from origin and may have
// no branch here, as when a job checks out one commit by its id.
func fetched(checkout *origin.Checkout, place location) string {
	var b strings.Builder
	// Either file may be missing, which says the same as an empty one.
	shallow, _ := os.ReadFile(place.shallow)
	for commit := range strings.FieldsSeq(string(shallow)) {
		b.WriteString("^" + commit + "\n")
	}
	last, _ := os.ReadFile(place.fetchHead)
	for line := range strings.Lines(string(last)) {
		if words := strings.Fields(line); len(words) > 1 {
			if repo, ok := checkout.Resolve(words[len(words)-1]); ok && checkout.IsOrigin(repo) {
				b.WriteString("^" + words[0] + "\n")
			}
		}
	}
	return b.String()
}
