package agent

import (
	"context"
	"encoding/json"
	"path/filepath"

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

func copilotObstacles(ctx context.Context, m Machine, _ Registered) []Obstacle {
	type settings struct {
		DisableAllHooks *bool `json:"disableAllHooks"`
	}
	files := copilotFiles(m)
	if off := readCommented[settings](files.Settings).DisableAllHooks; off != nil && *off {
		return []Obstacle{disabledBy("disableAllHooks", files.Settings)}
	}
	repository := filepath.Join(repositoryRoot(ctx, m.Dir), ".github", "copilot")
	for _, path := range []string{
		filepath.Join(repository, "settings.local.json"),
		filepath.Join(repository, "settings.json"),
		filepath.Join(files.Dir, "settings.json"),
	} {
		if off := readCommented[settings](path).DisableAllHooks; off != nil {
			if !*off {
				break
			}
			return []Obstacle{disabledBy("disableAllHooks", path)}
		}
	}
	return nil
}
