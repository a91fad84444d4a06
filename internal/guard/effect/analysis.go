package effect

import (
	"context"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
	"gh-safe/internal/nodeid"
	"gh-safe/origin"
)

// An Analysis collects the effects of one call.
type Analysis struct {
	Effects []Effect

	ctx        context.Context
	projectDir string
	places     map[string]*place     // by root
	roots      map[string]string     // of the directories seen so far
	ghAliases  map[string]string     // those that the command line sets
	defaults   map[remoteOf][]string // default branches
	gitRuns    int
	gitWait    time.Duration // how much longer git may take in all
}

// New starts the analysis of a call that is made for the project in dir.
func New(ctx context.Context, projectDir string) *Analysis {
	return &Analysis{
		ctx: ctx, projectDir: projectDir, gitWait: longestGitWait,
		places: map[string]*place{}, roots: map[string]string{}, ghAliases: map[string]string{}, defaults: map[remoteOf][]string{},
	}
}

// Project returns the project's checkout as it is before the call, and false if
// git cannot read it.
func (a *Analysis) Project() (*origin.Checkout, bool) {
	checkout := a.place(a.projectDir).settings.before()
	return checkout, checkout != nil
}

// InProject reports whether dir is in the project's own work tree.
func (a *Analysis) InProject(dir string) bool { return a.root(dir) == a.root(a.projectDir) }

// Script adds the effects of a shell script that starts in dir.
func (a *Analysis) Script(script, dir string) { shell.Walk(script, dir, observer{a}) }

func (a *Analysis) add(e Effect) { a.Effects = append(a.Effects, e) }

// observer passes each command that package shell finds to the code for that program.
type observer struct{ *Analysis }

func (o observer) Run(c *shell.Command) {
	switch c.Program {
	case "gh":
		o.gh(c, c.Args)
	case "gh-safe":
		o.safe(c, c.Args)
	case "git":
		o.git(c)
	case "curl":
		o.curl(c)
	case "setx":
		o.setVariable(c.Args)
	case "printenv":
		printEnvironment(c)
	case "claude":
		o.claude(c.Args)
	}
}

func (o observer) Assign(name, value string) {
	o.add(SetVariable{name, value})
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		o.add(SetConfig{configKey(value), shell.Unknown})
	}
}

// Matters keeps a node id that a variable has in only one branch, such as a typed
// fallback.
func (observer) Matters(value string) bool { return nodeid.Is(value) }

// Watches follows the variables that hold a secret.
func (observer) Watches(name string, assigned bool) bool {
	// A name that ends in _PASS counts only if it is inherited. A script's own TESTS_PASS
	// is a count, but an inherited DB_PASS is a password.
	return isSecretVariable(name) || !assigned && strings.HasSuffix(name, "_PASS")
}

func (o observer) Change(change shell.Change) {
	o.add(ChangeFile{change})
	o.changeHook(change)
}

// setVariable follows a program that is given NAME VALUE for later shells.
func (a *Analysis) setVariable(args []string) {
	if len(args) > 1 {
		a.add(SetVariable{strings.ToUpper(args[0]), args[1]})
	}
}

// claude follows the removal of the guard's plugin.
func (a *Analysis) claude(args []string) {
	line := argv.Syntax("scope,s=").Parse(args)
	if strings.HasPrefix(line.Operand(0), "plugin") && slices.Contains([]string{"uninstall", "remove", "disable"}, line.Operand(1)) &&
		strings.HasPrefix(line.Operand(2), "gh-safe") {
		a.add(Uninstall{"claude plugin " + line.Operand(1)})
	}
}
