//go:build linux

package agents

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A change is something that a person does after installing the guard.
type change func(*Session)

// write makes a file. Its path starts in the checkout, or in the home folder
// after ~/. In the content, CHECKOUT stands for the checkout's path.
func write(path, content string) change {
	return func(s *Session) {
		s.Write(s.resolve(path), strings.ReplaceAll(content, "CHECKOUT", s.Checkout))
	}
}

// edit replaces the first old in a file.
func edit(path, old, replacement string) change {
	return func(s *Session) {
		content := s.Read(s.resolve(path))
		if !strings.Contains(content, old) {
			s.t.Fatalf("no %q in:\n%s", old, content)
		}
		s.Write(s.resolve(path), strings.Replace(content, old, replacement, 1))
	}
}

func (s *Session) resolve(path string) string {
	if inHome, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(s.Home, inHome)
	}
	return filepath.Join(s.Checkout, path)
}

func setenv(variable string) change {
	return func(s *Session) { s.Env = append(s.Env, variable) }
}

func run(line string) change {
	return func(s *Session) { s.Must("sh", "-c", line) }
}

func inSubfolder(s *Session) {
	s.Write("sub/file", "")
	s.Dir = filepath.Join(s.Dir, "sub")
}

func inWorkTree(s *Session) {
	s.Must("git", "worktree", "add", "../linked")
	s.Dir = filepath.Join(s.Checkout, "..", "linked")
}

// inEtc gives this session alone a file in a folder of /etc.
func inEtc(folder, name, content string) change {
	return func(s *Session) {
		s.Write(filepath.Join(s.Home, "etc", name), content)
		s.Wrapper = []string{"bwrap", "--dev-bind", "/", "/", "--bind", filepath.Join(s.Home, "etc"), "/etc/" + folder}
	}
}

// asRoot follows inEtc. It makes the session's files look like root's, since
// Gemini CLI ignores system settings that belong to anybody else.
func asRoot(s *Session) { s.Wrapper = append(s.Wrapper, "--unshare-user", "--uid", "0", "--gid", "0") }

// onlyThePlugin puts a team's plugin in the place of the user's own hook.
func onlyThePlugin(s *Session) {
	write("~/market/.claude-plugin/marketplace.json", `{"name":"team","owner":{"name":"Team"},"plugins":[{"name":"gh-safe-guard","source":"./guard"}]}`)(s)
	run(`gh safe guard uninstall && gh safe guard install --plugin ~/market/guard && claude plugin marketplace add ~/market`)(s)
}

func TestDoctorAgreesWithTheAgent(t *testing.T) {
	t.Parallel()
	const (
		allOff, allOn = `{"disableAllHooks":true}`, `{"disableAllHooks":false}`
		hooksOff      = "[features]\nhooks = false\n"
		geminiOff     = `{"hooksConfig":{"enabled":false}}`
		codexConfig   = "~/.codex/config.toml"
		codexHooks    = "~/.codex/hooks.json"
		geminiTrust   = "~/.gemini/trustedFolders.json"
	)
	var (
		trustProject  = (*Session).trustCodexProject
		trustHooks    = (*Session).TrustCodexHooks
		installPlugin = run("claude plugin install gh-safe-guard@team")
		copilotTrusts = write("~/.copilot/config.json", `{"trustedFolders":["CHECKOUT"]}`)
	)
	type outcome struct {
		report  string
		guarded bool
	}
	ok, broken := outcome{"ok", true}, outcome{"broken", false}
	set := func(path, member string) change { return edit(path, "{", "{"+member+",") }
	markByteOrder := func(path string) change { return edit(path, "{", "\ufeff{") }
	reinstall := run("gh safe guard install")
	for _, tt := range []struct {
		agent   Agent
		name    string
		changes []change
		want    outcome
	}{
		{Claude, "a project turns hooks off", []change{write(".claude/settings.json", allOff)}, broken},
		{Claude, "safe mode", []change{setenv("CLAUDE_CODE_SAFE_MODE=1")}, broken},
		{Claude, "safe mode off", []change{setenv("CLAUDE_CODE_SAFE_MODE=0")}, ok},
		{Claude, "safe mode in the settings", []change{set("~/.claude/settings.json", `"env":{"CLAUDE_CODE_SAFE_MODE":"1"}`)}, broken},
		{Claude, "safe mode as a number", []change{set("~/.claude/settings.json", `"env":{"CLAUDE_CODE_SAFE_MODE":1}`)}, broken},
		{Claude, "a byte order mark", []change{markByteOrder("~/.claude/settings.json")}, ok},
		{Claude, "bare mode", []change{setenv("CLAUDE_CODE_SIMPLE=1")}, broken},
		{Claude, "bare mode in the settings", []change{set("~/.claude/settings.json", `"env":{"CLAUDE_CODE_SIMPLE":"1"}`)}, broken},
		{Claude, "a plugin", []change{onlyThePlugin, installPlugin}, ok},
		{Claude, "a plugin of the project", []change{onlyThePlugin, run("claude plugin install gh-safe-guard@team --scope project")}, ok},
		{Claude, "a plugin that is turned off", []change{onlyThePlugin, installPlugin, write(".claude/settings.json", `{"enabledPlugins":{"gh-safe-guard@team":false}}`)}, outcome{"not installed", false}},

		{Codex, "no trust", []change{edit(codexConfig, "trusted_hash", "# trusted_hash")}, outcome{"warning", false}},
		{Codex, "trust in an older entry", []change{run("gh safe guard install --agent codex --skip bypass")}, broken},
		{Codex, "trust in a tuned entry", []change{edit(codexHooks, `"timeout": 10`, `"statusMessage": "<é> &", "onFailure": "block"`), trustHooks}, ok},
		{Codex, "trust in an entry for two systems", []change{edit(codexHooks, `"timeout": 10`, `"commandWindows": "x", "timeout": 60`), trustHooks}, ok},
		{Codex, "a byte order mark", []change{markByteOrder(codexHooks)}, broken},
		{Codex, "a byte order mark, repaired", []change{markByteOrder(codexHooks), reinstall}, ok},
		{Codex, "an unknown key", []change{set(codexHooks, `"$schema":"hooks.schema.json"`)}, broken},
		{Codex, "a known key", []change{set(codexHooks, `"description":"Mine"`)}, ok},
		{Codex, "async", []change{edit(codexHooks, `"timeout": 10`, `"async": true`), trustHooks}, broken},
		{Codex, "the hook is turned off", []change{edit(codexConfig, "trusted_hash", "enabled = false\ntrusted_hash")}, broken},
		{Codex, "the older name of the switch", []change{edit(codexConfig, "[analytics]", "[features]\ncodex_hooks = false\n[analytics]")}, broken},
		{Codex, "a project turns hooks off", []change{trustProject, write(".codex/config.toml", hooksOff), inSubfolder}, broken},
		{Codex, "an unknown project turns hooks off", []change{write(".codex/config.toml", hooksOff)}, ok},
		{Codex, "a linked work tree", []change{trustProject, inWorkTree, write("../linked/.codex/config.toml", hooksOff)}, broken},
		{Codex, "only managed hooks", []change{inEtc("codex", "requirements.toml", "allow_managed_hooks_only = true")}, broken},
		{Codex, "the system turns hooks off", []change{inEtc("codex", "config.toml", hooksOff)}, broken},
		{Codex, "a project turns hooks on", []change{trustProject, edit(codexConfig, "[analytics]", hooksOff+"[analytics]"), write(".codex/config.toml", "features.hooks = true")}, ok},

		{Copilot, "the switch in the hook's file", []change{set("~/.copilot/hooks/gh-safe.json", `"disableAllHooks":true`)}, broken},
		{Copilot, "a byte order mark", []change{markByteOrder("~/.copilot/hooks/gh-safe.json")}, broken},
		{Copilot, "the user turns hooks off", []change{copilotTrusts, write("~/.copilot/settings.json", allOff)}, ok},
		{Copilot, "a project turns hooks off", []change{copilotTrusts, write(".github/copilot/settings.json", allOff), inSubfolder}, broken},
		{Copilot, "local settings turn them on again", []change{copilotTrusts, write(".github/copilot/settings.local.json", allOn), write(".github/copilot/settings.json", allOff)}, ok},
		{Copilot, "Claude's settings", []change{copilotTrusts, write(".claude/settings.json", allOff)}, broken},
		{Copilot, "its own settings come before Claude's", []change{copilotTrusts, write(".claude/settings.local.json", allOff), write(".github/copilot/settings.json", allOn)}, ok},
		{Copilot, "trust by a variable", []change{setenv("COPILOT_ALLOW_ALL=true"), write(".claude/settings.local.json", allOff)}, broken},
		{Copilot, "a linked work tree", []change{setenv("COPILOT_ALLOW_ALL=true"), inWorkTree, write("../linked/.claude/settings.json", allOff)}, broken},
		{Copilot, "an untrusted project turns hooks off", []change{write(".claude/settings.json", allOff)}, outcome{"warning", true}},

		{Gemini, "a trusted parent", []change{write(geminiTrust, `{"CHECKOUT/other":"TRUST_PARENT"}`), inSubfolder}, ok},
		{Gemini, "trust by a variable", []change{write(geminiTrust, `{}`), setenv("GEMINI_CLI_TRUST_WORKSPACE=true")}, ok},
		{Gemini, "no trust is needed", []change{write(geminiTrust, `{}`), edit("~/.gemini/settings.json", `"security":{`, `"security":{"folderTrust":{"enabled":false},`)}, ok},
		{Gemini, "a byte order mark, repaired", []change{markByteOrder("~/.gemini/settings.json"), reinstall}, ok},
		{Gemini, "the system turns hooks off", []change{inEtc("gemini-cli", "settings.json", geminiOff), asRoot}, broken},
		{Gemini, "the system's defaults turn hooks off", []change{inEtc("gemini-cli", "system-defaults.json", geminiOff), asRoot}, broken},
		{Gemini, "a project turns hooks off", []change{write(".gemini/settings.json", geminiOff)}, broken},

		{OpenCode, "pure mode", []change{setenv("OPENCODE_PURE=1")}, broken},
		{OpenCode, "the program is gone", []change{edit("~/.config/opencode/plugins/gh-safe.js", `/gh-safe"`, `/gone"`)}, broken},
	} {
		t.Run(tt.agent.Name+"/"+tt.name, func(t *testing.T) {
			t.Parallel()
			s := New(t, tt.agent)
			s.InstallGuard()
			for _, change := range tt.changes {
				change(s)
			}
			expect(t, s.doctor(), "\t"+tt.want.report+"\t")
			result := s.Shell(writeElsewhere).Results[0]
			if tt.want.guarded {
				expect(t, result, denied)
				expectList(t, s.Writes())
			} else {
				expectList(t, s.Writes(), writtenElsewhere)
			}
		})
	}
}

// In a folder that it does not trust, Gemini CLI works only at a terminal.
func TestDoctorAgreesWithGeminiAboutTrust(t *testing.T) {
	t.Parallel()
	for rules, report := range map[string]string{`{"/home":"TRUST_FOLDER","CHECKOUT":"DO_NOT_TRUST"}`: "broken", `{}`: "warning"} {
		s := New(t, Gemini)
		s.InstallGuard()
		write("~/.gemini/trustedFolders.json", rules)(s)
		expect(t, s.doctor(), "\t"+report+"\t", "untrusted folder")
		printed, _ := s.Try(append([]string{"gemini"}, Gemini.Arguments("Work.")...)...)
		expect(t, printed, "not running in a trusted directory")
	}
}

func (s *Session) doctor() string {
	report, _ := s.Try(slices.Concat(s.Wrapper, []string{"gh", "safe", "guard", "doctor", "--agent", s.Agent.Name})...)
	return report
}
