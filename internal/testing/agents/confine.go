//go:build linux

// Package agents runs the real coding agents against a scripted model and a
// fake GitHub. Its tests are skipped unless script/agents starts them.
//
// The tests run confined. They have loopback and no other network, an empty
// environment, and none of the user's or the system's settings. So no agent
// can reach a real account, and none leaves a process or a file behind.
package agents

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// script/agents names the folders that it has installed in these variables.
	agentsVariable = "GH_SAFE_AGENTS"
	toolsVariable  = "GH_SAFE_AGENT_TOOLS"

	// built holds this test and gh-safe, as they are seen from inside.
	built = "/opt/built"

	// Program is the path of gh-safe, built from this checkout.
	Program = built + "/gh-safe/gh-safe"

	testProgram = built + "/test"
)

// Main is the TestMain of a package that uses [New].
func Main(m *testing.M) {
	var err error
	switch {
	case os.Getenv(agentsVariable) == "" && os.Args[0] != testProgram:
		m.Run() // New skips each test
	case os.Args[0] != testProgram:
		err = runConfined()
	case len(os.Args) == 3 && os.Args[1] == mcpArgument:
		err = serveMCP(os.Stdin, os.Stdout, os.Args[2])
	default:
		if err = checkNetwork(); err == nil {
			m.Run()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runConfined builds gh-safe, and starts this test again in new namespaces.
func runConfined() error {
	scratch, err := os.MkdirTemp("", "agents")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // nobody is left to tell

	build := exec.Command("go", "build", "-trimpath", "-o", filepath.Join(scratch, "gh-safe", "gh-safe"), "gh-safe")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("cannot build gh-safe: %w", err)
	}
	project, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("cannot find the project: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	etc := filepath.Join(scratch, "etc")
	err = errors.Join(
		writeFile(filepath.Join(etc, "passwd"), "maintainer:x:1000:1000::/home/maintainer:/bin/bash\n"),
		writeFile(filepath.Join(etc, "group"), "maintainer:x:1000:\n"),
		writeFile(filepath.Join(etc, "hosts"), "127.0.0.1 localhost\n"),
	)
	if err != nil {
		return err
	}

	// When root starts bubblewrap, it covers parts of a /proc that it mounts. An
	// agent's own sandbox could then mount no /proc, so unshare mounts this one.
	// The user is an ordinary one, because Claude Code will not run unattended as root.
	args := strings.Fields(`--map-root-user --pid --fork --kill-child --mount-proc
		bwrap --unshare-user --uid 1000 --gid 1000 --unshare-net --unshare-ipc --die-with-parent --new-session
		--bind /proc /proc --dev /dev --dir /tmp --dir /home/maintainer`)
	for _, name := range []string{"passwd", "group", "hosts"} {
		args = append(args, "--ro-bind", filepath.Join(etc, name), "/etc/"+name)
	}
	tools, agents := os.Getenv(toolsVariable), os.Getenv(agentsVariable)
	for _, path := range []string{
		"/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/certs",
		tools, agents, strings.TrimSpace(string(project)),
	} {
		args = append(args, "--ro-bind-try", path, path)
	}
	args = append(args, "--ro-bind", filepath.Join(scratch, "gh-safe"), filepath.Dir(Program), "--ro-bind", self, testProgram,
		"--chdir", dir, "--clearenv", "--setenv", agentsVariable, agents, "--setenv", "LANG", "C.UTF-8", "--setenv", "TERM", "xterm",
		"--setenv", "PATH", strings.Join([]string{filepath.Join(agents, "node_modules", ".bin"), filepath.Join(tools, "bin"), "/usr/bin", "/bin"}, ":"),
		testProgram)

	confined := exec.Command("unshare", append(args, os.Args[1:]...)...)
	confined.Env = []string{"PATH=" + os.Getenv("PATH")} // bubblewrap is process 1 in there
	confined.Stdout, confined.Stderr = os.Stdout, os.Stderr
	return confined.Run()
}

// checkNetwork makes sure that this process has loopback and nothing else.
func checkNetwork() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the agents must not run with the network interface %s", i.Name)
		}
	}
	return err
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o700)
}
