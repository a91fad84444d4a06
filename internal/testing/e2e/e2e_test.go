//go:build unix

// Package e2e tests and times the built program through the real gh, and
// through the scripts that people run.
package e2e

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gh-safe/internal/testing/fakehub/world"
)

var (
	project, _ = filepath.Abs("../../..")
	scratch    string
)

func TestMain(m *testing.M) {
	if os.Getenv(measuring) != "" {
		printPeakMegabytes(os.Args[1:])
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // nobody is left to tell
	m.Run()
}

// program builds gh-safe once, as a release is built.
var program = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "gh-safe", "gh-safe")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, project)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", errors.New(string(out))
	}
	return path, nil
})

// A user has a world, and runs commands in it.
type user struct {
	*world.World
	tb      testing.TB
	dir     string
	env     []string
	program string
}

func newUser(tb testing.TB) *user {
	world.Need(tb, "gh")
	w, err := world.New(tb.TempDir())
	check(tb, err)
	tb.Cleanup(func() { _ = w.Close() })
	return &user{World: w, tb: tb, dir: w.Checkout, env: w.Env()}
}

// newInstalledUser has the extension in gh.
func newInstalledUser(tb testing.TB) *user {
	u := newUser(tb)
	var err error
	u.program, err = program()
	check(tb, err)
	u.in(filepath.Dir(u.program)).run("gh", "extension", "install", ".")
	return u
}

func (u *user) in(dir string, env ...string) *user {
	moved := *u
	moved.dir, moved.env = cmp.Or(dir, u.dir), slices.Concat(u.env, env)
	return &moved
}

func (u *user) command(stdin string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.tb.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = u.dir, u.env, strings.NewReader(stdin)
	return cmd
}

// run returns all that a command prints. The command must succeed.
func (u *user) run(argv ...string) string {
	u.tb.Helper()
	return u.pipe("", argv...)
}

func (u *user) pipe(stdin string, argv ...string) string {
	u.tb.Helper()
	out, err := u.command(stdin, argv...).CombinedOutput()
	if err != nil {
		u.tb.Fatalf("%s: %v\n%.4000s", strings.Join(argv, " "), err, out)
	}
	return string(out)
}

// withClone gives the user a copy of the project under another name, and Go's
// caches, so that building needs no network.
func (u *user) withClone() *user {
	clone := filepath.Join(u.tb.TempDir(), "a clone")
	check(u.tb, filepath.WalkDir(project, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, project)
		if err != nil || entry.IsDir() {
			if name == "/.git" || name == "/dist" {
				return fs.SkipDir
			}
			return cmp.Or(err, os.MkdirAll(clone+name, 0o700))
		}
		if name == "/.git" {
			return nil // a worktree's link to its repository
		}
		content, err := os.ReadFile(path)
		return cmp.Or(err, os.WriteFile(clone+name, content, 0o700))
	}))
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	check(u.tb, err)
	build, modules, _ := bytes.Cut(bytes.TrimSpace(caches), []byte("\n"))
	return u.in(clone, "GOCACHE="+string(build), "GOMODCACHE="+string(modules), "GOFLAGS=-buildvcs=false", "GOPROXY=off")
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func expect(tb testing.TB, got string, wants ...string) {
	tb.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			tb.Fatalf("no %q in:\n%s", want, got)
		}
	}
}
