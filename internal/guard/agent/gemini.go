package agent

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"gh-safe/internal/guard"
)

// Gemini is Google's Gemini CLI.
const Gemini Name = "gemini"

const (
	geminiShell    = "run_shell_command"
	geminiHookName = "gh-safe-guard"
)

func gemini() Agent {
	return Agent{
		Name:     Gemini,
		Title:    "Gemini CLI",
		Event:    "BeforeTool",
		Comments: true,
		Files:    geminiFiles,
		Entry: func(h Hook) Entry {
			return Entry{
				Matcher: "^(" + geminiShell + "|mcp_.*)$",
				Hooks:   []Entry{{Name: geminiHookName, Type: "command", Command: h.orExit(Gemini, exitQuiet), Timeout: Timeout * 1000}},
			}
		},
		Obstacles: geminiObstacles,

		read: func(m Machine, p payload) guard.Call {
			if p.Tool != geminiShell {
				return mcp(p.Tool, p.Input)
			}
			in := shellArguments(p.Input)
			return guard.Call{Command: in.Command, PowerShell: m.Windows(), Dir: in.GeminiDir}
		},
		sample: func(_ Machine, input json.RawMessage) payload {
			return payload{Event: "BeforeTool", Tool: geminiShell, Input: input}
		},
		deny: denyByDecision,
	}
}

func denyByDecision(reason string) reply { return reply{Decision: "deny", Reason: reason} }

type geminiSettings struct {
	Context struct {
		FileName json.RawMessage `json:"fileName"` // one name or a list
	} `json:"context"`
	HooksConfig struct {
		Enabled  *bool    `json:"enabled"`
		Disabled []string `json:"disabled"`
	} `json:"hooksConfig"`
}

func geminiFiles(m Machine) Files {
	dir := filepath.Join(m.configDir("GEMINI_CLI_HOME", ""), ".gemini")
	files := Files{Dir: dir, Settings: filepath.Join(dir, "settings.json")}

	configured := readCommented[geminiSettings](files.Settings).Context.FileName
	names := make([]string, 1)
	if json.Unmarshal(configured, &names) != nil {
		decode(configured, &names[0])
	}
	const usual = "GEMINI.md"
	if slices.Contains(names, usual) {
		names = slices.Insert(names, 0, usual)
	}
	for _, name := range append(names, usual) {
		if path := filepath.Join(dir, name); filepath.IsLocal(name) && !slices.Contains(files.Instructions, path) {
			files.Instructions = append(files.Instructions, path)
		}
	}
	return files
}

func geminiObstacles(_ context.Context, m Machine, _ Registered) []Obstacle {
	var obstacles []Obstacle
	decided := false
	for _, path := range slices.Compact([]string{filepath.Join(m.Dir, ".gemini", "settings.json"), geminiFiles(m).Settings}) {
		config := readCommented[geminiSettings](path).HooksConfig
		if config.Enabled != nil && !decided {
			decided = true
			if !*config.Enabled {
				obstacles = append(obstacles, disabledBy("hooksConfig.enabled", path))
			}
		}
		if slices.Contains(config.Disabled, geminiHookName) {
			obstacles = append(obstacles, Obstacle{
				Problem: "hooksConfig.disabled in " + path + " turns the hook off",
				Hint:    "take " + geminiHookName + " out of that list",
			})
		}
	}
	return obstacles
}
