// Command sandbox runs a command, or else your shell, in a throwaway world with
// a fake GitHub: no account, no network, and nothing left afterwards.
//
//	go run ./internal/testing/fakehub/sandbox [-extension PROGRAM] [COMMAND [ARG...]]
//
// The command starts in a checkout of acme/widgets and has hub on its PATH: try
// `hub help`. With -extension, a built gh-safe is on the PATH too, and is
// installed in the world's gh, so that `gh safe` runs it.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"gh-safe/internal/testing/fakehub/scenario"
	"gh-safe/internal/testing/fakehub/world"
)

func main() {
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	run := sandbox
	if name == "hub" {
		run = callHub
	}
	err := run(os.Args[1:])
	if failure, ok := err.(*exec.ExitError); ok { //nolint:errorlint // a wrapped one is the sandbox's own failure
		os.Exit(failure.ExitCode())
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}

func sandbox(args []string) error {
	flags := flag.NewFlagSet("sandbox", flag.ExitOnError)
	extension := flags.String("extension", "", "install `PROGRAM` as gh safe")
	_ = flags.Parse(args)
	if args = flags.Args(); len(args) == 0 {
		args = []string{cmp.Or(os.Getenv("SHELL"), "sh")}
	}
	// Ctrl-C reaches the command by itself, and must not skip the cleaning up.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)

	dir, err := os.MkdirTemp("", "sandbox")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	w, err := world.New(dir)
	if err != nil {
		return err
	}
	defer func() { _ = w.Close() }()
	s := scenario.New(w)
	socket := filepath.Join(dir, "control")
	stop, err := serveHub(socket, s)
	if err != nil {
		return err
	}
	defer stop()
	if err := install(filepath.Join(dir, "bin"), w.Home, *extension); err != nil {
		return err
	}

	cmd := exec.Command(args[0], args[1:]...)
	if cmd.Path, err = filepath.Abs(cmd.Path); err != nil { // the command starts elsewhere
		return err
	}
	cmd.Dir, cmd.Env = w.Checkout, append(w.Env(), socketVariable+"="+socket)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for sig := range signals {
			if sig != os.Interrupt {
				_ = cmd.Process.Signal(sig)
			}
		}
	}()
	return cmp.Or(cmd.Wait(), s.Close())
}

// install puts hub and the extension in bin, and bin on the PATH.
func install(bin, home, extension string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	err = errors.Join(link(self, bin, "hub"), os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH")))
	if err != nil || extension == "" {
		return err
	}
	if extension, err = filepath.Abs(extension); err != nil {
		return err
	}
	if _, err := exec.LookPath(extension); err != nil {
		return err
	}
	// To gh, a link to a directory is an extension that was installed locally.
	return errors.Join(link(extension, bin, "gh-safe"), link(bin, filepath.Join(home, ".local", "share", "gh", "extensions"), "gh-safe"))
}

func link(target, dir, name string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if filepath.Ext(target) == ".exe" {
		name += ".exe"
	}
	return os.Symlink(target, filepath.Join(dir, name))
}
