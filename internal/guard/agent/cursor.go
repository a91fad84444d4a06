package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"gh-safe/internal/guard"
)

// Cursor is the Cursor editor and its CLI.
const Cursor Name = "cursor"

const cursorShell = "Shell"

func cursor() Agent {
	return Agent{
		Name:      Cursor,
		Title:     "Cursor",
		Event:     "preToolUse",
		Versioned: true,
		Comments:  true,
		NextStep:  "Cursor has no user-level instruction file, so in each repository run: gh safe guard install --instructions AGENTS.md",
		Files: func(m Machine) Files {
			dir := filepath.Join(m.Home, ".cursor")
			return Files{Dir: dir, Settings: filepath.Join(dir, "hooks.json")}
		},
		Entry: func(h Hook) Entry {
			line := h.grouped(Cursor)
			if h.Windows {
				line = h.Line(Cursor) // Cursor's own script around it drops the status
			}
			return Entry{Matcher: cursorShell + "|MCP:.*", Command: line, Timeout: Timeout}
		},
		Obstacles: func(Machine, Registered) []Obstacle { return nil },

		read: readCursor,
		sample: func(_ Machine, input json.RawMessage) payload {
			return payload{Event: "preToolUse", Tool: cursorShell, Input: input}
		},
		deny: func(reason string) reply {
			return reply{Permission: "deny", UserMessage: reason, AgentMessage: reason}
		},
	}
}

func readCursor(m Machine, p payload) guard.Call {
	if p.Event == "beforeMCPExecution" {
		p.Tool = "MCP:" + p.Tool // as preToolUse spells it
	}
	call := mcp(p.Tool, p.Input)
	if p.Tool == cursorShell || p.Event == "beforeShellExecution" {
		in := shellArguments(p.Input)
		call = guard.Call{Command: cmp.Or(in.Command, p.CursorCommand), PowerShell: m.Windows(), Dir: in.CursorDir}
	}
	// The hook runs in ~/.cursor, and cwd is the command's own or empty. The
	// project is the workspace's folder that holds it, or else the first.
	for i, root := range p.CursorRoots {
		if m.Windows() && strings.Index(root, ":") == len("/c") {
			root = root[1:] // as in a URL: /c:/Users
		}
		rest, err := filepath.Rel(root, cmp.Or(p.Dir, call.Dir))
		if i == 0 || err == nil && filepath.IsLocal(rest) {
			call.Project = root
		}
	}
	call.Project = cmp.Or(m.Getenv(projectVariable), call.Project)
	return call
}
