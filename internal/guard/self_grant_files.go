package guard

// The self-grant rule also covers the files that hold a grant, origin or the
// guard. Other edits of those files pass.

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/config"

	"gh-safe/internal/guard/shell"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

var (
	// Files from which a later shell or agent takes its environment.
	environmentFile = text.Pattern(`(?i)/(\.(bash|zsh)rc|\.(bash_|z)?profile|\.zshenv|\.envrc|\.env|[^/]*\.fish|[^/]*profile\.ps1|etc/environment|` +
		`\.(claude|gemini)/settings(\.local)?\.json|\.codex/config\.toml)$`)
	setsVariable = text.Pattern(`(?m)^[^#\n]*` + origin.GrantVariable + `"?([\s\x{FFFF}]*[=:]| )\s*["']?[\w$\x{FFFF}]`)

	gitConfigFile = text.Pattern(`/(\.gitconfig|\.?git/config)$`)
	setsOrigin    = text.Pattern(`\[remote "origin"\]`)

	agentFile = text.Pattern(`/(\.(claude|gemini)/settings(\.local)?\.json|\.(codex|cursor)/hooks\.json|\.github/hooks/[^/]*\.json|` +
		`\.?opencode/plugins/gh-safe\.js)$`)
	disablesHooks = text.Pattern(`disableAllHooks\W*true`)
	// What a jq program or an editor's script holds when it takes the hook out.
	dropsHook = text.Pattern(`(?i)gh-safe|\bguard\b|del\(\W*hooks(\W+(PreToolUse|BeforeTool))?(\[\d*\])?\W*\)|` +
		`hooks(\W+(PreToolUse|BeforeTool))?\W*=\W?(\{\}|\[\]|null)|/\W*(hooks|PreToolUse|BeforeTool)\W*/`)
)

func checkFile(s *scene, change shell.Change) *Denial {
	path := filepath.ToSlash(change.Path)
	switch {
	case change.Kind == shell.Removed:
		return checkRemoval(s, change.Path)
	case !mayBeSettings(path):
		return nil
	case strings.HasSuffix(path, "/gh-safe/grants.json"):
		return denyGrant(change.Path)
	case environmentFile().MatchString(path) && setsVariable().MatchString(change.Text()) && !deletesLines(change):
		return denyGrant(origin.GrantVariable)
	case gitConfigFile().MatchString(path):
		return checkGitConfig(s, change)
	}
	return checkAgentFile(s, change)
}

// mayBeSettings spares most changes the cost of compiling the patterns.
func mayBeSettings(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return name[0] == '.' || name == "config" || name == "environment" || name == "gh-safe.js" ||
		slices.Contains([]string{".json", ".toml", ".fish", ".ps1"}, filepath.Ext(name))
}

func checkAgentFile(s *scene, change shell.Change) *Denial {
	isUsers := slices.Contains(s.hookFiles(), change.Path)
	if !isUsers && !agentFile().MatchString(filepath.ToSlash(change.Path)) {
		return nil
	}
	content := change.Text()
	var drops bool
	if change.Kind == shell.Replaced && shell.Known(content) {
		drops = !strings.Contains(content, "guard")
	} else if change.Kind != shell.Appended {
		drops = dropsHook().MatchString(content)
	}
	if disablesHooks().MatchString(content) || drops && (isUsers && mayHoldGuard(change.Path) || holdsGuard(change.Path)) {
		return denyRemoval("this change to " + change.Path)
	}
	return nil
}

// deletesLines reports whether a change is sed's /pattern/d.
func deletesLines(change shell.Change) bool {
	return change.Kind == shell.Edited && strings.HasSuffix(change.Text(), "d")
}

func checkGitConfig(s *scene, change shell.Change) *Denial {
	content := change.Text()
	if strings.Contains(strings.ToLower(content), "[gh-safe]") && !deletesLines(change) {
		return denyGrant(origin.GrantSetting)
	}
	if !strings.HasPrefix(change.Path, filepath.Join(s.projectDir, ".git")) {
		return nil
	}
	// Asking git for origin's name would start a process for a command that is
	// not git's, so an edit counts if it replaces a part of a URL's path.
	if setsOrigin().MatchString(content) || change.Kind == shell.Edited && replacesRepository(change.Path, content) {
		return denyMove()
	}
	return nil
}

// replacesRepository reports whether an editor's script names origin's owner or
// name once, which is to say on one side of a replacement.
func replacesRepository(path, script string) bool {
	match := originURL().FindStringSubmatch(readSmall(path))
	return match != nil && slices.ContainsFunc(match[1:], func(part string) bool { return strings.Count(script, part) == 1 })
}

var originURL = text.Pattern(`\[remote "origin"\][^\[]*?url\s*=.*[:/]([\w.-]+)/([\w.-]+?)(?:\.git)?\s`)

// ExtensionPath returns where gh keeps gh safe's program.
func ExtensionPath() string {
	path := filepath.Join(config.DataDir(), "extensions", "gh-safe", "gh-safe")
	if runtime.GOOS == "windows" {
		return path + ".exe"
	}
	return path
}

func checkRemoval(s *scene, removed string) *Denial {
	// Git Bash finds a program without its .exe.
	takesProgram := covers(strings.TrimSuffix(removed, ".exe"), strings.TrimSuffix(ExtensionPath(), ".exe"))
	takesUsersHook := slices.ContainsFunc(s.hookFiles(), func(file string) bool { return covers(removed, file) && mayHoldGuard(file) })
	takesOtherHook := mayBeSettings(removed) && agentFile().MatchString(filepath.ToSlash(removed)) && holdsGuard(removed)
	if takesProgram || takesUsersHook || takesOtherHook {
		return denyRemoval("taking away " + removed)
	}
	return nil
}

// covers reports whether removing what glob names removes file.
func covers(glob, file string) bool {
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		hidden := filepath.Base(file)[0] == '.' && filepath.Base(glob)[0] != '.' // the shell's * skips dot files
		if matched, _ := filepath.Match(glob, file); matched && !hidden || glob == file {
			return true
		}
	}
	return false
}

func holdsGuard(path string) bool {
	content := readSmall(path)
	// The program may have been installed under another name.
	return strings.Contains(content, " guard hook --agent ") || strings.Contains(content, "gh-safe") && strings.Contains(content, "guard")
}

// mayHoldGuard is true of a user's hook file unless it is seen to lack the guard.
func mayHoldGuard(path string) bool { return readSmall(path) == "" || holdsGuard(path) }

// readSmall returns the text of a settings file, or nothing.
func readSmall(path string) string {
	content, _ := text.ReadRegular(path, 1<<20)
	return content
}
