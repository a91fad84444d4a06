package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/secret"
)

// An engine is how a maker's command-line program is run. Each takes the prompt
// on standard input and prints its answer, has no web tool, and loads no hook,
// server or instruction from the checkout, which is a pull request's to change.
type engine struct {
	pkg, version string   // on npm
	setup        []string // further commands that it needs first
	secret       string   // the repository secret that usually holds its key
	variables    []string // where it looks for a key; the first is the usual one

	before      string // runs in the checkout
	command     string
	modeFlag    string // takes one of the next two
	read, write string
	overwrites  []string // its own files in the checkout, which no patch carries
}

func engineOf(name manifest.Engine) engine {
	switch name {
	case manifest.Claude:
		return engine{
			pkg: "@anthropic-ai/claude-code", version: "2.1.358",
			secret: "ANTHROPIC_API_KEY", variables: []string{"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"},
			command: "claude --print --restricted --safe-mode \\\n" +
				`  --strict-mcp-config --permission-mode acceptEdits --add-dir "$RUNNER_TEMP/task"`,
			modeFlag: "--tools", read: "Read,Grep,Glob", write: "Read,Grep,Glob,Edit,Write",
			overwrites: []string{".claude/settings.local.json"},
		}
	case manifest.Codex:
		return engine{
			pkg: "@openai/codex", version: "0.177.4",
			// Without user namespaces its sandbox fails every command, and the run is still green.
			setup:  []string{"sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"},
			secret: "OPENAI_API_KEY", variables: []string{"CODEX_API_KEY"},
			command: "codex exec --ignore-rules -c web_search=disabled \\\n" +
				"  -c project_doc_max_bytes=0 -c shell_environment_policy.ignore_default_excludes=false",
			modeFlag: "--sandbox", read: "read-only", write: "workspace-write",
			overwrites: []string{".codex"}, // a mount point of its sandbox
		}
	case manifest.Copilot:
		return engine{
			pkg: "@github/copilot", version: "1.0.102",
			secret: "COPILOT_GITHUB_TOKEN", variables: []string{"COPILOT_GITHUB_TOKEN"},
			// Git's settings can name programs, and its edit tools reach them.
			before: "chmod -R a-w .git",
			command: "copilot --silent --no-ask-user --no-auto-update \\\n" +
				`  --no-custom-instructions --disable-builtin-mcps --allow-tool=write --add-dir "$RUNNER_TEMP/task"`,
			modeFlag: "--available-tools", read: "view,grep,rg,glob", write: "view,grep,rg,glob,create,edit,apply_patch",
		}
	}
	return engine{command: `bash -eo pipefail -c "$COMMAND"`}
}

// Secrets returns the repository secrets that an agent needs.
func Secrets(agent manifest.Agent) []string {
	if usual := engineOf(agent.Engine).secret; len(agent.Secrets) == 0 && usual != "" {
		return []string{usual}
	}
	return agent.Secrets
}

// variable returns the name under which the engine is handed a secret.
func (e engine) variable(secretName string) string {
	if len(e.variables) == 0 || slices.Contains(e.variables, secretName) {
		return secretName
	}
	return e.variables[0]
}

// Setup comes before the checkout, so that nothing in it has a say.
func (v view) Setup() []string {
	e := engineOf(v.Engine)
	if e.pkg == "" {
		return nil
	}
	return append([]string{"npm install --global " + e.pkg + "@" + cmp.Or(v.EngineVersion, e.version)}, e.setup...)
}

// sampleSecret stands for a value that only the job will know.
const sampleSecret = "0123456789abcdef"

type secretVariable struct{ Name, Secret string }

func (v view) SecretVariables() []secretVariable {
	var env []secretVariable
	for _, stored := range Secrets(v.Agent) {
		name := engineOf(v.Engine).variable(stored)
		env = append(env, secretVariable{name, stored})
		// patch create knows a secret by its variable's name.
		if v.Patches() && len(secret.From([]string{name + "=" + sampleSecret})) == 0 {
			env = append(env, secretVariable{name + "_SECRET", stored})
		}
	}
	return env
}

func (v view) engineScript() string {
	e := engineOf(v.Engine)
	run := stepCommand + "agent" + flag("secret", mapped(Secrets(v.Agent), e.variable)...) + " -- " + e.command + flag("model", v.Model)
	if e.before != "" {
		run = e.before + "\n" + run
	}
	twoModes := v.Gated() && v.Patches()
	switch {
	case v.Engine == manifest.Command && v.Patches() && !twoModes:
		return run
	case v.Engine == manifest.Command: // it has no flag that forbids edits
		return v.when("read", "chmod -R a-w .") + "\n" + run
	case twoModes:
		name := strings.ReplaceAll(strings.TrimPrefix(e.modeFlag, "--"), "-", "_")
		return fmt.Sprintf("if [ \"$MODE\" = write ]; then %[1]s=%[2]s; else %[1]s=%[3]s; fi\n%[4]s %[5]s \"$%[1]s\"",
			name, e.write, e.read, run, e.modeFlag)
	case v.Patches():
		return run + " " + e.modeFlag + " " + e.write
	}
	return run + " " + e.modeFlag + " " + e.read
}

func (v view) excluded() []string { return slices.Concat(engineOf(v.Engine).overwrites, v.Exclude) }
