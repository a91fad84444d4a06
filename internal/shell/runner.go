package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Work is counted in bytes handled, and a step counts as stepCost bytes.
const (
	budget   = 16 << 20
	stepCost = 128
	itemCost = 16 // of one more string in a list

	longestValue = 2 << 20
	shortValue   = 256 // still followed when the budget is used
	mostFields   = 1024
	deepestNode  = 5000 // keeps the Go stack small
	deepestCall  = 32   // functions, eval and nested shells
)

// A runner is the state of the shell that is being followed.
type runner struct {
	commandLine string // all that was typed
	observer    Observer
	commands    []*Command
	config      expand.Config

	variables
	fds   descriptors
	files map[string]*stream

	outcome
	locals   []binding // what the current function's locals hide; nil outside a function
	traps    []string  // the scripts that run when this shell ends
	captures []*stream // the output of the substitutions in the words being expanded
	script   string    // the text that the current nodes point into
	sum      *sum      // the arithmetic that is under way
	source   string    // the current simple command

	spent, depth, calls int
	level               int // how many shell processes deep
	linesRead, tempFile int
}

func newRunner(dir string, observer Observer) *runner {
	r := &runner{observer: observer, files: map[string]*stream{}}
	r.vars = map[string]variable{}
	r.config = expand.Config{Env: environment{r}, CmdSubst: r.substitute, ProcSubst: r.substituteProcess}
	r.fds = descriptors{unknownStream(), {}, {}}
	r.set("PWD", variable{Variable: exported(dir)})
	return r
}

func (r *runner) exhausted() bool { return r.spent > budget }

// mayRepeat keeps half of the budget from loops and recursion, for what follows them.
func (r *runner) mayRepeat() bool { return r.spent <= budget/2 }

func (r *runner) dir() string { return r.value("PWD") }

// eval follows script in the current shell.
func (r *runner) eval(script string) {
	r.follow(script, func() {
		r.spent += len(script)
		stmts, _ := parse(script)
		r.stmts(stmts)
	})
}

// follow runs body, whose nodes point into script, unless calls have gone too
// far.
func (r *runner) follow(script string, body func()) {
	r.status = unknowable
	if r.calls >= deepestCall || r.exhausted() || r.calls > 3 && !r.mayRepeat() {
		return
	}
	outer := r.script
	r.script = script
	r.calls++
	body()
	r.calls--
	r.script = outer
}

// parse reads script as Bash, or as zsh if only that can. With an error, it
// returns the complete statements before it.
func parse(script string) ([]*syntax.Stmt, error) {
	script = strings.ToValidUTF8(script, "?")
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(script)) {
		if err != nil {
			if file, err := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(script), ""); err == nil {
				return file.Stmts, nil
			}
			return stmts, err
		}
		stmts = append(stmts, stmt)
	}
	return stmts, nil
}

func (r *runner) stmts(list []*syntax.Stmt) {
	for _, s := range list {
		r.stmt(s)
	}
}

func (r *runner) stmt(s *syntax.Stmt) {
	if s == nil || r.flow != running || r.depth >= deepestNode {
		return
	}
	r.depth++
	r.spent += stepCost
	if s.Background {
		r.subshell(func() { r.redirected(s) })
		r.status = likely
	} else {
		r.redirected(s)
	}
	if s.Negated {
		r.status = r.status.negated()
	}
	r.depth--
}

// redirected runs a statement's command under its redirections. A simple
// command's words are expanded first, so those do not apply to substitutions.
func (r *runner) redirected(s *syntax.Stmt) {
	outer := r.fds
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		first := len(r.captures)
		args := r.arguments(cmd.Args)
		hidden := r.assignAll(cmd.Assigns, len(args) > 0)
		r.redirect(s.Redirs)
		if len(args) == 1 && args[0] == "exec" {
			outer = r.fds
		}
		if from, to := cmd.Pos().Offset(), cmd.End().Offset(); from <= to && to <= uint(len(r.script)) {
			r.source = r.script[from:to]
		}
		r.passOn(r.captures[first:], args)
		r.captures = r.captures[:first]
		r.call(args)
		r.restore(hidden)
	case *syntax.DeclClause:
		r.declare(cmd)
		r.redirect(s.Redirs)
	default:
		r.redirect(s.Redirs)
		r.compound(cmd)
	}
	if len(s.Redirs) > 0 {
		r.fds = outer
	}
}

// passOn says where captured output ends if a command only prints or drops it.
func (r *runner) passOn(captures []*stream, args []string) {
	for _, output := range captures {
		switch {
		case len(args) == 0:
		case args[0] == "echo" || args[0] == "printf" && !slices.Contains(args, "-v"):
			output.into = r.fds.get(1)
		case args[0] == ":" && !strings.Contains(r.source, "="), args[0] == "true":
			output.into = nullStream()
		}
	}
}

func (r *runner) compound(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case *syntax.Block:
		r.stmts(cmd.Stmts)
	case *syntax.Subshell:
		r.subshell(func() { r.stmts(cmd.Stmts) })
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			r.pipeline(links(cmd))
		} else {
			r.list(links(cmd))
		}
	case *syntax.IfClause:
		r.ifClause(cmd)
	case *syntax.CaseClause:
		r.caseClause(cmd)
	case *syntax.ForClause:
		r.forClause(cmd)
	case *syntax.WhileClause:
		r.whileClause(cmd)
	case *syntax.TestClause:
		r.status = r.testExpr(cmd.X)
	case *syntax.ArithmCmd:
		r.arithmetic(cmd.X)
		r.status = undecided
	case *syntax.LetClause:
		for _, expr := range cmd.Exprs {
			r.arithmetic(expr)
		}
		r.status = undecided
	case *syntax.TimeClause:
		r.stmt(cmd.Stmt)
	case *syntax.CoprocClause:
		r.subshell(func() { r.stmt(cmd.Stmt) })
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			r.set(functionKey(cmd.Name.Value), variable{function: &function{body: cmd.Body, script: r.script}})
		}
		r.status = likely
	default:
		r.status = likely
	}
}

// subshell runs body and forgets what it did to the shell.
func (r *runner) subshell(body func()) {
	mark, fds, locals, traps, outer := r.mark(), r.fds, r.locals, r.traps, r.outcome
	r.exits, r.returns, r.traps = none, none, nil
	body()
	outer.status = r.status.or(r.exits).or(r.returns)
	r.runTraps()
	r.rollback(mark)
	r.fds, r.locals, r.traps, r.outcome = fds, locals, traps, outer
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

// A function is a shell function.
type function struct {
	body   *syntax.Stmt
	script string
	active int
}

func functionKey(name string) string { return name + "()" }

// callFunction follows a function into itself once, as a retry would.
func (r *runner) callFunction(f *function, args []string) {
	if f.active > 1 {
		r.status = unknowable
		return
	}
	r.follow(f.script, func() {
		locals, returns := r.locals, r.returns
		r.locals, r.returns = []binding{r.binding("@")}, none
		r.setParams(args)
		f.active++
		r.stmt(f.body)
		f.active--
		if r.returns != none {
			r.flow, r.status = running, r.status.or(r.returns)
		}
		r.restore(r.locals)
		r.locals, r.returns = locals, returns
	})
}

// call runs a simple command.
func (r *runner) call(args []string) {
	if len(args) == 0 {
		r.status = likely
	} else if f := r.vars[functionKey(args[0])].function; f != nil {
		r.callFunction(f, args[1:])
	} else if !r.builtin(args[0], args[1:]) {
		r.execute(args)
	}
}

// execute runs a program.
func (r *runner) execute(args []string) {
	if len(args) == 0 || r.depth >= deepestNode {
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	r.spent += stepCost + len(args)
	r.status = likely

	name := programName(args[0])
	if r.wrapper(name, args[1:]) || r.writtenScript(args) {
		return
	}
	c := &Command{Program: name, Args: args[1:], Dir: r.dir(), Source: r.source, runner: r, stdout: r.fds.get(1), stderr: r.fds.get(2)}
	r.commands = append(r.commands, c)
	r.utility(c)
	r.observer.Run(c)
	if !c.printed {
		c.stdout.write(Unknown + "\n")
	}
}
