package agent

// Claude Code's sandbox is the one known to mask files with device nodes. A
// hook runs outside it and the payload does not mention it, so the settings
// are all there is to go by. Those given by --settings or a server stay unseen.

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gh-safe/internal/git"
)

// A scope is a level of Claude Code's settings.
type scope int

const (
	managed scope = iota
	project
	user
)

type claudeSettings struct {
	path  string
	scope scope

	DisableAllHooks       *bool `json:"disableAllHooks"`
	AllowManagedHooksOnly *bool `json:"allowManagedHooksOnly"`
	Sandbox               struct {
		Enabled                  *bool `json:"enabled"`
		AllowUnsandboxedCommands *bool `json:"allowUnsandboxedCommands"`
		Network                  struct {
			AllowManagedDomainsOnly *bool  `json:"allowManagedDomainsOnly"`
			Covers                  string `json:"covers"`
		} `json:"network"`
	} `json:"sandbox"`
}

// Sandboxed reports whether the settings turn on Claude Code's sandbox for a
// session that was started in dir.
func Sandboxed(ctx context.Context, dir string) bool {
	return ThisMachine().sandboxed(ctx, dir, false)
}

// sandboxed reports whether a command runs in the sandbox. It may have asked
// to escape.
func (m Machine) sandboxed(ctx context.Context, dir string, escapes bool) bool {
	enabled := func(s claudeSettings) *bool { return s.Sandbox.Enabled }
	mayEscape := func(s claudeSettings) *bool { return s.Sandbox.AllowUnsandboxedCommands }
	managedDomains := func(s claudeSettings) *bool { return s.Sandbox.Network.AllowManagedDomainsOnly }

	levels := m.claudeSettings(ctx, dir)
	if escapes && !isOff(levels, mayEscape) {
		return false
	}
	// Under a strict policy, a project cannot turn the sandbox off.
	policy := only(levels, managed)
	if _, strict := effective(policy, managedDomains); strict || isOff(policy, mayEscape) {
		if _, on := effective(only(levels, managed, user), enabled); on {
			return true
		}
	}
	if s, on := effective(levels, enabled); s != nil {
		return on
	}
	return m.OS == "darwin" && slices.ContainsFunc(levels, func(s claudeSettings) bool { return s.Sandbox.Network.Covers == "everything" })
}

// claudeSettings reads the files of a session started in dir, strongest first.
func (m Machine) claudeSettings(ctx context.Context, dir string) []claudeSettings {
	var levels []claudeSettings
	add := func(scope scope, path ...string) {
		s := claudeSettings{path: filepath.Join(path...), scope: scope}
		decode(readFile(s.path), &s)
		levels = append(levels, s)
	}
	dropIns := filepath.Join(m.Policy, "managed-settings.d")
	files, _ := os.ReadDir(dropIns)
	for _, file := range slices.Backward(files) {
		if name := file.Name(); filepath.Ext(name) == ".json" && name[0] != '.' {
			add(managed, dropIns, name)
		}
	}
	add(managed, m.Policy, "managed-settings.json")
	if root := repositoryRoot(ctx, dir); root != m.Home && !m.Windows() {
		add(project, root, ".claude", "settings.local.json")
	}
	add(project, dir, ".claude", "settings.local.json")
	add(project, dir, ".claude", "settings.json")
	add(user, claudeDir(m), "settings.json")
	return levels
}

func claudePolicyDir(goos string) string {
	switch goos {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}

// repositoryRoot returns the top of the main work tree, or dir outside git.
func repositoryRoot(ctx context.Context, dir string) string {
	out, err := git.Runner{Dir: dir}.Output(ctx, "rev-parse", "--git-common-dir", "--show-toplevel")
	if err != nil {
		return dir
	}
	common, top, _ := strings.Cut(out, "\n")
	if filepath.IsAbs(common) && filepath.Base(common) == ".git" {
		return filepath.Dir(common) // dir is in a linked work tree
	}
	return filepath.Clean(top)
}

// effective returns the strongest level that sets a switch, if any, and its value.
func effective(levels []claudeSettings, get func(claudeSettings) *bool) (*claudeSettings, bool) {
	for _, s := range levels {
		if value := get(s); value != nil {
			return &s, *value
		}
	}
	return nil, false
}

// isOff tells an explicit false from a switch that nobody set.
func isOff(levels []claudeSettings, get func(claudeSettings) *bool) bool {
	s, on := effective(levels, get)
	return s != nil && !on
}

func only(levels []claudeSettings, scopes ...scope) []claudeSettings {
	return slices.DeleteFunc(slices.Clone(levels), func(s claudeSettings) bool { return !slices.Contains(scopes, s.scope) })
}
