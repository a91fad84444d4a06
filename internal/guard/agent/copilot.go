package agent

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"gh-safe/internal/guard"
)

// Copilot is GitHub Copilot CLI.
const Copilot Name = "copilot"

func copilot() Agent {
	return Agent{
		Name:      Copilot,
		Title:     "Copilot CLI",
		Event:     "preToolUse",
		Versioned: true,
		PlainUTF8: true,
		Files:     copilotFiles,
		Entry: func(h Hook) Entry {
			// An MCP tool is called SERVER-TOOL.
			e := Entry{Type: "command", Matcher: "bash|powershell|.+-.+", TimeoutSec: Timeout}
			if h.Windows {
				e.PowerShell = h.orExit(Copilot, exitQuiet)
			} else {
				e.Bash = h.orExit(Copilot, exitQuiet)
			}
			return e
		},
		Obstacles: copilotObstacles,

		read: func(_ Machine, p payload) guard.Call {
			if p.CopilotTool != "bash" && p.CopilotTool != "powershell" {
				return mcp(p.CopilotTool, p.CopilotInput)
			}
			return guard.Call{Command: shellArguments(p.CopilotInput).Command, PowerShell: p.CopilotTool == "powershell"}
		},
		sample: func(m Machine, input json.RawMessage) payload {
			if m.Windows() {
				return payload{CopilotTool: "powershell", CopilotInput: input}
			}
			return payload{CopilotTool: "bash", CopilotInput: input}
		},
		deny: func(reason string) reply {
			return reply{PermissionDecision: "deny", PermissionDecisionReason: reason}
		},
	}
}

func copilotFiles(m Machine) Files {
	dir := m.configDir("COPILOT_HOME", ".copilot")
	return Files{dir, filepath.Join(dir, "hooks", "gh-safe.json"), []string{filepath.Join(dir, "copilot-instructions.md")}}
}

func copilotObstacles(m Machine, _ Registered) []Obstacle {
	type settings struct {
		DisableAllHooks *bool `json:"disableAllHooks"`
	}
	files := copilotFiles(m)
	if off := readCommented[settings](files.Settings).DisableAllHooks; off != nil && *off {
		return []Obstacle{disabledBy("disableAllHooks", files.Settings)}
	}
	// The same setting in the user's own settings.json does not stop the hook.
	top, _ := workTrees(m.Dir)
	for _, name := range []string{".github/copilot/settings.local.json", ".github/copilot/settings.json", ".claude/settings.local.json", ".claude/settings.json"} {
		path := filepath.Join(top, name)
		off := readCommented[settings](path).DisableAllHooks
		if off == nil {
			continue
		}
		if !*off {
			break
		}
		obstacle := disabledBy("disableAllHooks", path)
		if !copilotTrusts(m) {
			obstacle.Problem += " as soon as you trust this folder"
			obstacle.Unsure = true
		}
		return []Obstacle{obstacle}
	}
	return nil
}

// copilotTrusts reports whether Copilot CLI reads the current directory's settings without asking.
func copilotTrusts(m Machine) bool {
	config := readCommented[struct{ TrustedFolders []string }](filepath.Join(copilotFiles(m).Dir, "config.json"))
	return m.Getenv("COPILOT_ALLOW_ALL") == "true" || slices.ContainsFunc(config.TrustedFolders, func(dir string) bool { return contains(dir, m.Dir) })
}
