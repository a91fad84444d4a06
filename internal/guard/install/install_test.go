package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
)

const (
	claudeSettings = ".claude/settings.json"
	claudeNotes    = ".claude/CLAUDE.md"
)

// A tree is the content of files, by their paths from the home.
type tree map[string]string

// A home is an installer whose user has nothing but the test's files.
type home struct {
	Installer
	t *testing.T
}

func newHome(t *testing.T, files tree) home {
	dir := filepath.Join(t.TempDir(), "A O'B")
	m := agent.Machine{OS: "linux", Home: dir, Dir: dir, Policy: dir, Etc: dir, Getenv: func(string) string { return "" }}
	h := home{Installer{m, "/bin/gh-safe"}, t}
	h.must(os.Mkdir(dir, 0o755))
	for name, content := range files {
		h.write(name, content)
	}
	return h
}

func (h home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h home) path(name string) string { return filepath.Join(h.Machine.Home, name) }

func (h home) write(name, content string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	h.must(os.WriteFile(h.path(name), []byte(content), 0o644))
}

func (h home) link(name, target string) {
	if runtime.GOOS == "windows" {
		h.t.Skip("links need a privilege")
	}
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	h.must(os.Symlink(target, h.path(name)))
}

func (h home) tree() tree {
	files := tree{}
	h.must(fs.WalkDir(os.DirFS(h.Machine.Home), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if d.Type() == fs.ModeSymlink {
			target, err := os.Readlink(h.path(name))
			files[name] = "-> " + target
			return err
		}
		data, err := os.ReadFile(h.path(name))
		files[name] = string(data)
		return err
	}))
	return files
}

func (h home) wantTree(want tree) {
	h.t.Helper()
	if diff := cmp.Diff(want, h.tree()); diff != "" {
		h.t.Fatal(diff)
	}
}

func (h home) apply(p *Plan, err error) *Plan {
	h.t.Helper()
	h.must(err)
	h.must(p.Apply())
	return p
}

func (h home) install(names ...agent.Name) *Plan {
	h.t.Helper()
	return h.apply(h.Install(h.Agents(names...)))
}

func (h home) uninstall(names ...agent.Name) {
	h.t.Helper()
	h.apply(h.Uninstall(h.Agents(names...)))
}

func TestEveryAgentOnEveryPlatform(t *testing.T) {
	for goos, program := range map[string]string{"linux": "/a/gh-safe", "darwin": "/Users/A B/gh-safe", "windows": `C:\Users\A O'B\gh-safe.exe`} {
		h := newHome(t, nil)
		h.Machine.OS, h.Program = goos, program
		h.install(agent.Names()...)
		installed := h.tree()
		if len(installed) != 11 {
			t.Errorf("%s: want six hooks and five instruction files, got %v", goos, installed)
		}
		if p := h.install(); len(p.Steps) != 11 || len(p.NextSteps) > 0 {
			t.Errorf("%s: second run: %+v", goos, p)
		}
		h.wantTree(installed)
		h.uninstall()
		h.wantTree(tree{})
	}
}

func TestLayoutFollowsTheFile(t *testing.T) {
	entry := func(before, between, after string) string {
		return before + strings.Join([]string{`"matcher": "Shell|MCP:.*"`, `"command": "{ /bin/gh-safe guard hook --agent cursor || exit 1; }"`, `"timeout": 10`}, ","+between) + after
	}
	compact := strings.ReplaceAll(entry("{", "", "}"), `": `, `":`)
	for before, want := range (tree{
		"": entry("{\n  \"version\": 1,\n  \"hooks\": {\n    \"preToolUse\": [\n      {\n        ", "\n        ", "\n      }\n    ]\n  }\n}\n"),

		`{"hooks":{}}`: `{"hooks":{"preToolUse":[` + compact + `]}}`,

		`{"hooks":{"preToolUse":[1, 2,]}}`: `{"hooks":{"preToolUse":[1, 2, ` + compact + `,]}}`,

		"{\r\n\t\"hooks\": {\r\n\t\t\"stop\": [] // mine\r\n\t}\r\n}": entry(
			"{\r\n\t\"hooks\": {\r\n\t\t\"stop\": [], // mine\r\n\t\t\"preToolUse\": [\r\n\t\t\t{\r\n\t\t\t\t", "\r\n\t\t\t\t", "\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}"),
	}) {
		h := newHome(t, tree{".cursor/hooks.json": before})
		h.install()
		h.wantTree(tree{".cursor/hooks.json": want, ".cursor/hooks.json" + backupSuffix: before})
	}
}

func TestUpgradeIsInPlace(t *testing.T) {
	settings := func(line, matcher, duplicate string) string {
		return `{"hooks": {"PreToolUse": [
			{"hooks": [{"command": "` + line + `", "timeout": 99, "onFailure": "block"}], "matcher": "` + matcher + `"},
			{"hooks": [{"command": "mine"}` + duplicate + `]}]}}`
	}
	h := newHome(t, tree{
		claudeSettings: settings("/old/gh-safe guard hook --agent claude", "Bash", `, {"command": "gh-safe guard hook --agent claude"}`),
		claudeNotes:    "a\n" + beginMarker + "\nold\n" + endMarker + "\nb\n",
	})
	h.apply(h.Install(h.Agents(), guard.Bypass))
	h.wantTree(tree{
		claudeSettings: settings("{ /bin/gh-safe guard hook --agent claude --skip bypass || exit 1; }", "Bash|PowerShell|Monitor|mcp__.*", ""),
		claudeNotes:    "a\n" + block("\n") + "\nb\n",
	})
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	h := newHome(t, tree{claudeSettings: `{"a":1}`})
	h.install()
	files := h.tree()
	h.write(claudeSettings, strings.NewReplacer(`"a":1`, `"a":2`, `10}`, `10},{"command":"mine"}`).Replace(files[claudeSettings]))
	h.write(claudeNotes, files[claudeNotes]+"\n# Mine\n")
	h.uninstall()
	h.wantTree(tree{
		claudeSettings:                `{"a":2,"hooks":{"PreToolUse":[{"matcher":"Bash|PowerShell|Monitor|mcp__.*","hooks":[{"command":"mine"}]}]}}`,
		claudeSettings + backupSuffix: `{"a":1}`,
		claudeNotes:                   "# Mine\n",
	})
}

func TestUninstallKeepsCommentsBesideTheEntry(t *testing.T) {
	const ours = `{"command":"gh-safe guard hook --agent cursor"}`
	for before, want := range (tree{
		"[1, // one\n" + ours + "]":         "[1 // one\n]",
		"[\n// a\n" + ours + ", // b\n1]":   "[\n// a\n // b\n1]",
		"[/* a */ " + ours + " /* b */, 1]": "[/* a */  /* b */ 1]",
		"[\n  1,\n  " + ours + ",\n  2\n]":  "[\n  1,\n  2\n]",
	}) {
		h := newHome(t, tree{".cursor/hooks.json": `{"hooks":{"preToolUse":` + before + "}}"})
		h.uninstall()
		h.wantTree(tree{".cursor/hooks.json": `{"hooks":{"preToolUse":` + want + "}}"})
	}
}

func TestOneBadFileStopsEverything(t *testing.T) {
	for _, tt := range []struct{ name, content, want string }{
		{".codex/hooks.json", "{\n\"a\": 1,,}", "line 2, column 8"},
		{".codex/hooks.json", `{"a": 1,}`, "Codex cannot read it"},
		{".codex/hooks.json", "{} // a", "Codex cannot read it"},
		{".codex/hooks.json", "[]", "not a JSON object"},
		{".codex/hooks.json", `{"hooks": null}`, "is not an object"},
		{".codex/hooks.json", `{"hooks": {"PreToolUse": {}}}`, "is not an array"},
		{".codex/hooks.json", strings.Repeat("[", agent.MaxSettings), "more than 100,000"},
		{".codex/hooks.json/a", "", "not a regular file"},
		{".codex/AGENTS.md", strings.Repeat("a", agent.MaxSettings+1), "larger than 8 MiB"},
		{".codex/AGENTS.md", "a\x00b\x00", "not UTF-8"},
		{".codex/AGENTS.md", bomUTF16LE + "a", "not UTF-8"},
		{".codex/AGENTS.md", beginMarker + "\nmine\n", "cannot tell which part"},
		{".codex/AGENTS.md", endMarker + "\nmine\n" + beginMarker, "cannot tell which part"},
	} {
		files := tree{claudeSettings: "{}", tt.name: tt.content}
		h := newHome(t, files)
		if _, err := h.Install(h.Agents()); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want %s", err, tt.want)
		}
		h.wantTree(files)
	}
}

func TestAFailedWriteIsRolledBack(t *testing.T) {
	h := newHome(t, tree{claudeSettings: "{}"})
	p, err := h.Install(h.Agents(agent.Claude, agent.Cursor))
	h.must(err)
	h.write(".cursor", "in the way")
	if err := p.Apply(); err == nil || !strings.Contains(err.Error(), "cannot write") {
		t.Errorf("got %v", err)
	}
	h.wantTree(tree{claudeSettings: "{}", ".cursor": "in the way"})
}

func TestLinksAndModesSurvive(t *testing.T) {
	h := newHome(t, tree{"dotfiles/settings.json": "{}"})
	h.link(claudeSettings, "../dotfiles/settings.json")
	h.link(claudeNotes, "../dotfiles/not-yet.md")
	h.must(os.Chmod(h.path(claudeSettings), 0o640))
	before := h.tree()

	h.install()
	after := h.tree()
	if after[claudeSettings] != before[claudeSettings] || after[claudeNotes] != before[claudeNotes] ||
		!strings.Contains(after["dotfiles/settings.json"], "guard hook") || !strings.Contains(after["dotfiles/not-yet.md"], beginMarker) {
		t.Errorf("got %v", after)
	}
	for name, want := range map[string]fs.FileMode{claudeSettings: 0o640, claudeSettings + backupSuffix: 0o600} {
		info, err := os.Stat(h.path(name))
		h.must(err)
		if info.Mode() != want {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	h.uninstall()
	h.wantTree(before)
}

func TestAgentsShareOneInstructionFile(t *testing.T) {
	h := newHome(t, tree{"AGENTS.md": "Mine\n"})
	h.link(claudeNotes, "../AGENTS.md")
	h.link(".codex/AGENTS.md", h.path("AGENTS.md"))
	before := h.tree()

	h.install()
	h.uninstall(agent.Claude)
	if got := h.tree()["AGENTS.md"]; got != "Mine\n\n"+block("\n")+"\n" {
		t.Errorf("Codex is left with %q", got)
	}
	h.uninstall()
	h.wantTree(before)
}

func TestStablePath(t *testing.T) {
	h := newHome(t, tree{"store/1.0/gh-safe": "", "other/gh-safe": ""})
	h.link("extensions/gh-safe", "../store/1.0")
	executable, extension, other := h.path("store/1.0/gh-safe"), h.path("extensions/gh-safe/gh-safe"), h.path("other/gh-safe")
	h.must(os.Chmod(executable, 0o755))
	h.must(os.Chmod(other, 0o755))
	if got := stablePath(executable, "no-such-program", other, extension); got != extension {
		t.Errorf("got %s, want the link", got)
	}
	if got := stablePath(executable, other); got != executable {
		t.Errorf("got %s, which is another program", got)
	}
}

func TestPlugin(t *testing.T) {
	const manifest = "p/.claude-plugin/plugin.json"
	h := newHome(t, nil)
	h.apply(Plugin(h.path("p"), "dev"))
	want := h.tree()
	want[manifest] = strings.Replace(want[manifest], `"0.0.0-dev"`, `"1.2.0"`, 1)
	h.apply(Plugin(h.path("p"), "v1.2.0"))
	h.wantTree(want)

	h.write(manifest, `{"name": "mine"}`)
	if _, err := Plugin(h.path("p"), "dev"); err == nil || !strings.Contains(err.Error(), "another plugin") {
		t.Errorf("got %v", err)
	}
}

func TestOpenCodesPlugin(t *testing.T) {
	const plugin = ".config/opencode/plugins/gh-safe.js"
	theirs := tree{plugin: "export const Mine = async () => ({})\n"}
	h := newHome(t, theirs)
	if _, err := h.Install(h.Agents()); err == nil || !strings.Contains(err.Error(), "not the plugin that gh safe writes") {
		t.Errorf("over somebody else's plugin: %v", err)
	}
	h.uninstall()
	h.wantTree(theirs)

	// An editor or a dotfiles repository may have saved it in another way.
	h = newHome(t, nil)
	h.install(agent.OpenCode)
	installed, a := h.tree(), agent.Named(agent.OpenCode)[0]
	for saved, edited := range map[string]bool{
		bomUTF8 + strings.ReplaceAll(installed[plugin], "\n", "\r\n") + "\r\n": false,
		strings.Replace(installed[plugin], "throw", "void", 1):                 true,
	} {
		h.write(plugin, saved)
		if hooks, err := h.registered(a); err != nil || len(hooks) != 1 || hooks[0].edited != edited {
			t.Errorf("found %v, %v in:\n%s", hooks, err, saved)
		}
		h.install()
		h.wantTree(installed)
	}
}

func TestOpenCodeKeepsReadingClaudeCodesInstructions(t *testing.T) {
	before := tree{claudeNotes: "# Mine\n"}
	h := newHome(t, before)
	h.install(agent.Claude, agent.OpenCode)
	h.uninstall(agent.Claude)
	if files := h.tree(); files[".config/opencode/AGENTS.md"] != "" || strings.Count(files[claudeNotes], beginMarker) != 1 {
		t.Errorf("got %v", files)
	}
	h.uninstall(agent.OpenCode)
	h.wantTree(before)
}

func TestInstallSavesSettingsAsTheAgentCanReadThem(t *testing.T) {
	for name, keepsMark := range map[agent.Name]bool{agent.Claude: true, agent.Codex: false, agent.Copilot: false, agent.Gemini: false} {
		h := newHome(t, nil)
		h.install(name)
		path, _ := filepath.Rel(h.Machine.Home, agent.Named(name)[0].Files(h.Machine).Settings)
		path = filepath.ToSlash(path)
		plain := h.tree()[path]
		for _, bom := range []string{bomUTF8, bomUTF16LE} {
			marked, _ := content{true, bom, plain}.encode()
			h.write(path, marked)
			want, wantOutcome := plain, Updated
			if keepsMark {
				want, wantOutcome = marked, Unchanged
			}
			if outcome, got := h.install(name).Steps[0].Outcome, h.tree()[path]; outcome != wantOutcome || got != want {
				t.Errorf("%s with %q: %s to %q", name, bom, outcome, got)
			}
		}
	}
}
