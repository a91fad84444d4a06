package patch

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
)

// protectedNames are the files and folders, at any depth, that decide what runs,
// who reviews, and what the next agent is told.
var protectedNames = []string{
	".github", "codeowners", ".gitmodules",

	".githooks", ".git-hooks", "githooks", "git-hooks", ".hooks", ".husky", ".huskyrc", ".lefthook", ".lefthook-local",
	".pre-commit-config.yaml", ".pre-commit-config.yml",

	"agents.md", "agents.override.md", "agent.md", ".agents", ".mcp.json", ".vscode", ".ripgreprc",
	"claude.md", "claude.local.md", ".claude", ".claude.json", ".claude-plugin",
	".codex", ".copilot", "copilot-instructions.md", "gemini.md", ".gemini", ".geminiignore",
	".cursor", ".cursorrules", ".cursorignore", ".windsurf", ".windsurfrules", ".clinerules", ".aider.conf.yml",
	".opencode", "opencode.json", "opencode.jsonc", ".roo", ".kiro", ".junie", ".continue", ".amazonq", "qwen.md", ".qwen",
}

// hookNames give away a hook folder of any name. A job has no core.hooksPath to
// go by, and most folders that are called hooks hold ordinary code.
var hookNames = []string{
	"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit",
	"pre-push", "pre-rebase", "post-checkout", "post-merge", "post-rewrite",
}

// fold returns the path that macOS or Windows would open for name.
func fold(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '\\' {
			return '/'
		}
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name)
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if trimmed := strings.TrimRight(part, ". "); trimmed != "" {
			parts[i] = trimmed
		}
	}
	return strings.Join(parts, "/")
}

func hasProtectedName(file string) bool {
	names := strings.Split(fold(file), "/")
	last := names[len(names)-1]
	return slices.Contains(hookNames, last) || isLefthookConfig(last) ||
		slices.ContainsFunc(names, func(name string) bool { return slices.Contains(protectedNames, name) })
}

func isLefthookConfig(name string) bool {
	stem, format, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	return strings.TrimSuffix(stem, "-local") == "lefthook" && slices.Contains([]string{"yml", "yaml", "toml", "json", "jsonc"}, format)
}

// checkProtected also protects what a protected symlink leads to: where
// CLAUDE.md is a link to docs/ai.md, that is the instruction file.
func checkProtected(edits []edit, existing links, hooksPath string, allowed Globs) error {
	reached := map[string]bool{fold(path.Clean(hooksPath)): true}
	for link := range existing {
		if hasProtectedName(link) {
			visited, _ := existing.follow(link)
			for _, name := range visited {
				reached[fold(name)] = true
			}
		}
	}
	paths := pathsWhere(edits, func(e edit) bool {
		isReached := slices.ContainsFunc(slices.Collect(pathAndParents(fold(e.path))), func(name string) bool { return reached[name] })
		return (isReached || hasProtectedName(e.path)) && !allowed.cover(e.path)
	})
	if len(paths) == 0 {
		return nil
	}
	return exit.Refused.Errorf("the patch changes %s", text.Count(len(paths), "protected path")).List(listPaths(paths)...).
		Hint("a person who has read the patch can allow each, as in: --allow-path %s", text.Quote(quotePath(paths[0])))
}
