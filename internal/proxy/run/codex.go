package run

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
)

// withoutDaemon keeps Codex inside the run. By default it hands its commands to a
// daemon that all sessions share, and that has the environment of the first one.
func withoutDaemon(argv []string) []string {
	const flag = "--no-daemon"
	isCodex := slices.Contains([]string{"codex", "codex.exe", "codex.cmd"}, filepath.Base(argv[0]))
	if !isCodex || slices.Contains(argv, flag) {
		return argv
	}
	// A version that has no daemon would reject the flag.
	if help, _ := exec.Command(argv[0], "--help").Output(); !bytes.Contains(help, []byte(flag)) {
		return argv
	}
	return slices.Concat(argv[:1], []string{flag}, argv[1:])
}
