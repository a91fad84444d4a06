package agent

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Machine is the computer that an agent runs on.
type Machine struct {
	OS     string // as in [runtime.GOOS]
	Home   string
	Dir    string // the current directory
	Policy string // the directory of Claude Code's managed settings
	Etc    string // the directory of the system's settings for Codex
	Getenv func(string) string
}

// ThisMachine describes the computer that runs this process. Home and Dir are
// empty if there is none, which must not stop a hook.
func ThisMachine() Machine {
	m := Machine{OS: runtime.GOOS, Policy: claudePolicyDir(runtime.GOOS), Getenv: os.Getenv}
	m.Etc = "/etc"
	if m.Windows() {
		m.Etc = filepath.Join(os.Getenv("ProgramData"), "OpenAI")
	}
	m.Home, _ = os.UserHomeDir()
	m.Dir, _ = os.Getwd()
	return m
}

// HookFiles lists the user's files that hold the agents' hooks.
func (m Machine) HookFiles() []string {
	var files []string
	for _, a := range All() {
		files = append(files, a.Files(m).Settings)
	}
	return files
}

// Windows reports whether shell commands are PowerShell unless said otherwise.
func (m Machine) Windows() bool { return m.OS == "windows" }

// configDir returns the directory in variable, or else name in the home.
func (m Machine) configDir(variable, name string) string {
	if dir := m.Getenv(variable); dir != "" {
		return within(m.Dir, dir)
	}
	return filepath.Join(m.Home, name)
}

// isOn reports whether a variable is set to a word for yes.
func (m Machine) isOn(variable string) bool { return isYes(m.Getenv(variable)) }

func isYes(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}
