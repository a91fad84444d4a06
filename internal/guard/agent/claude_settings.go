package agent

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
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

	DisableAllHooks       *bool               `json:"disableAllHooks"`
	AllowManagedHooksOnly *bool               `json:"allowManagedHooksOnly"`
	Env                   map[string]envValue `json:"env"`
	EnabledPlugins        map[string]bool     `json:"enabledPlugins"`
	Sandbox               struct {
		Enabled                  *bool `json:"enabled"`
		AllowUnsandboxedCommands *bool `json:"allowUnsandboxedCommands"`
		Network                  struct {
			AllowManagedDomainsOnly *bool  `json:"allowManagedDomainsOnly"`
			Covers                  string `json:"covers"`
		} `json:"network"`
	} `json:"sandbox"`
}

// An envValue is the value of a variable under "env". Claude Code also takes a
// number or a boolean there.
type envValue string

func (v *envValue) UnmarshalJSON(data []byte) error {
	*v = envValue(unwrap(data))
	return nil
}

// claudeSettings reads the files of a session started in dir, strongest first.
func (m Machine) claudeSettings(dir string) []claudeSettings {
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
	if _, root := workTrees(dir); root != m.Home && !m.Windows() {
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

// claudePluginFiles returns the hook files of the plugins that are installed
// and turned on in the current directory.
func claudePluginFiles(m Machine) (files []string) {
	var installed struct {
		Plugins map[string][]struct{ InstallPath, ProjectPath string }
	}
	decode(readFile(filepath.Join(claudeDir(m), "plugins", "installed_plugins.json")), &installed)
	if len(installed.Plugins) == 0 {
		return nil
	}
	enabled := map[string]bool{}
	for _, level := range slices.Backward(m.claudeSettings(m.Dir)) {
		maps.Copy(enabled, level.EnabledPlugins)
	}
	for _, name := range slices.Sorted(maps.Keys(installed.Plugins)) {
		for _, plugin := range installed.Plugins[name] {
			if enabled[name] && (plugin.ProjectPath == "" || contains(plugin.ProjectPath, m.Dir)) {
				files = append(files, filepath.Join(plugin.InstallPath, "hooks", "hooks.json"))
			}
		}
	}
	return slices.Compact(files)
}
