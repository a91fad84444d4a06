package agent

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"gh-safe/internal/guard"
)

// Claude is Claude Code.
const Claude Name = "claude"

func claude() Agent {
	return Agent{
		Name:  Claude,
		Title: "Claude Code",
		Event: "PreToolUse",
		Files: func(m Machine) Files {
			dir := claudeDir(m)
			return Files{dir, filepath.Join(dir, "settings.json"), []string{filepath.Join(dir, "CLAUDE.md")}}
		},
		// Cursor runs Claude Code's hooks too.
		Entry:       func(h Hook) Entry { return claudeEntry(h.grouped(Claude)) },
		Obstacles:   claudeObstacles,
		PluginFiles: claudePluginFiles,

		read: func(m Machine, p payload) guard.Call {
			switch p.Tool {
			case "Bash", "Monitor", "PowerShell":
				return guard.Call{Command: shellArguments(p.Input).Command, PowerShell: p.Tool == "PowerShell"}
			case cursorShell:
				return readCursor(m, p)
			}
			return mcp(p.Tool, p.Input)
		},
		sample: sampleBash,
		deny:   denyPreToolUse,
		hasSandbox: func(m Machine, p payload, project string) bool {
			return p.Tool != cursorShell && m.sandboxed(project, shellArguments(p.Input).ClaudeUnsandboxed)
		},
	}
}

func claudeDir(m Machine) string { return m.configDir("CLAUDE_CONFIG_DIR", ".claude") }

func claudeEntry(line string) Entry {
	return Entry{
		Matcher: "Bash|PowerShell|Monitor|mcp__.*",
		Hooks:   []Entry{{Type: "command", Command: line, Timeout: Timeout}},
	}
}

// findProgram starts gh safe wherever gh keeps it for the user at hand. Going
// through gh is slow, so that comes last.
const findProgram = `set -- gh safe; for p in "${XDG_DATA_HOME:-$HOME/.local/share}/gh/extensions/gh-safe/gh-safe" ` +
	`"$LOCALAPPDATA/GitHub CLI/extensions/gh-safe/gh-safe.exe" gh-safe; ` +
	`do command -v "$p" >/dev/null && set -- "$p" && break; done; "$@"`

// PluginEntry returns Claude Code's entry with no path of this user's in it.
func PluginEntry(skip []guard.Rule) Entry {
	return claudeEntry(fmt.Sprintf("{ %s%s || exit %d; }", findProgram, Hook{Skip: skip}.arguments(Claude), exitWarn))
}

func sampleBash(_ Machine, input json.RawMessage) payload {
	return payload{Event: "PreToolUse", Tool: "Bash", Input: input}
}

func denyPreToolUse(reason string) reply {
	return reply{Specific: &reply{Event: "PreToolUse", PermissionDecision: "deny", PermissionDecisionReason: reason}}
}

func claudeObstacles(m Machine, _ Registered) []Obstacle {
	var obstacles []Obstacle
	levels := m.claudeSettings(m.Dir)
	if s, on := effective(levels, func(s claudeSettings) *bool { return s.DisableAllHooks }); on {
		obstacles = append(obstacles, disabledBy("disableAllHooks", s.path))
	}
	if s, on := effective(only(levels, managed), func(s claudeSettings) *bool { return s.AllowManagedHooksOnly }); on {
		obstacles = append(obstacles, managedHooksOnly("allowManagedHooksOnly", s.path))
	}
	for _, variable := range []string{"CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"} {
		i := slices.IndexFunc(levels, func(s claudeSettings) bool { return s.Env[variable] != "" })
		if i >= 0 && isYes(string(levels[i].Env[variable])) {
			obstacles = append(obstacles, disabledBy("env."+variable, levels[i].path))
		} else {
			obstacles = append(obstacles, m.disabledByVariable(variable)...)
		}
	}
	return obstacles
}
