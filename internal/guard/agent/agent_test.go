package agent

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gh-safe/internal/guard"
)

const hidden = "gh pr comment 7 -b hi >/dev/null"

// testMachine has an empty home, and the given NAME, VALUE pairs for environment.
func testMachine(t testing.TB, env ...string) Machine {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("XDG_STATE_HOME", root)
	return Machine{
		OS: "linux", Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "project"), Policy: filepath.Join(root, "policy"), Etc: filepath.Join(root, "etc"),
		Getenv: func(name string) string {
			for i := 0; i < len(env); i += 2 {
				if env[i] == name {
					return env[i+1]
				}
			}
			return ""
		},
	}
}

// writeFiles writes files by their paths from the directory above the home.
func writeFiles(t *testing.T, m Machine, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(m.Home, "..", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func named(name Name) Agent { return Named(name)[0] }

func TestCall(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the payloads have POSIX paths")
	}
	shellCall := func(dir, project string, powerShell bool) guard.Call {
		return guard.Call{Command: "c", PowerShell: powerShell, Dir: dir, Project: project}
	}
	mcpCall := func(tool string) guard.Call {
		return guard.Call{Tool: tool, Arguments: json.RawMessage(`{"owner":"o"}`), Dir: "/r", Project: "/r"}
	}
	for _, tt := range []struct {
		name             string
		agent            Name
		os, env, payload string
		want             guard.Call
	}{
		{"Bash", Claude, "windows", "", `{"cwd":"/r","tool_name":"Bash","tool_input":{"command":"c"}}`, shellCall("/r", "/r", false)},
		{"Monitor", Claude, "", "", `{"cwd":"/r","tool_name":"Monitor","tool_input":{"command":"c"}}`, shellCall("/r", "/r", false)},
		{"PowerShell", Claude, "", "", `{"cwd":"/r","tool_name":"PowerShell","tool_input":{"command":"c"}}`, shellCall("/r", "/r", true)},
		{"after cd", Claude, "", "/p", `{"cwd":"/r","tool_name":"Bash","tool_input":{"command":"c"}}`, shellCall("/r", "/p", false)},
		{"no cwd", Claude, "", "/p", `{"tool_name":"Bash","tool_input":{"command":"c"}}`, shellCall("/p", "/p", false)},
		{"odd fields", Claude, "", "", `{"workspace_roots":7,"cwd":"/r","tool_name":"Bash","tool_input":{"workdir":[],"command":"c"}}`, shellCall("/r", "/r", false)},
		{"run by Cursor", Claude, "", "", `{"cwd":"","workspace_roots":["/r"],"tool_name":"Shell","tool_input":{"command":"c"}}`, shellCall("/r", "/r", false)},
		{"MCP", Claude, "", "", `{"cwd":"/r","tool_name":"mcp__github__x","tool_input":{"owner":"o"}}`, mcpCall("mcp__github__x")},

		{"another directory", Codex, "", "/p", `{"cwd":"/x","tool_name":"Bash","tool_input":{"command":"c"}}`, shellCall("/x", "/r", false)},
		{"workdir", Codex, "", "", `{"cwd":"/r","tool_name":"Bash","tool_input":{"command":"c","workdir":"/x"}}`, shellCall("/x", "/r", false)},
		{"workspace", Codex, "windows", "", `{"cwd":"/x","workspace_cwd":"/r","tool_name":"Bash","tool_input":{"command":"c"}}`, shellCall("/x", "/r", true)},
		{"MCP", Codex, "", "", `{"cwd":"/r","tool_name":"mcp__github__x","tool_input":{"owner":"o"}}`, mcpCall("mcp__github__x")},

		{"object", Copilot, "", "", `{"cwd":"/r","toolName":"bash","toolArgs":{"command":"c"}}`, shellCall("/r", "/r", false)},
		{"string", Copilot, "", "", `{"cwd":"/r","toolName":"powershell","toolArgs":"{\"command\":\"c\"}"}`, shellCall("/r", "/r", true)},
		{"MCP", Copilot, "", "", `{"cwd":"/r","toolName":"github-mcp-server-x","toolArgs":"{\"owner\":\"o\"}"}`, mcpCall("github-mcp-server-x")},

		{"dir_path", Gemini, "", "", `{"cwd":"/r","tool_name":"run_shell_command","tool_input":{"command":"c","dir_path":"../x"}}`, shellCall("/x", "/r", false)},
		{"Windows", Gemini, "windows", "", `{"cwd":"/r","tool_name":"run_shell_command","tool_input":{"command":"c"}}`, shellCall("/r", "/r", true)},
		{"MCP", Gemini, "", "", `{"cwd":"/r","tool_name":"mcp_github_x","tool_input":{"owner":"o"}}`, mcpCall("mcp_github_x")},

		{"workdir", OpenCode, "", "/p", `{"cwd":"/r","tool_name":"bash","tool_input":{"command":"c","workdir":"../x"}}`, shellCall("/x", "/r", false)},
		{"Windows", OpenCode, "windows", "", `{"cwd":"/r","tool_name":"bash","tool_input":{"command":"c"}}`, shellCall("/r", "/r", true)},
		{"MCP", OpenCode, "", "", `{"cwd":"/r","tool_name":"github_x","tool_input":{"owner":"o"}}`, mcpCall("github_x")},

		{"two BOMs", Cursor, "windows", "", "\ufeff\ufeff" + `{"cwd":"/r","tool_name":"Shell","tool_input":{"command":"c"}}` + "\r\n", shellCall("/r", "/r", true)},
		{"second folder", Cursor, "", "", `{"workspace_roots":["/a","/b"],"tool_name":"Shell","tool_input":{"command":"c","working_directory":"/b/x"}}`, shellCall("/b/x", "/b", false)},
		{"the shell's own event", Cursor, "", "", `{"cwd":"/r","hook_event_name":"beforeShellExecution","command":"c"}`, shellCall("/r", "/r", false)},
		{"outside", Cursor, "", "", `{"cwd":"/x","workspace_roots":["/a","/b"],"tool_name":"Shell","tool_input":{"command":"c"}}`, shellCall("/x", "/a", false)},
		{"drive", Cursor, "windows", "", `{"workspace_roots":["/c:/r"],"tool_name":"Shell","tool_input":{"command":"c"}}`, shellCall("c:/r", "c:/r", true)},
		{"MCP's own event", Cursor, "", "", `{"cwd":"/r","hook_event_name":"beforeMCPExecution","tool_name":"x","tool_input":"{\"owner\":\"o\"}"}`, mcpCall("MCP:x")},
		{"MCP", Cursor, "", "", `{"cwd":"/r","tool_name":"MCP:x","tool_input":{"owner":"o"}}`, mcpCall("MCP:x")},
	} {
		t.Run(string(tt.agent)+"/"+tt.name, func(t *testing.T) {
			m := testMachine(t, "CLAUDE_PROJECT_DIR", tt.env)
			m.OS, m.Dir = tt.os, "/r"
			got, _ := named(tt.agent).call(m, strings.NewReader(tt.payload))
			if diff := cmp.Diff(tt.want, got, cmpopts.IgnoreFields(guard.Call{}, "Sandboxed", "HookFiles")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDenial(t *testing.T) {
	const nested = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"why"}}`
	shapes := map[Name]string{
		Claude:   nested,
		Codex:    nested,
		Copilot:  `{"permissionDecision":"deny","permissionDecisionReason":"why"}`,
		Gemini:   `{"decision":"deny","reason":"why"}`,
		OpenCode: `{"decision":"deny","reason":"why"}`,
		Cursor:   `{"permission":"deny","user_message":"why","agent_message":"why"}`,
	}
	m := testMachine(t)
	for _, a := range All() {
		if got := string(encode(a.deny("why"))); got != shapes[a.Name] {
			t.Errorf("%s is told %s", a.Name, got)
		}
		for _, shape := range shapes {
			if got := a.Denies([]byte(shape)); got != (shape == shapes[a.Name]) {
				t.Errorf("%s: Denies(%s) = %v", a.Name, shape, got)
			}
		}
		_, sample := a.Sample(m, t.TempDir(), hidden)
		if got := a.Answer(t.Context(), m, strings.NewReader(string(sample))); !a.Denies(got) {
			t.Errorf("%s: answered %s with %q", a.Name, sample, got)
		}
		if got := a.Answer(t.Context(), m, strings.NewReader(string(sample)), guard.Rules()...); got != nil {
			t.Errorf("%s: with every rule off, answered %s", a.Name, got)
		}
	}
}

type panicking struct{ io.Reader }

func TestPanicSaysNothing(t *testing.T) {
	if got := claude().Answer(t.Context(), testMachine(t), panicking{}); got != nil {
		t.Errorf("answered %s", got)
	}
}

func FuzzAnswer(f *testing.F) {
	for _, seed := range []string{
		"", "not json", "[]", "null", "\ufeff", `{"tool_name":"Bash","tool_input":{"command":7}}`, `{"toolName":"bash","toolArgs":"{"}`,
		`{"tool_name":"Shell","workspace_roots":[":"],"tool_input":"\"\""}`, `{"tool_name":"Bash","tool_input":{"command":"` + hidden + `"}}`,
	} {
		f.Add(seed)
	}
	m := testMachine(f)
	f.Fuzz(func(t *testing.T, input string) {
		for _, a := range All() {
			// Answer would hide a panic in the reader.
			_, isCall := a.call(m, strings.NewReader(input))
			if got := a.Answer(t.Context(), m, strings.NewReader(input)); got != nil && (!isCall || !a.Denies(got)) {
				t.Errorf("%s: answered %s", a.Name, got)
			}
		}
	})
}

func TestFiles(t *testing.T) {
	for _, tt := range []struct {
		agent         Name
		variable      string
		file, content string
		want          string // the settings, then the instructions
	}{
		{agent: Claude, want: "home/.claude/settings.json home/.claude/CLAUDE.md"},
		{agent: Claude, variable: "CLAUDE_CONFIG_DIR", want: "project/x/settings.json project/x/CLAUDE.md"},
		{agent: Codex, variable: "CODEX_HOME", want: "project/x/hooks.json project/x/AGENTS.md project/x/AGENTS.override.md"},
		{Codex, "", "home/.codex/AGENTS.override.md", "Mine", "home/.codex/hooks.json home/.codex/AGENTS.override.md home/.codex/AGENTS.md"},
		{agent: Copilot, variable: "COPILOT_HOME", want: "project/x/hooks/gh-safe.json project/x/copilot-instructions.md"},
		{agent: Gemini, variable: "GEMINI_CLI_HOME", want: "project/x/.gemini/settings.json project/x/.gemini/GEMINI.md"},
		{Gemini, "", "home/.gemini/settings.json", `{"context":{"fileName":"A.md"}} // mine`, "home/.gemini/settings.json home/.gemini/A.md home/.gemini/GEMINI.md"},
		{Gemini, "", "home/.gemini/settings.json", `{"context":{"fileName":["A.md","../B.md","GEMINI.md"]}}`, "home/.gemini/settings.json home/.gemini/GEMINI.md home/.gemini/A.md"},
		{agent: OpenCode, variable: "XDG_CONFIG_HOME", want: "project/x/opencode/plugins/gh-safe.js project/x/opencode/AGENTS.md home/.claude/CLAUDE.md"},
		{OpenCode, "OPENCODE_CONFIG_DIR", "home/.claude/CLAUDE.md", "Mine", "project/x/plugins/gh-safe.js home/.claude/CLAUDE.md project/x/AGENTS.md"},
		{agent: Cursor, want: "home/.cursor/hooks.json"},
	} {
		m := testMachine(t, tt.variable, "x")
		if tt.file != "" {
			writeFiles(t, m, map[string]string{tt.file: tt.content})
		}
		files := named(tt.agent).Files(m)
		got := strings.Join(append([]string{files.Settings}, files.Instructions...), " ")
		if got = filepath.ToSlash(strings.ReplaceAll(got, filepath.Dir(m.Home)+string(filepath.Separator), "")); got != tt.want {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}

func TestObstacles(t *testing.T) {
	hook := Registered{Entry: 2, Matcher: "^Bash$", Fields: []byte(`{"type": "command", "command": "a && b", "timeout": 10}`)}
	hash := sha256.Sum256([]byte(`{"event_name":"pre_tool_use","hooks":[{"async":false,"command":"a && b","timeout":10,"type":"command"}],"matcher":"^Bash$"}`))
	trusted := fmt.Sprintf("[hooks.state.'KEY:pre_tool_use:2:0']\ntrusted_hash = 'sha256:%x'\n", hash)
	const geminiTrusts = "home/.gemini/trustedFolders.json"
	for _, tt := range []struct {
		agent Name
		files map[string]string
		want  string
	}{
		{Claude, map[string]string{"home/.claude/settings.json": `{"disableAllHooks":true}`}, "disableAllHooks in"},
		{Claude, map[string]string{"home/.claude/settings.json": `{"disableAllHooks":true}`, "project/.claude/settings.json": `{"disableAllHooks":false}`}, ""},
		{Claude, map[string]string{"policy/managed-settings.json": `{"allowManagedHooksOnly":true}`}, "allowManagedHooksOnly in"},
		{Claude, map[string]string{"project/.claude/settings.json": `{"allowManagedHooksOnly":true}`}, ""},
		{Claude, map[string]string{"home/.claude/settings.json": `{"env":{"CLAUDE_CODE_SAFE_MODE":"1"}}`}, "env.CLAUDE_CODE_SAFE_MODE in"},
		{Codex, map[string]string{"home/.codex/config.toml": strings.Replace(trusted, "sha256:", "sha256:0", 1)}, "changed since you trusted it"},
		{Codex, map[string]string{"home/.codex/config.toml": trusted, "project/.codex/config.toml": "features.hooks = false"}, ""},
		{Codex, map[string]string{"home/.codex/config.toml": "projects.'DIR'.trust_level = 'trusted'\n" + trusted, "project/.codex/config.toml": "features.hooks = false"}, "features.hooks in"},
		{Codex, map[string]string{"home/.codex/config.toml": trusted, "etc/codex/requirements.toml": "allow_managed_hooks_only = true"}, "your administrator"},
		{Claude, map[string]string{"home/.claude/settings.json": `{"env":{"CLAUDE_CODE_SAFE_MODE":1}}`}, "env.CLAUDE_CODE_SAFE_MODE in"},
		{Claude, map[string]string{"home/.claude/settings.json": `{"env":{"CLAUDE_CODE_SIMPLE":true}}`}, "env.CLAUDE_CODE_SIMPLE in"},
		{Claude, map[string]string{"home/.claude/settings.json": `{"env":{"CLAUDE_CODE_SAFE_MODE":0,"CLAUDE_CODE_SIMPLE":null}}`}, ""},
		{Codex, map[string]string{"home/.codex/config.toml": trusted, "home/.codex/hooks.json": `{"version":1,"hooks":{}}`}, `the key "version"`},
		{Codex, map[string]string{"home/.codex/config.toml": trusted, "home/.codex/hooks.json": `{"description":"Mine","hooks":{}}`}, ""},
		{Codex, nil, "records no trust"},
		{Codex, map[string]string{"home/.codex/config.toml": trusted}, ""},
		{Codex, map[string]string{"home/.codex/config.toml": strings.Replace(trusted, ":2:", ":1:", 1)}, "records no trust"},
		{Codex, map[string]string{"home/.codex/config.toml": trusted + "enabled = false"}, "turned off"},
		{Codex, map[string]string{"home/.codex/config.toml": "features.hooks = false\n" + trusted}, "features.hooks in"},
		{Codex, map[string]string{"home/.codex/config.toml": "[features"}, "cannot read"},
		{Copilot, map[string]string{"home/.copilot/hooks/gh-safe.json": `{"disableAllHooks":true}`}, "gh-safe.json turns"},
		{Copilot, map[string]string{"project/.github/copilot/settings.json": `{"disableAllHooks":true}`}, "as soon as you trust"},
		{Copilot, map[string]string{"project/.claude/settings.json": `{"disableAllHooks":true}`, "home/.copilot/config.json": `{"trustedFolders":["DIR"]}`}, "off remove"},
		{Copilot, map[string]string{"home/.copilot/settings.json": `{"disableAllHooks":true}`}, ""},
		{Copilot, map[string]string{"project/.github/copilot/settings.json": `{"disableAllHooks":true}`, "project/.github/copilot/settings.local.json": `{"disableAllHooks":false}`}, ""},
		{Gemini, map[string]string{"home/.gemini/settings.json": `{"hooksConfig":{"enabled":false /* for now */}}`}, "hooksConfig.enabled in"},
		{Gemini, map[string]string{"home/.gemini/settings.json": `{"hooksConfig":{"enabled":false}}`, "project/.gemini/settings.json": `{"hooksConfig":{"enabled":true}}`, geminiTrusts: `{"DIR/a":"TRUST_PARENT"}`}, ""},
		{Gemini, map[string]string{"etc/gemini-cli/settings.json": `{"hooksConfig":{"enabled":false}}`, "home/.gemini/settings.json": `{"hooksConfig":{"enabled":true}}`}, "hooksConfig.enabled in"},
		{Gemini, map[string]string{"etc/gemini-cli/system-defaults.json": `{"hooksConfig":{"enabled":false}}`}, "system-defaults.json turns"},
		{Gemini, nil, "have not trusted"},
		{Gemini, map[string]string{geminiTrusts: `{"/":"TRUST_FOLDER","DIR":"DO_NOT_TRUST"}`}, "marks"},
		{Gemini, map[string]string{"project/.gemini/settings.json": `{"hooksConfig":{"disabled":["gh-safe-guard"]}}`}, "hooksConfig.disabled in"},
	} {
		m, a := testMachine(t), named(tt.agent)
		for name, content := range tt.files {
			writeFiles(t, m, map[string]string{name: strings.NewReplacer("KEY", a.Files(m).Settings, "DIR", filepath.ToSlash(m.Dir)).Replace(content)})
		}
		got := fmt.Sprint(a.Obstacles(m, hook))
		if !strings.Contains(got, tt.want) || tt.want == "" && got != "[]" {
			t.Errorf("%s with %v: got %q, want %q", tt.agent, tt.files, got, tt.want)
		}
	}
}
