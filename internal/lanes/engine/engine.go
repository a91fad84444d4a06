// Package engine says how each maker's command-line agent is installed and run.
//
// Every engine takes the prompt on standard input and prints its answer. None
// has a web tool. None loads a hook, a server, a skill or an instruction from
// the checkout, because a pull request can change those.
package engine

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"gh-safe/internal/lanes/manifest"
)

// An Engine is what the workflow and its steps need to know about an agent.
type Engine struct {
	Package, Version string // on npm

	Secret    string   // the repository secret that usually holds its key
	Variables []string // where it looks for a key; the first is the usual one
	Hosts     []string // that get the key
	ReadHosts []string // that get the key only in requests that change nothing

	Command               string
	ToolsFlag             string // takes one of the next two, unless the tools are the same in both modes
	ReadTools, WriteTools string
	Env                   []string

	Hidden    []string // entries of the checkout that no flag keeps it from loading
	HomeFiles []string // its settings in the home, which a setup script could have left
	Leftovers []string // its own files in the checkout, which no patch carries

	printsEvents bool
}

// Of returns the engine of that name.
func Of(name manifest.Engine) Engine {
	switch name {
	case manifest.Claude:
		return Engine{
			Package: "@anthropic-ai/claude-code", Version: "2.1.358",
			Secret: "ANTHROPIC_API_KEY", Variables: []string{"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"},
			Hosts: []string{"api.anthropic.com"},
			Command: "claude --print --restricted --safe-mode --strict-mcp-config \\\n" +
				`  --permission-mode acceptEdits --allowed-tools Bash --add-dir "$RUNNER_TEMP/task"`,
			ToolsFlag: "--tools", ReadTools: "Read,Grep,Glob", WriteTools: "Read,Grep,Glob,Edit,Write,Bash",
			Env:       []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
			HomeFiles: []string{".claude", ".claude.json"},
			Leftovers: []string{".claude/settings.local.json"},
		}
	case manifest.Codex:
		return Engine{
			Package: "@openai/codex", Version: "0.177.4",
			Secret: "OPENAI_API_KEY", Variables: []string{"CODEX_API_KEY"},
			Hosts: []string{"api.openai.com"},
			// Its own sandbox is off, because it would keep tests from the agent's hosts.
			Command: "codex exec --sandbox danger-full-access --ignore-rules \\\n" +
				"  -c web_search=disabled -c project_doc_max_bytes=0",
			// A setting hides the list of skills, but $NAME in the prompt still loads one.
			Hidden:    []string{".agents", ".codex"},
			HomeFiles: []string{".agents", ".codex"},
		}
	case manifest.Copilot:
		return Engine{
			Package: "@github/copilot", Version: "1.0.102",
			Secret: "COPILOT_GITHUB_TOKEN", Variables: []string{"COPILOT_GITHUB_TOKEN"},
			Hosts: []string{
				"api.githubcopilot.com", "api.individual.githubcopilot.com", "api.business.githubcopilot.com", "api.enterprise.githubcopilot.com",
			},
			ReadHosts: []string{"api.github.com"}, // where it looks up the account
			Command: "copilot --output-format json --no-ask-user --no-auto-update \\\n" +
				"  --no-custom-instructions --disable-builtin-mcps --allow-all",
			ToolsFlag: "--available-tools", ReadTools: "view,grep,rg,glob",
			WriteTools:   "view,grep,rg,glob,create,edit,apply_patch,bash,read_bash,stop_bash",
			HomeFiles:    []string{".agents", ".copilot"},
			printsEvents: true,
		}
	}
	return Engine{Command: `bash -eo pipefail -c "$COMMAND"`}
}

// Variable returns the name under which the engine is handed a repository secret.
func (e Engine) Variable(secret string) string {
	if len(e.Variables) == 0 || slices.Contains(e.Variables, secret) {
		return secret
	}
	return e.Variables[0]
}

// ReadAnswer reads all that the engine prints, and returns at most limit bytes
// of its answer. What else it has to say about a failure goes to log.
func (e Engine) ReadAnswer(stdout io.Reader, limit int, log io.Writer) (string, error) {
	defer io.Copy(io.Discard, stdout) //nolint:errcheck // only so that the engine can finish
	if !e.printsEvents {
		answer, err := io.ReadAll(io.LimitReader(stdout, int64(limit)))
		return string(answer), err
	}

	// Copilot narrates its work in messages of their own. The last one is the answer.
	var answer string
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() {
		var event struct {
			Type string
			Data struct{ Content json.RawMessage }
		}
		var content string
		switch err := json.Unmarshal(lines.Bytes(), &event); {
		case err != nil || event.Type == "session.error":
			_, _ = io.WriteString(log, lines.Text()+"\n")
		case event.Type == "assistant.message" && json.Unmarshal(event.Data.Content, &content) == nil && strings.TrimSpace(content) != "":
			answer = content[:min(len(content), limit)]
		}
	}
	return answer, lines.Err()
}

// maxEvent is the most bytes in one event, which may hold a tool's whole output.
const maxEvent = 256 << 20
