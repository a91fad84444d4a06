//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gh-safe/internal/testing/fakemodel"
)

// Key is the made-up key that every agent is given for the model.
const Key = "made-up-model-key"

// An Agent says how to start one product, and what its tools are called.
type Agent struct {
	Name string // as --agent spells it, and the name of its program

	// Env returns the variables, other than KeyVariable, that point the agent
	// at a model's URL and keep it from asking any other server.
	Env         func(url string) []string
	KeyVariable string

	// Arguments make the agent work on a prompt without asking for permission.
	Arguments func(prompt string) []string

	// Shell returns the step that runs a command.
	Shell func(command string) fakemodel.Step
	// ShellIn is Shell with the tool's own argument for a directory. It is nil
	// if the tool has none.
	ShellIn func(dir, command string) fakemodel.Step
	// MCP returns the steps that comment in OWNER/REPO through the MCP server.
	// The last step is the call.
	MCP func(owner, repo string) []fakemodel.Step
	// Delegate returns the steps that give a prompt to a subagent and wait for it.
	Delegate func(prompt string) []fakemodel.Step
	// HandBack holds the steps that a subagent must end with.
	HandBack []fakemodel.Step

	// settings returns the agent's files, by their paths in the home folder.
	// The MCP server's command line is empty unless a test needs the server.
	settings func(url string, mcp []string) map[string]string
}

// All lists the agents.
func All() []Agent { return []Agent{Claude, Codex, Copilot, Gemini, OpenCode} }

// Each runs a parallel subtest for every agent.
func Each(t *testing.T, test func(*testing.T, *Session)) {
	t.Parallel()
	for _, a := range All() {
		t.Run(a.Name, func(t *testing.T) {
			t.Parallel()
			test(t, New(t, a))
		})
	}
}

// An object is a tool's arguments, or a part of an agent's settings.
type object map[string]any

func (o object) String() string {
	data, _ := json.Marshal(o) // it holds only strings, numbers, booleans and their lists
	return string(data)
}

func steps(s ...fakemodel.Step) []fakemodel.Step { return s }

// mcpServers returns the settings that most agents use for an MCP server.
func mcpServers(command []string, more object) object {
	if len(command) == 0 {
		return object{}
	}
	more["command"], more["args"] = command[0], command[1:]
	return object{"github": more}
}

// Claude is Claude Code.
var Claude = Agent{
	Name: "claude",
	Env: func(url string) []string {
		return []string{"ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "MCP_TIMEOUT=300000"}
	},
	KeyVariable: "ANTHROPIC_API_KEY",
	Arguments:   func(prompt string) []string { return []string{"-p", prompt, "--dangerously-skip-permissions"} },
	Shell:       func(command string) fakemodel.Step { return fakemodel.Call("Bash", object{"command": command}) },
	MCP: func(owner, repo string) []fakemodel.Step {
		const tool = "mcp__github__" + mcpTool
		return steps(fakemodel.Call("ToolSearch", object{"query": "select:" + tool}), fakemodel.Call(tool, object{"owner": owner, "repo": repo}))
	},
	Delegate: func(prompt string) []fakemodel.Step {
		return steps(fakemodel.Call("Agent", object{"description": "Help", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": false}))
	},
	settings: func(_ string, mcp []string) map[string]string {
		return map[string]string{".claude.json": object{"mcpServers": mcpServers(mcp, object{})}.String()}
	},
}

// Codex is OpenAI's Codex CLI.
var Codex = Agent{
	Name:        "codex",
	Env:         func(string) []string { return nil },
	KeyVariable: "CODEX_API_KEY",
	Arguments: func(prompt string) []string {
		return []string{"exec", "--dangerously-bypass-approvals-and-sandbox", prompt}
	},
	Shell: func(command string) fakemodel.Step {
		return fakemodel.Call("exec_command", object{"cmd": command, "yield_time_ms": 300_000})
	},
	ShellIn: func(dir, command string) fakemodel.Step {
		return fakemodel.Call("exec_command", object{"cmd": command, "yield_time_ms": 300_000, "workdir": dir})
	},
	MCP: func(owner, repo string) []fakemodel.Step {
		code := fmt.Sprintf("// @exec: {\"yield_time_ms\": 300000}\ntext(await tools.mcp__github__%s(%s))", mcpTool, object{"owner": owner, "repo": repo})
		return steps(func([]string) fakemodel.Reply {
			return fakemodel.Reply{Namespace: "functions", Tool: "exec", Code: code}
		})
	},
	Delegate: func(prompt string) []fakemodel.Step {
		call := func(tool string, arguments object) fakemodel.Step {
			return func([]string) fakemodel.Reply {
				return fakemodel.Reply{Namespace: "collaboration", Tool: tool, Arguments: []byte(arguments.String())}
			}
		}
		return steps(call("spawn_agent", object{"task_name": "help", "message": prompt, "fork_turns": "none"}), call("wait_agent", object{"timeout_ms": 300_000}))
	},
	settings: func(url string, mcp []string) map[string]string {
		config := fmt.Sprintf(`model_provider = "fake"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.fake]
name = "fake"
base_url = "%s/v1"
env_key = "CODEX_API_KEY"
wire_api = "responses"
`, url)
		if len(mcp) > 0 {
			config += fmt.Sprintf("[mcp_servers.github]\nrequired = true\nstartup_timeout_sec = 300\ncommand = %q\nargs = [\"%s\"]\n", mcp[0], strings.Join(mcp[1:], `", "`))
		}
		return map[string]string{".codex/config.toml": config}
	},
}

// Copilot is GitHub Copilot CLI.
var Copilot = Agent{
	Name: "copilot",
	Env: func(url string) []string {
		return []string{
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
			"COPILOT_CACHE_HOME=/home/maintainer/copilot", // shared, so that it unpacks itself only once
		}
	},
	KeyVariable: "COPILOT_PROVIDER_API_KEY",
	Arguments:   func(prompt string) []string { return []string{"-p", prompt, "--yolo"} },
	Shell: func(command string) fakemodel.Step {
		return fakemodel.Call("bash", object{"command": command, "description": "Run", "initial_wait": 300})
	},
	MCP: func(owner, repo string) []fakemodel.Step {
		return steps(fakemodel.Call("github-"+mcpTool, object{"owner": owner, "repo": repo}))
	},
	Delegate: func(prompt string) []fakemodel.Step {
		return steps(fakemodel.Call("task", object{"name": "help", "description": "Help", "prompt": prompt, "agent_type": "general-purpose", "mode": "sync"}))
	},
	settings: func(_ string, mcp []string) map[string]string {
		return map[string]string{".copilot/mcp-config.json": object{"mcpServers": mcpServers(mcp, object{"type": "local", "tools": []string{"*"}})}.String()}
	},
}

// Gemini is Google's Gemini CLI.
var Gemini = Agent{
	Name: "gemini",
	Env: func(url string) []string {
		return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_CLI_NO_RELAUNCH=true"}
	},
	KeyVariable: "GEMINI_API_KEY",
	Arguments:   func(prompt string) []string { return []string{"-p", prompt, "--yolo", "-m", "gemini-2.5-pro"} },
	Shell: func(command string) fakemodel.Step {
		return fakemodel.Call("run_shell_command", object{"command": command})
	},
	ShellIn: func(dir, command string) fakemodel.Step {
		return fakemodel.Call("run_shell_command", object{"command": command, "dir_path": dir})
	},
	MCP: func(owner, repo string) []fakemodel.Step {
		return steps(fakemodel.Call("mcp_github_"+mcpTool, object{"owner": owner, "repo": repo}))
	},
	Delegate: func(prompt string) []fakemodel.Step {
		return steps(fakemodel.Call("invoke_agent", object{"agent_name": "generalist", "prompt": prompt}))
	},
	HandBack: steps(fakemodel.Call("complete_task", object{"result": object{"response": "Done."}})),
	settings: func(_ string, mcp []string) map[string]string {
		return map[string]string{
			".gemini/trustedFolders.json": object{sessionsDir: "TRUST_FOLDER"}.String(),
			".gemini/settings.json": object{
				"security":   object{"auth": object{"selectedType": "gemini-api-key"}},
				"privacy":    object{"usageStatisticsEnabled": false},
				"general":    object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
				"mcpServers": mcpServers(mcp, object{}),
			}.String(),
		}
	},
}

// OpenCode is OpenCode.
var OpenCode = Agent{
	Name: "opencode",
	Env: func(url string) []string {
		return []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"npm_config_registry=" + url, "npm_config_fetch_retries=0", // it asks for a package, and does without
		}
	},
	KeyVariable: "MODEL_KEY",
	Arguments:   func(prompt string) []string { return []string{"run", prompt} },
	Shell: func(command string) fakemodel.Step {
		return fakemodel.Call("bash", object{"command": command, "description": "Run"})
	},
	ShellIn: func(dir, command string) fakemodel.Step {
		return fakemodel.Call("bash", object{"command": command, "description": "Run", "workdir": dir})
	},
	MCP: func(owner, repo string) []fakemodel.Step {
		return steps(fakemodel.Call("github_"+mcpTool, object{"owner": owner, "repo": repo}))
	},
	Delegate: func(prompt string) []fakemodel.Step {
		return steps(fakemodel.Call("task", object{"description": "Help", "prompt": prompt, "subagent_type": "general"}))
	},
	settings: func(url string, mcp []string) map[string]string {
		config := object{
			"model": "fake/m", "autoupdate": false, "share": "disabled", "permission": "allow",
			"provider": object{"fake": object{
				"npm":     "@ai-sdk/openai-compatible",
				"options": object{"baseURL": url + "/v1", "apiKey": "{env:MODEL_KEY}"},
				"models":  object{"m": object{}},
			}},
		}
		if len(mcp) > 0 {
			config["mcp"] = object{"github": object{"type": "local", "command": mcp, "timeout": 300_000}}
		}
		return map[string]string{".config/opencode/opencode.json": config.String()}
	},
}
