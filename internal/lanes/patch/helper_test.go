package patch

import (
	"bytes"
	"context"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gh-safe/internal/git"
	"gh-safe/origin"
)

func TestMain(m *testing.M) {
	// Each check starts some thirty processes. -rapid.checks asks for more.
	if err := flag.Set("rapid.checks", "30"); err != nil {
		panic(err)
	}
	m.Run()
}

type failer interface {
	Helper()
	Fatal(args ...any)
}

// A repo is a checkout whose first commit origin has.
type repo struct {
	git.Runner
	t failer
}

func newRepo(t failer, dir string) repo {
	t.Helper()
	r := repo{git.Runner{Dir: dir, Env: []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + git.NoFile, "XDG_CONFIG_HOME=" + dir,
	}}.With(git.Setting{Key: "user.name", Value: "Maintainer"}, git.Setting{Key: "user.email", Value: "maintainer@example.com"},
		git.Setting{Key: "gc.auto", Value: "0"}), t}
	r.git("init", "--quiet", "--template=")
	return r
}

func needsUnixFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symlinks, modes and names that Windows lacks")
	}
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (r repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r repo) git(args ...string) string {
	r.t.Helper()
	return must(r.Output(context.Background(), args...))(r.t)
}

// files are contents by path. These prefixes and values make other things.
type files map[string]string

const (
	gone       = "(gone)"
	linkTo     = "-> "
	executable = "#!"
)

func (r repo) write(all files) {
	r.t.Helper()
	for name, content := range all {
		r.put(name, content)
	}
}

// put replaces whatever is in the way.
func (r repo) put(name, content string) {
	r.t.Helper()
	for above := range pathAndParents(name) {
		if info, err := os.Lstat(filepath.Join(r.Dir, above)); err == nil && above != name && !info.IsDir() {
			r.check(os.Remove(filepath.Join(r.Dir, above)))
		}
	}
	path := filepath.Join(r.Dir, name)
	r.check(os.MkdirAll(filepath.Dir(path), 0o700))
	r.check(os.RemoveAll(path))
	switch target, isLink := strings.CutPrefix(content, linkTo); {
	case content == gone:
	case isLink:
		r.check(os.Symlink(target, path))
	case strings.HasPrefix(content, executable):
		r.check(os.WriteFile(path, []byte(content), 0o700))
	default:
		r.check(os.WriteFile(path, []byte(content), 0o600))
	}
}

func (r repo) commit() string {
	r.t.Helper()
	r.git("add", "--all")
	r.git("commit", "--quiet", "--allow-empty", "--message=Change")
	return r.git("rev-parse", "HEAD")
}

// publish commits, and notes that origin has the commit.
func (r repo) publish() string {
	r.t.Helper()
	commit := r.commit()
	r.git("update-ref", "refs/remotes/origin/main", commit)
	return commit
}

func (r repo) checkout() *origin.Checkout {
	r.t.Helper()
	return origin.New(r.Runner, must(r.Config(context.Background()))(r.t))
}

func (r repo) create(opts CreateOptions) (*Created, error) {
	return Create(context.Background(), r.checkout(), opts)
}

// apply returns the tree that a patch file gives on the commit onto.
func (r repo) apply(file []byte, onto string, allowed ...string) (string, error) {
	r.t.Helper()
	ctx := context.Background()
	p, err := Read(bytes.NewReader(file))
	if err != nil {
		return "", err
	}
	w := must(OpenScratchRepo(ctx, r.checkout()))(r.t)
	defer w.Close()
	change, err := w.Unpack(ctx, p, nil)
	if err != nil {
		return "", err
	}
	if err := w.Check(ctx, change, onto, must(ParseGlobs(allowed))(r.t)); err != nil {
		return "", err
	}
	return w.Build(ctx, change, onto)
}
