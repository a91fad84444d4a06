package agent

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/guard"
)

// OpenCode is the agent of that name. It has plugins in place of hooks.
const OpenCode Name = "opencode"

//go:embed opencode.js
var openCodeScript string

func openCode() Agent {
	return Agent{
		Name:  OpenCode,
		Title: "OpenCode",
		Files: openCodeFiles,
		Script: func(h Hook) string {
			command, _ := json.Marshal(append([]string{h.Program}, strings.Fields(h.arguments(OpenCode))...)) // strings always marshal
			return strings.NewReplacer("COMMAND", string(command), "TIMEOUT", strconv.Itoa(Timeout*1000)).Replace(openCodeScript)
		},
		Obstacles: func(m Machine, _ Registered) []Obstacle {
			return m.disabledByVariable("OPENCODE_PURE")
		},

		read: func(m Machine, p payload) guard.Call {
			call := mcp(p.Tool, p.Input)
			if p.Tool == "bash" {
				// On Windows, the tool runs PowerShell unless SHELL names another shell.
				in := shellArguments(p.Input)
				call = guard.Call{Command: in.Command, PowerShell: m.Windows() && !strings.Contains(m.Getenv("SHELL"), "bash"), Dir: in.Workdir}
			}
			call.Project = p.Dir
			return call
		},
		sample: func(_ Machine, input json.RawMessage) payload { return payload{Tool: "bash", Input: input} },
		deny:   denyByDecision,
	}
}

func openCodeFiles(m Machine) Files {
	usual := filepath.Join(m.configDir("XDG_CONFIG_HOME", ".config"), "opencode")
	dir := within(m.Dir, cmp.Or(m.Getenv("OPENCODE_CONFIG_DIR"), usual))

	// OpenCode reads Claude Code's instructions as long as it has none of its
	// own. To create its own file would then take those away from the user.
	instructions := []string{filepath.Join(dir, "AGENTS.md"), filepath.Join(m.Home, ".claude", "CLAUDE.md")}
	readsClaudes := !m.isOn("OPENCODE_DISABLE_CLAUDE_CODE") && !m.isOn("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
	if readsClaudes && !exists(instructions[0]) && exists(instructions[1]) {
		slices.Reverse(instructions)
	}
	return Files{dir, filepath.Join(dir, "plugins", "gh-safe.js"), instructions}
}

// ScriptHook returns the hook that a script starts, if [Agent.Script] wrote it.
// Such a script is stored in users' files, so its line "const command = [...]"
// must always be understood.
func (a Agent) ScriptHook(script string) (Hook, bool) {
	_, rest, _ := strings.Cut(script, "\nconst command = ")
	var words []string
	usual := strings.Fields(Hook{}.arguments(a.Name))
	if json.NewDecoder(strings.NewReader(rest)).Decode(&words) != nil || len(words) <= len(usual) || !slices.Equal(words[1:1+len(usual)], usual) {
		return Hook{}, false
	}
	return Hook{Program: words[0], Skip: skippedRules(strings.Join(words[1+len(usual):], " "))}, true
}
