package effect

import (
	"path/filepath"
	"slices"
	"strings"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
)

func (g gitCall) commit(args []string) {
	line := argv.Syntax("no-verify,n all,a dry-run message,m= file,F= reuse-message,C= reedit-message,c= author= date= template,t= " +
		"fixup= squash= trailer= cleanup= gpg-sign,S? untracked-files,u?").ParseAbbreviated(args)
	if line.Has("dry-run", "short", "porcelain", "help", "h") {
		return
	}
	g.runHooks(line)
	if line.On("all") {
		g.add(StageAll{"git commit -a"})
	}
}

func (g gitCall) stage(args []string) {
	line := argv.Syntax("all,A,no-ignore-removal update,u dry-run,n patch,p interactive,i edit,e chmod= pathspec-from-file=").ParseAbbreviated(args)
	if line.Has("update", "dry-run", "patch", "interactive", "edit", "pathspec-from-file", "refresh", "renormalize", "help", "h") {
		return
	}
	paths := slices.DeleteFunc(slices.Clone(line.Operands), func(p string) bool {
		return strings.HasPrefix(p, ":!") || strings.HasPrefix(p, ":^") || strings.HasPrefix(p, ":(exclude")
	})
	if len(paths) == 0 && line.On("all") {
		g.add(StageAll{"git add -A"})
	} else if i := slices.IndexFunc(paths, g.isWholeTree); i >= 0 {
		g.add(StageAll{"git add " + paths[i]})
	}
}

func (g gitCall) isWholeTree(pathspec string) bool {
	if slices.Contains([]string{":/", ":/.", ":/*", ":(top)"}, pathspec) {
		return true
	}
	dir, root := shell.Abs(g.dir, strings.TrimSuffix(pathspec, "*")), g.here().root
	// Resolving symbolic links is slow. It is done only for a path that has the root's
	// base name, or that leads to this directory.
	if base := filepath.Base(dir); pathspec == "" || !shell.Known(dir) || base != filepath.Base(root) && !strings.HasPrefix(g.dir, dir) {
		return false
	}
	return realPath(dir) == root
}
