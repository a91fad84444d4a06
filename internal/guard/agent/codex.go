package agent

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"gh-safe/internal/guard"
)

// Codex is OpenAI's Codex CLI.
const Codex Name = "codex"

func codex() Agent {
	return Agent{
		Name:      Codex,
		Title:     "Codex",
		Event:     "PreToolUse",
		PlainUTF8: true,
		NextStep:  trustCodexHook + "; Codex skips it until then",
		Files:     codexFiles,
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
