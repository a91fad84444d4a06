// Package world sets up everything around a fake GitHub that a command needs:
// a throwaway home with gh and git configured, and a checkout whose origin
// really takes pushes. Commands that run with [World.Env] reach no network.
//
// A new world holds:
//
//	acme/widgets   origin; pull request 7 from feature, which is checked out
//	stranger/jobs  pull request 15 from feature
//
// Commits have fixed dates, so their ids are the same in every world.
package world

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gh-safe/internal/testing/fakehub"
)

// Localhost is the host that gh and git reach over plain HTTP. A world sends
// that through a proxy, with keep-alive, and git must then present the token.
// Every other host has the API on a unix socket and git on disk.
const Localhost = "github.localhost"

// A World is a hub, a home and a checkout.
type World struct {
	Hub      *fakehub.Hub
	Repo     *fakehub.Repo // acme/widgets
	Pull     *fakehub.Pull // acme/widgets#7
	Stranger *fakehub.Pull // stranger/jobs#15

	Home     string
	Checkout string
	URL      string // of the hub, on loopback TCP

	remotes string // holds OWNER/NAME.git
	socket  string
	close   func() error
}

// New makes a world in dir, which it fills with home, widgets (the checkout)
// and remotes. Files that are already there stay.
func New(dir string) (_ *World, err error) {
	// A socket's path has to be short, which dir need not be.
	sockets, err := os.MkdirTemp("", "hub")
	if err != nil {
		return nil, err
	}
	w := &World{
		Hub:      fakehub.New(),
		Home:     filepath.Join(dir, "home"),
		Checkout: filepath.Join(dir, "widgets"),
		remotes:  filepath.Join(dir, "remotes"),
		socket:   filepath.Join(sockets, "api"),
	}
	w.close = sync.OnceValue(func() error {
		w.Hub.Close()
		return os.RemoveAll(sockets)
	})
	if err := w.build(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *World) build() (err error) {
	if w.URL, err = w.Hub.ListenTCP(); err != nil {
		return err
	}
	if err := w.Hub.ListenUnix(w.socket); err != nil {
		return err
	}
	if err := w.writeHome(gitConfig, ".gitconfig"); err != nil {
		return err
	}
	if w.Repo, err = w.AddRepo("acme/widgets"); err != nil {
		return err
	}
	stranger, err := w.AddRepo("stranger/jobs")
	if err != nil {
		return err
	}
	w.Pull = w.Repo.AddPull(7, "feature")
	w.Stranger = stranger.AddPull(15, "feature", fakehub.By("stranger"))
	w.Hub.Edit(func() { w.Pull.Title, w.Stranger.Title = "Retry failed requests", "Add a queue" })
	w.Repo.SetRole(fakehub.Maintainer, "admin")
	if err := w.checkOut(); err != nil {
		return err
	}
	return w.SetHost("github.com")
}

// Close stops the hub. The world's directory is the caller's to remove.
func (w *World) Close() error { return w.close() }

// Env returns the whole environment for a command in the world. Of this
// process's, it keeps only what programs need in order to start.
func (w *World) Env() []string {
	env := []string{
		"HOME=" + w.Home,
		"USERPROFILE=" + w.Home,
		"LocalAppData=" + filepath.Join(w.Home, "AppData"),
		"GH_CONFIG_DIR=" + filepath.Join(w.Home, ".config", "gh"),
		"GH_TOKEN=" + fakehub.Token,
		"GH_NO_UPDATE_NOTIFIER=1",
		"GH_NO_EXTENSION_UPDATE_NOTIFIER=1",
		"GH_TELEMETRY=0",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_SSH_VARIANT=simple",
		"GIT_SSH_COMMAND=" + sshCommand(w.remotes),
		"http_proxy=" + w.URL,
		"https_proxy=" + w.URL,
	}
	for _, name := range []string{"PATH", "TMPDIR", "TERM", "LANG", "SYSTEMROOT", "PATHEXT"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// A TB is the part of [testing.TB] that this package uses.
type TB interface {
	Helper()
	TempDir() string
	Cleanup(func())
	Setenv(name, value string)
	Chdir(dir string)
	Fatal(args ...any)
	Skip(args ...any)
}

// Need skips a test that lacks one of the programs, or fails it where
// GH_SAFE_REQUIRE_TOOLS says that they are all there.
func Need(t TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("GH_SAFE_REQUIRE_TOOLS") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// Enter makes a world and moves the test's own process into it: its
// environment and its working directory.
func Enter(t TB) *World {
	t.Helper()
	w, err := New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if prefix, _, _ := strings.Cut(name, "_"); slices.Contains([]string{"GH", "GITHUB", "GIT", "XDG"}, prefix) {
			t.Setenv(name, "") // so that it comes back afterwards
			_ = os.Unsetenv(name)
		}
	}
	for _, entry := range w.Env() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	t.Chdir(w.Checkout)
	return w
}

// SetHost moves the hub, origin and gh's login to another host.
func (w *World) SetHost(host string) error {
	w.Hub.Edit(func() { w.Hub.Host = host })
	config, hosts := "version: \"1\"\n", ""
	origin := fmt.Sprintf("http://%s/%s.git", host, w.Repo.Name())
	if host != Localhost {
		config += fmt.Sprintf("http_unix_socket: %q\n", w.socket)
		origin = fmt.Sprintf("git@%s:%s.git", host, w.Repo.Name())
	}
	if host != "github.com" {
		hosts = fmt.Sprintf("%s:\n  user: %s\n", host, fakehub.Maintainer)
	}
	if host != "github.com" && host != Localhost { // GH_TOKEN does not reach it
		hosts += "  oauth_token: " + fakehub.Token + "\n"
	}
	_, err := w.Git("config", "remote.origin.url", origin)
	return errors.Join(err, w.writeHome(config, ".config/gh/config.yml"), w.writeHome(hosts, ".config/gh/hosts.yml"))
}

func (w *World) writeHome(content, name string) error {
	path := filepath.Join(w.Home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
