package shell

import (
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A runner is the state of the shell that is being followed.
type runner struct {
	observer Observer
	commands []*Command
	lastReal int // where in commands the last real command or pipeline starts
	config   expand.Config

	variables
	fds   descriptors
	files map[string]*stream

	outcome
	locals []binding // what the current function's locals hide; nil outside a function
	script string    // the text that the current nodes point into
	source string    // the current simple command

	spent     int // how much of the budget is used
	depth     int // how many nodes deep
	calls     int // how many functions, evals and nested shells deep
	level     int // how many shell processes deep
	linesRead int // how many lines `read` has taken; it shows whether a loop is reading known lines
	tempFiles int
}

func newRunner(dir string, observer Observer) *runner {
	r := &runner{observer: observer, files: map[string]*stream{}}
	r.vars = map[string]variable{}
	r.config = expand.Config{Env: environment{r}, CmdSubst: r.substitute, ProcSubst: r.substituteProcess}
	r.fds = descriptors{unknownStream(), {}, {}}
	r.set("PWD", variable{Variable: exported(dir)})
	return r
}

func (r *runner) dir() string { return r.value("PWD") }

// eval follows script in the current shell.
func (r *runner) eval(script string) {
	r.follow(script, func() {
		r.spent += len(script)
		var stmts []*syntax.Stmt
		stmts, r.script, _ = parse(script)
		r.stmts(stmts)
	})
}

// follow runs body, whose syntax nodes point into script. It does nothing if calls are
// nested too deep or the budget is spent.
func (r *runner) follow(script string, body func()) {
	r.status = unknowable
	if r.calls >= deepestCall || r.exhausted() || r.calls > shallowCall && !r.mayRepeat() {
		return
	}
	outer := r.script
	r.script = script
	r.calls++
	body()
	r.calls--
	r.script = outer
}

// subshell runs body, then undoes its changes to the shell's variables and descriptors.
func (r *runner) subshell(body func()) {
	mark, fds, locals, outer := r.mark(), r.fds, r.locals, r.outcome
	r.exits, r.returns = none, none
	body()
	outer.status = r.status.or(r.exits).or(r.returns)
	r.rollback(mark)
	r.fds, r.locals, r.outcome = fds, locals, outer
}

// process runs body in a new shell, which sees only exported variables.
func (r *runner) process(args []string, body func()) {
	r.subshell(func() {
		r.level++
		r.locals = nil
		r.setParams(args)
		body()
		r.level--
	})
}
