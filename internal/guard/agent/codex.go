package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"gh-safe/internal/guard"
)

// Codex is OpenAI's Codex CLI.
const Codex Name = "codex"

const trustCodexHook = "start codex, type /hooks and trust the guard"

func codex() Agent {
	return Agent{
		Name:     Codex,
		Title:    "Codex",
		Event:    "PreToolUse",
		NextStep: trustCodexHook + "; Codex skips it until then",
		Files:    codexFiles,
		Entry: func(h Hook) Entry {
			line := h.orExit(Codex, exitWarn)
			if h.Windows {
				line = h.Line(Codex) // the shell may be cmd, which has no ;
			}
			return Entry{Matcher: "^(Bash|mcp__.*)$", Hooks: []Entry{{Type: "command", Command: line, Timeout: Timeout}}}
		},
		Obstacles: codexObstacles,

		read: func(m Machine, p payload) guard.Call {
			call := mcp(p.Tool, p.Input)
			if p.Tool == "Bash" {
				in := shellArguments(p.Input)
				call = guard.Call{Command: in.Command, PowerShell: m.Windows(), Dir: in.Workdir}
			}
			// The payload's cwd is the call's own. The hook starts in the session's directory.
			call.Project = cmp.Or(p.CodexWorkspace, m.Dir)
			return call
		},
		sample: sampleBash,
		deny:   denyPreToolUse,
	}
}

func codexFiles(m Machine) Files {
	dir := m.configDir("CODEX_HOME", ".codex")
	instructions := []string{filepath.Join(dir, "AGENTS.override.md"), filepath.Join(dir, "AGENTS.md")}
	if len(bytes.TrimSpace(readFile(instructions[0]))) == 0 {
		slices.Reverse(instructions)
	}
	return Files{dir, filepath.Join(dir, "hooks.json"), instructions}
}

func codexObstacles(_ context.Context, m Machine, at Registered) []Obstacle {
	files := codexFiles(m)
	path := filepath.Join(files.Dir, "config.toml")
	var config struct {
		Features struct{ Hooks *bool }
		Hooks    struct {
			State map[string]struct {
				Enabled     *bool
				TrustedHash string `toml:"trusted_hash"`
			}
		}
	}
	if err := toml.Unmarshal(readFile(path), &config); err != nil {
		return []Obstacle{{Problem: fmt.Sprintf("cannot read %s: %v", path, err), Hint: "check the hook in Codex's /hooks", Unsure: true}}
	}

	key := fmt.Sprintf("hooks.json:pre_tool_use:%d:%d", at.Entry, at.Handler)
	state, known := config.Hooks.State[filepath.Join(files.Dir, key)]
	if dir, err := filepath.EvalSymlinks(files.Dir); err == nil && !known {
		state = config.Hooks.State[filepath.Join(dir, key)] // Codex resolves CODEX_HOME
	}
	switch {
	case config.Features.Hooks != nil && !*config.Features.Hooks:
		return []Obstacle{disabledBy("features.hooks", path)}
	case state.Enabled != nil && !*state.Enabled:
		return []Obstacle{{Problem: "the hook is turned off in " + path, Hint: "start codex, type /hooks and turn it on"}}
	case state.TrustedHash == "":
		return []Obstacle{{Problem: "Codex skips a hook until it is trusted, and " + path + " records no trust", Hint: trustCodexHook, Unsure: true}}
	}
	return nil
}
