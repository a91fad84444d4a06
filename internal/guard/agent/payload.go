package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"gh-safe/internal/guard"
	"gh-safe/internal/writelog"
)

// maxPayload is far more than a model can write in one call.
const maxPayload = 64 << 20

// projectVariable names the session's project. Claude Code sets it for a hook,
// and Copilot CLI, Gemini CLI and Cursor follow it in that.
const projectVariable = "CLAUDE_PROJECT_DIR"

// A payload holds every field that the guard reads from any agent.
type payload struct {
	Event string          `json:"hook_event_name,omitempty"`
	Dir   string          `json:"cwd"`
	Tool  string          `json:"tool_name,omitempty"`
	Input json.RawMessage `json:"tool_input,omitempty"`

	CodexWorkspace string          `json:"workspace_cwd,omitempty"`
	CopilotTool    string          `json:"toolName,omitempty"`
	CopilotInput   json.RawMessage `json:"toolArgs,omitempty"`
	CursorCommand  string          `json:"command,omitempty"` // in beforeShellExecution
	CursorRoots    []string        `json:"workspace_roots,omitempty"`
}

// A shellInput holds the arguments of any agent's shell tool.
type shellInput struct {
	Command string `json:"command"`

	ClaudeUnsandboxed bool   `json:"dangerouslyDisableSandbox,omitempty"`
	Workdir           string `json:"workdir,omitempty"` // Codex and OpenCode
	GeminiDir         string `json:"dir_path,omitempty"`
	CursorDir         string `json:"working_directory,omitempty"`
}

// Answer reads one payload and returns what the hook prints: a denial, or
// nothing. A payload that makes no sense, and a panic, give nothing. A denial,
// and each write to GitHub that may run, goes into the log.
func (a Agent) Answer(ctx context.Context, m Machine, stdin io.Reader, skip ...guard.Rule) (answer []byte) {
	// A panic would end the process with status 2, which agents take for "deny".
	defer func() { _ = recover() }()

	call, ok := a.call(m, stdin)
	if !ok {
		return nil
	}
	verdict := guard.Explain(ctx, call, skip...)
	if verdict.Denial != nil {
		answer = append(encode(a.deny(verdict.Denial.Reason())), '\n')
	}
	for _, entry := range a.logEntries(call, verdict) {
		_ = writelog.Append(entry) // a log that cannot be written must not change the answer
	}
	return answer
}

func (a Agent) call(m Machine, stdin io.Reader) (guard.Call, bool) {
	data, err := io.ReadAll(io.LimitReader(stdin, maxPayload))
	var p payload
	// Cursor on Windows sends up to two byte order marks.
	if err != nil || !decode(bytes.TrimLeft(data, "\ufeff"), &p) {
		return guard.Call{}, false
	}
	call := a.read(m, p)
	call.Project = cmp.Or(call.Project, m.Getenv(projectVariable), p.Dir, m.Dir)
	call.Dir = within(cmp.Or(p.Dir, call.Project), call.Dir)
	call.HookFiles = m.HookFiles
	if a.hasSandbox != nil {
		call.Sandboxed = sync.OnceValue(func() bool { return a.hasSandbox(m, p, call.Project) })
	}
	return call, call.Command != "" || call.Tool != ""
}

// Sample returns the payload that the agent sends before it runs command in dir.
func (a Agent) Sample(m Machine, dir, command string) (tool string, data []byte) {
	p := a.sample(m, encode(shellInput{Command: command}))
	p.Dir = dir
	return cmp.Or(p.Tool, p.CopilotTool), encode(p)
}

// shellArguments returns the arguments of a shell tool.
func shellArguments(input json.RawMessage) shellInput {
	var in shellInput
	decode(unwrap(input), &in)
	return in
}

// mcp returns the call of any tool but a shell. The guard knows which matter.
func mcp(tool string, input json.RawMessage) guard.Call {
	return guard.Call{Tool: tool, Arguments: unwrap(input)}
}

// unwrap returns arguments that came as JSON inside a string, as some versions
// of Copilot and Cursor send them, and any others as they are.
func unwrap(input json.RawMessage) json.RawMessage {
	var inner string
	if bytes.HasPrefix(input, []byte(`"`)) && json.Unmarshal(input, &inner) == nil {
		return json.RawMessage(inner)
	}
	return input
}

// decode fills the fields of v that have the expected type, so that an agent
// that changes one field does not switch off the guard.
func decode[T any](data []byte, v *T) bool {
	err := json.Unmarshal(data, v)
	_, otherType := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || otherType
}

func encode[T payload | shellInput | reply](v T) []byte {
	data, _ := json.Marshal(v) // these types always marshal
	return data
}
