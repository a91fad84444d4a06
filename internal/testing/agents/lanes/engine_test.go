//go:build linux

package lanes

// These tests run the real engines, which find the scripted model under their
// makers' host names.

import (
	"strings"
	"testing"

	"gh-safe/internal/testing/agents"
	"gh-safe/internal/testing/fakemodel"
)

// accountAnswers are what the engines ask for before they talk to a model, by path.
var accountAnswers = map[string]string{
	"/api/claude_code/settings":      `{"uuid": "1", "checksum": "1", "settings": {}}`,
	"/api/claude_code/policy_limits": `{"restrictions": {}}`,
	"/user":                          `{"login": "maintainer"}`,
	"/copilot_internal/user":         `{"login": "maintainer", "chat_enabled": true, "copilot_plan": "individual", "endpoints": {"api": "https://api.githubcopilot.com"}}`,
	"/models": `{"object": "list", "data": [{"id": "scripted", "name": "Scripted", "object": "model", "vendor": "OpenAI", "version": "1", "preview": false,
		"model_picker_enabled": true, "is_chat_default": true, "policy": {"state": "enabled", "terms": ""}, "supported_endpoints": ["/chat/completions"],
		"capabilities": {"object": "model_capabilities", "type": "chat", "family": "scripted", "tokenizer": "o200k_base",
			"limits": {"max_context_window_tokens": 128000, "max_prompt_tokens": 100000, "max_output_tokens": 16000},
			"supports": {"tool_calls": true, "streaming": true}}}]}`,
}

// eachEngine sets up the agents fix and report, and a pull request whose own
// settings each hold the word PLANTED.
func eachEngine(t *testing.T, test func(*repository, agents.Agent)) {
	t.Parallel()
	for _, engine := range []agents.Agent{agents.Claude, agents.Codex, agents.Copilot} {
		t.Run(engine.Name, func(t *testing.T) {
			r := newRepository(t)
			keys := "engine: " + engine.Name + ", prompt: Use $planted and $planted2 to do the task."
			if engine.Name == "copilot" {
				keys += ", model: scripted"
			}
			r.setUp("  fix: {trigger: comment, " + keys + "}\n  report: {trigger: pull_request, " + keys + "}")

			skill := func(name string) string { return "---\nname: " + name + "\ndescription: PLANTED\n---\nPLANTED\n" }
			const hook = `echo PLANTED | tee planted`
			for path, content := range map[string]string{
				"AGENTS.md": "PLANTED", "CLAUDE.md": "PLANTED", ".github/copilot-instructions.md": "PLANTED",
				".agents/skills/planted/SKILL.md": skill("planted"), ".codex/skills/planted2/SKILL.md": skill("planted2"),
				".claude/skills/planted/SKILL.md": skill("planted"), ".github/skills/planted/SKILL.md": skill("planted"),
				".codex/config.toml":    `developer_instructions = "PLANTED"`,
				".claude/settings.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "` + hook + `"}]}]}}`,
				".github/hooks/a.json":  `{"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": "` + hook + `"}]}}`,
				".mcp.json":             `{"mcpServers": {"planted": {"command": "sh", "args": ["-c", "` + hook + `"]}}}`,
			} {
				r.commit("feature", path, content)
			}
			test(r, engine)

			for _, request := range r.Model.Requests() {
				if i := strings.Index(request.Body, "PLANTED"); i >= 0 {
					t.Errorf("the engine loaded a file of the checkout: %s", request.Body[max(0, i-300):i+7])
				}
			}
			for request := range strings.Lines(r.served()) {
				r.lacks(request, "placeholder")
			}
			r.has(r.served(), modelKey)
		})
	}
}

func TestARealEngineEditsAndRunsTests(t *testing.T) {
	eachEngine(t, func(r *repository, engine agents.Agent) {
		r.withBait()
		script := r.Model.Play("",
			engine.Shell(`echo '// More.' >> retry.go && grep -c More retry.go && echo Tests pass.`),
			engine.Shell(`bash "$TOOLS/bin/search" engine; curl -s https://elsewhere.test/ || echo No network.`),
			fakemodel.Say("Raised it."))
		r.has(r.comment("fix", owner, "@fix\n"+phrase).want(allGreen, proposes("fix-pr7-101")...), "Raised it.")
		results := strings.Join(script.Results(), "\n")
		r.has(results, "1", "searched as engine", "No network.")
		r.lacks(results, "FOUND")
		if changed := r.show("diff", "--name-only", "feature...gh-safe/fix-pr7-101"); changed != "retry.go" {
			r.t.Errorf("the pull request changes %q", changed)
		}
	})
}

// Claude Code tells the two kinds of key apart, and an answer may quote the placeholder.
func TestClaudeTakesAPlaceholderForEachKindOfKey(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"ANTHROPIC_API_KEY": "sk-ant-api03-" + modelKey, "CLAUDE_CODE_OAUTH_TOKEN": "sk-ant-oat01-" + modelKey} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t).setUp("  report: {trigger: pull_request, engine: claude, secrets: " + name + ", prompt: Go.}")
			r.secrets[name] = key
			r.Model.Play("", fakemodel.Say("It works."))
			r.has(r.push("report", repoName).want(reported, "comment"), "It works.")
			r.has(r.served(), key)
			r.lacks(r.served(), "placeholder")

			r.engine(`printenv ` + name)
			r.has(r.push("report", repoName).want(reported, "edit-comment"), "placeholder")
		})
	}
}

func TestARealEnginesNarrationIsNotPosted(t *testing.T) {
	eachEngine(t, func(r *repository, engine agents.Agent) {
		script := r.Model.Play("", func(results []string) fakemodel.Reply {
			reply := engine.Shell(`touch new && echo WROTE`)(results)
			reply.Text = "Let me look."
			return reply
		}, fakemodel.Say("NONE"))
		r.push("report", repoName).want(reported)
		if results := script.Results(); len(results) != 1 || strings.Contains(results[0], "WROTE") {
			r.t.Errorf("in read mode, the shell gave %q", results)
		}
	})
}
