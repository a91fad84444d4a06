package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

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
	if r.wrapper(name, args[1:]) || r.writtenScript(args) || r.unknownWrapper(name, args[1:]) {
		return
	}
	c := &Command{Program: name, Args: args[1:], Dir: r.dir(), Source: r.source, runner: r, stdout: r.fds.get(1), stderr: r.fds.get(2)}
	if !onlyPadsOut(name) {
		r.lastReal = len(r.commands)
	}
	r.commands = append(r.commands, c)
	r.utility(c)
	r.observer.Run(c)
	if !c.printed {
		c.stdout.write(Unknown + "\n")
	}
}

// onlyPadsOut reports whether a program is one that nobody expects to fail. An || after
// such a program is meant for the command before it.
func onlyPadsOut(name string) bool {
	return slices.Contains([]string{"echo", "printf", "true", "sleep", "date", "cat"}, name)
}

// A function is a shell function.
type function struct {
	body   *syntax.Stmt
	script string
	active int
}

func functionKey(name string) string { return name + "()" }

// callFunction follows a call of a shell function. A function that calls itself, as a
// retry does, is followed one level deep.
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
