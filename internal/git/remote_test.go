package git

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestSSHGivesUpOnASilentServer(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	dir := t.TempDir()
	ssh := filepath.Join(dir, "ssh")
	if err := os.WriteFile(ssh, []byte("#!/bin/sh\necho \"given $*\" >&2\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, name := range []string{"GIT_SSH_COMMAND", "GIT_SSH"} {
		t.Setenv(name, "") // puts it back afterwards
		_ = os.Unsetenv(name)
	}
	isTimed := func(config Config) bool {
		_, err := Runner{Dir: dir}.With(config...).WithTimeouts(config).Output(t.Context(), "ls-remote", "git@example.invalid:acme/widgets")
		if !Says(err, "given ") {
			t.Fatalf("ssh did not run: %v", err)
		}
		return Says(err, "ServerAliveInterval")
	}

	if !isTimed(nil) {
		t.Error("plain ssh would wait for ever")
	}
	if isTimed(Config{{"core.sshcommand", "ssh -i key"}}) {
		t.Error("core.sshCommand was overridden")
	}
	t.Setenv("GIT_SSH", ssh)
	if isTimed(nil) {
		t.Error("GIT_SSH was overridden")
	}
}
