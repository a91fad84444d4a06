package effect

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gh-safe/internal/git"
	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
)

// A gitCall is one run of git, after its global options.
type gitCall struct {
	*Analysis
	run   *shell.Command
	dir   string
	extra git.Config // from -c and the environment
}

// here returns the work tree, for changing its settings. view returns it with this
// command's own settings added, for reading.
func (g gitCall) here() *place { return g.place(g.dir) }
func (g gitCall) view() *place { return g.here().with(g.extra) }

func (a *Analysis) git(c *shell.Command) {
	g := gitCall{Analysis: a, run: c, dir: c.Dir, extra: environmentConfig(c)}
	if dir, _ := c.Getenv("GIT_DIR"); dir != "" {
		g.dir = shell.Abs(g.dir, dir)
	}
	args := c.Args
	for range deepestAlias {
		line := argv.Syntax("C= c= git-dir= work-tree= namespace= config-env= attr-source=").ParseLeading(args)
		g.applyOptions(line)
		name, rest := line.Operand(0), line.After(1)
		onlyInforms := name == "" || line.Has("help", "h", "version", "v") || line.Operand(1) == "--help"
		if onlyInforms || g.builtin(name, rest) {
			return
		}
		checkout := g.view().checkout()
		if checkout == nil {
			return
		}
		expansion := checkout.Config.Get("alias." + strings.ToLower(name))
		if script, isShell := strings.CutPrefix(expansion, "!"); isShell {
			c.Shell(g.here().root, script+` "$@"`, rest)
			return
		}
		if expansion == "" || len(expansion) > longestAlias {
			return
		}
		args = append(shell.Split(expansion), rest...)
	}
}

func (g *gitCall) applyOptions(line argv.Line) {
	for _, flag := range line.Flags[:min(len(line.Flags), mostSettings)] {
		switch key, value, _ := strings.Cut(flag.Value, "="); flag.Name {
		case "C", "git-dir":
			g.dir = shell.Abs(g.dir, flag.Value)
		case "config-env":
			value, _ = g.run.Getenv(value)
			value = cmp.Or(value, shell.Unknown)
			fallthrough
		case "c":
			setting := git.Setting{Key: configKey(key), Value: value}
			g.extra = append(g.extra, setting)
			g.add(SetConfig(setting))
		}
	}
}

// builtin follows one of git's own commands, which no alias can replace, and
// reports whether name is a common one.
func (g gitCall) builtin(name string, args []string) bool {
	switch name {
	case "push":
		g.push(pushFlags.ParseAbbreviated(args))
	case "subtree":
		if line := argv.Syntax("prefix,P= message,m= branch,b=").Parse(args); line.Operand(0) == "push" {
			g.push(argv.Line{Operands: line.After(1)})
		}
	case "commit":
		g.commit(args)
	case "am":
		g.runHooks(argv.Syntax("no-verify,n").ParseAbbreviated(args))
	case "merge", "pull", "rebase", "cherry-pick", "revert":
		line := argv.Syntax("no-verify message,m= file,F= exec,x= strategy,s= strategy-option,X=").ParseAbbreviated(args)
		g.runHooks(line)
		if name == "rebase" && line.Has("exec") {
			g.run.Shell(g.here().root, strings.Join(line.Values("exec"), "\n"), nil)
		}
	case "submodule":
		if i := slices.Index(args, "foreach"); i >= 0 {
			g.run.Shell(shell.Unknown, strings.Join(argv.Syntax("").ParseLeading(args[i+1:]).Operands, " "), nil)
		}
	case "add", "stage":
		g.stage(args)
	case "config":
		g.config(args)
	case "remote":
		g.remote(args)
	case "checkout", "switch":
		g.switchBranch(name, args)
	case "clone":
		g.clone(args)
	case "init":
		g.initialize(args)
	case "worktree":
		g.worktree(args)
	case "branch":
		g.changeBranch(args)
		fallthrough
	case "rev-parse", "symbolic-ref":
		g.query(name + " " + strings.Join(args, " "))
	case "status", "diff", "log", "show", "fetch", "stash", "reset", "restore", "rm", "mv", "tag", "grep", "blame", "apply", "clean",
		"ls-files", "ls-remote", "ls-tree", "cat-file", "rev-list", "merge-base", "describe", "reflog", "shortlog", "bisect",
		"for-each-ref", "show-ref", "check-ignore", "format-patch", "help", "version":
		// The other common commands are listed so that git need not be asked whether they
		// are aliases.
	default:
		return false
	}
	return true
}

// query answers the questions about the work tree that scripts often ask.
func (g gitCall) query(question string) {
	switch question {
	case "rev-parse --show-toplevel":
		root := g.here().root
		g.run.Print(func() string { return root + "\n" })
	case "branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD":
		branch := g.here().branch
		g.run.Print(func() string { return branch() + "\n" })
	}
}

func (g gitCall) switchBranch(command string, args []string) {
	line := argv.Syntax("create,force-create,orphan,b,B,c,C= detach,d track,t? patch,p").Parse(args)
	branch := line.Operand(0)
	switch {
	case line.Has("create"):
		branch = line.Value("create")
	case line.Dashes || line.Has("patch") || len(line.Operands) != 1 || command == "checkout" && exists(shell.Abs(g.dir, branch)):
		return // it restores files
	case branch == "-" || line.Has("detach", "track"):
		branch = shell.Unknown
	}
	g.here().switchTo(branch)
}

// changeBranch follows what decides where a later push goes: the current
// branch's name, and a branch's remote.
func (g gitCall) changeBranch(args []string) {
	line, here := argv.Syntax("move,m,M set-upstream-to,u=").Parse(args), g.here()
	if line.Has("move") && (len(line.Operands) == 1 || len(line.Operands) == 2 && line.Operands[0] == here.branch()) {
		here.switchTo(line.Operands[len(line.Operands)-1])
	}
	if remote, _, ok := strings.Cut(line.Value("set-upstream-to"), "/"); ok {
		key := "branch." + cmp.Or(line.Operand(0), here.branch()) + ".remote"
		here.edit(func(config git.Config) git.Config { return append(config, git.Setting{Key: key, Value: remote}) })
	}
}

// initialize follows `git init`, and records the new repository. The project's own
// directory is not recorded as new, so that a later change to its origin is still
// noticed.
func (g gitCall) initialize(args []string) {
	dir := shell.Abs(g.dir, argv.Syntax("initial-branch,b= template=").Parse(args).Operand(0))
	if !exists(filepath.Join(dir, ".git")) && realPath(dir) != g.root(g.projectDir) {
		g.planRepository(dir)
	}
}

func (g gitCall) worktree(args []string) {
	line := argv.Syntax("b,B= reason=").Parse(args)
	if line.Operand(0) != "add" || len(line.Operands) < 2 {
		return
	}
	shared := g.here().settings
	tree := g.plan(shell.Abs(g.dir, line.Operands[1]))
	tree.settings = shared
	tree.switchTo(cmp.Or(line.Value("b"), line.Operand(2), shell.Unknown))
}

func (g gitCall) clone(args []string) {
	line := argv.Syntax("origin,o= branch,b= config,c= depth= filter= reference= jobs,j= template= shallow-since= upload-pack,u=").Parse(args)
	if len(line.Operands) > 0 {
		g.planRepository(cloneDir(g.dir, line), remoteURL(cmp.Or(line.Value("origin"), "origin"), line.Operands[0]))
	}
}

// cloneDir returns where a command with the operands SOURCE [DIR] clones to.
func cloneDir(dir string, line argv.Line) string {
	name := strings.TrimSuffix(path.Base(line.Operand(0)), ".git")
	if line.Has("bare", "mirror") {
		name += ".git"
	}
	return shell.Abs(dir, cmp.Or(line.Operand(1), name))
}
