// Package sandbox runs commands under bubblewrap, where they cannot reach the
// secrets of the job.
//
// A command sees the system's programs, a home of its own and the checkout. It
// sees no other file, process or socket of the machine, and no process outlives
// it. Unless it is given the open network, its only way out is a proxy that runs
// in this process. The proxy adds the keys, so the command never holds one.
//
// The caller must never run or follow anything in the sandbox's files. That is
// why [Open] takes the checkout out of the workspace: a later step of the job
// runs git there, and git would run what a command had put in its settings.
package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
)

const (
	// Program is where a command finds this program.
	Program = "/run/gh-safe/gh-safe"

	home = "/home/sandbox"
)

// Config says where a sandbox's files are. All paths are absolute.
type Config struct {
	Workspace string   // where the job checked out, and where commands see the checkout
	Dir       string   // holds the checkout and the home from one command to the next
	Readable  []string // further files and folders to show

	// Bridge holds the arguments that make this program call [Bridge]. The
	// socket and the command are appended to them.
	Bridge []string
}

// A Sandbox is a checkout and a home that commands share.
type Sandbox struct {
	config Config
}

// Open returns the sandbox in config.Dir. The first call in a job moves the
// checkout there, and leaves the workspace empty.
func Open(ctx context.Context, config Config) (*Sandbox, error) {
	if err := probe(ctx); err != nil {
		return nil, err
	}
	s := &Sandbox{config}
	if err := os.MkdirAll(s.home(), 0o700); err != nil {
		return nil, err
	}
	if err := os.Mkdir(s.checkout(), 0o755); errors.Is(err, fs.ErrExist) {
		return s, nil
	} else if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(config.Workspace)
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(config.Workspace, entry.Name()), filepath.Join(s.checkout(), entry.Name())))
	}
	return s, err
}

func (s *Sandbox) checkout() string { return filepath.Join(s.config.Dir, "checkout") }
func (s *Sandbox) home() string     { return filepath.Join(s.config.Dir, "home") }

// probe tells a sandbox that cannot start from a command that fails.
func probe(ctx context.Context) error {
	out, err := exec.CommandContext(ctx, "bwrap", slices.Concat(isolation(), []string{"--unshare-net", "true"})...).CombinedOutput()
	if err == nil {
		return nil
	}
	return exit.Failed.Errorf("the sandbox cannot start, so nothing was run: %w", err).List(text.Line(string(out))).
		Hint("the job must install bubblewrap and allow user namespaces first, as the workflows of `gh safe workflow generate` do")
}

// A Command is a program to run in the checkout.
type Command struct {
	Args           []string
	Env            []string // NAME=VALUE pairs, besides the job's variables that hold no secret
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	CanEdit bool   // otherwise the checkout is mounted read-only
	Output  string // an existing file of the job that the command may overwrite, but not replace
	Network Network
}

// Run runs a command. When it returns, every process of the command has ended.
func (s *Sandbox) Run(ctx context.Context, c Command) error {
	// Each command gets a new /tmp, because later ones have mount points in it.
	temp, err := os.MkdirTemp(s.config.Dir, "tmp")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp) //nolint:errcheck // the runner clears what is left
	mounts, err := s.mounts(c, temp)
	if err != nil {
		return err
	}
	env, args := append(environment(os.Environ(), c.Network), c.Env...), c.Args

	if !c.Network.Open {
		gateway, err := startGateway(c.Network)
		if err != nil {
			return err
		}
		defer gateway.close()
		mounts = append(mounts, "--unshare-net", "--ro-bind", gateway.dir, gateway.dir)
		env = append(env, gateway.env...)
		args = slices.Concat([]string{Program}, s.config.Bridge, []string{gateway.socket}, args)
	}

	// As process 1, bash collects orphans. When it ends, the kernel ends all other
	// processes before bubblewrap returns.
	first := []string{"--as-pid-1", "--chdir", s.config.Workspace, "--", "/bin/bash", "-c", `"$@"; exit`, "sandbox"}
	cmd := exec.CommandContext(ctx, "bwrap", slices.Concat(isolation(), mounts, first, args)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, c.Stdin, c.Stdout, c.Stderr
	cmd.WaitDelay = time.Second
	return cmd.Run()
}

// isolation returns the arguments of bubblewrap that every command has. The
// folders are listed, not the exceptions: a socket such as Docker's can be used
// through a read-only mount too.
func isolation() []string {
	args := strings.Fields(`--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try
		--cap-drop ALL --new-session --die-with-parent --proc /proc --dev /dev`)
	for _, dir := range systemDirs {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	return args
}

// ReadOnly returns a command line that runs args with dir mounted read-only. It
// hides nothing, and leaves the environment and the network as they are.
func ReadOnly(ctx context.Context, dir string, args []string) ([]string, error) {
	return slices.Concat(strings.Fields("bwrap --unshare-user --cap-drop ALL --die-with-parent --dev-bind / /"),
		[]string{"--ro-bind", dir, dir, "--chdir", dir, "--"}, args), probe(ctx)
}
