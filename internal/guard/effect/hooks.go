package effect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
)

const hooksPath = "core.hookspath"

// runHooks looks at a git command that runs hooks for the ways to skip them.
func (g gitCall) runHooks(line argv.Line) {
	if line.Has("abort", "quit") {
		return
	}
	if line.On("no-verify") {
		g.add(SkipHooks{"--no-verify"})
	}
	if dirs := g.extra.All(hooksPath); len(dirs) > 0 && !g.mayHoldHooks(dirs[len(dirs)-1]) {
		g.add(SkipHooks{"core.hooksPath"})
	}
	// These variables turn off husky, lefthook, pre-commit, overcommit and
	// simple-git-hooks.
	off := []string{"0", "false"}
	for _, name := range []string{"HUSKY", "LEFTHOOK"} {
		if value, _ := g.run.Getenv(name); slices.Contains(off, value) {
			g.add(SkipHooks{name + "=" + value})
		}
	}
	for _, name := range []string{"HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "SKIP", "OVERCOMMIT_DISABLE", "SKIP_SIMPLE_GIT_HOOKS"} {
		if value, _ := g.run.Getenv(name); value != "" && shell.Known(value) && !slices.Contains(off, value) {
			g.add(SkipHooks{name})
		}
	}
}

func isNowhere(dir string) bool { return dir == "" || shell.IsNull(dir) }

func (g gitCall) mayHoldHooks(dir string) bool {
	if isNowhere(dir) {
		return false
	}
	if !shell.Known(dir) || slices.Contains([]string{"hooks", ".hooks", "githooks", ".githooks", "git-hooks", ".husky", "_"}, filepath.Base(dir)) {
		return true
	}
	dir = shell.Abs(g.here().root, dir)
	return slices.ContainsFunc(hookNames, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// hookNames are the hooks that can stop a commit or a push.
var hookNames = []string{"pre-commit", "commit-msg", "pre-merge-commit", "pre-push", "pre-rebase"}

// changeHook notes the removal of the project's hooks.
func (a *Analysis) changeHook(change shell.Change) {
	_, name, ok := strings.Cut(filepath.ToSlash(change.Path), "/.git/hooks")
	if !ok || change.Kind != shell.Removed || name != "" && name != "/*" && !slices.Contains(hookNames, name[1:]) {
		return
	}
	if a.InProject(filepath.Dir(change.Path)) {
		a.add(SkipHooks{"removing or disabling .git/hooks" + name})
	}
}
