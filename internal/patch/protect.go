package patch

import (
	"context"
	"maps"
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
		isReached := slices.ContainsFunc(slices.Collect(upwards(fold(e.path))), func(name string) bool { return reached[name] })
		return (isReached || hasProtectedName(e.path)) && !allowed.cover(e.path)
	})
	if len(paths) == 0 {
		return nil
	}
	return exit.Refused.Errorf("the patch changes %s", text.Count(len(paths), "protected path")).List(listed(paths)...).
		Hint("a person who has read the patch can allow each, as in: --allow-path %s", text.Quote(shown(paths[0])))
}

// links are a tree's symlinks: the target of each, by its path.
type links map[string]string

func (s store) links(ctx context.Context, commit string) (links, error) {
	out, err := s.Output(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	found := links{}
	for line := range strings.SplitSeq(out, "\x00") {
		if rest, ok := strings.CutPrefix(line, modeSymlink+" blob "); ok {
			id, name, _ := strings.Cut(rest, "\t")
			found[name] = id
		}
	}
	targets, err := s.contents(ctx, slices.Collect(maps.Values(found)))
	for name, id := range found {
		found[name] = targets[id]
	}
	return found, err
}

// follow resolves a link as the system would. It returns the links on the way
// and where they end, and false if that leaves the tree or enters .git.
func (l links) follow(link string) (visited []string, inside bool) {
	const mostLinks, longestPath = 64, 4096 // no system goes further
	at, rest := path.Dir(link), path.Base(link)
	for rest != "" && len(visited) < mostLinks {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		if at == "." && step == ".." || strings.EqualFold(step, ".git") || len(at)+len(rest) > longestPath {
			return visited, false
		}
		at = path.Join(at, step)
		if target, isLink := l[at]; isLink {
			if path.IsAbs(target) || strings.Index(target, ":") == 1 {
				return visited, false
			}
			visited = append(visited, at)
			at, rest = path.Dir(at), target+"/"+rest
		}
	}
	return append(visited, at), true
}

// leaving returns the links that lead out of the tree on some system.
func (l links) leaving() map[string]bool {
	folded, leaving := links{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(l)) {
		folded[fold(name)] = fold(l[name])
	}
	for name := range l {
		_, inside := l.follow(name)
		if _, insideFolded := folded.follow(fold(name)); !inside || !insideFolded {
			leaving[name] = true
		}
	}
	return leaving
}

// checkLinks looks at every link, since a new one can turn an old one outwards.
// One that led outside before, and stays as it is, is not the patch's doing.
func checkLinks(edits []edit, existing links, contents map[string]string) error {
	after, excused := maps.Clone(existing), existing.leaving()
	for _, e := range edits {
		delete(after, e.path)
		delete(excused, e.path)
		if e.new.mode == modeSymlink {
			after[e.path] = contents[e.new.id]
		}
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(after.leaving())), func(name string) bool { return excused[name] })
	if len(paths) == 0 {
		return nil
	}
	return exit.Refused.Errorf("the patch makes a symlink lead out of the tree").List(listed(paths)...).Hint(excludeHint)
}
