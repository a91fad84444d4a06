package shell

import (
	"strconv"
	"strings"

	"gh-safe/internal/guard/argv"
)

// builtin runs one of the shell's own commands, and reports whether name is one.
func (r *runner) builtin(name string, args []string) bool {
	last := r.status
	r.status = likely
	switch name {
	case "true", ":":
		r.status = succeeded
	case "false":
		r.status = failed
	case "test":
		r.status = test(args)
	case "[":
		r.status = test(args[:max(len(args)-1, 0)])
	case "exit":
		r.status, r.flow = exitStatus(args, last), exiting
		r.exits = r.exits.or(r.status)
	case "return":
		r.status = exitStatus(args, last)
		r.returns = r.returns.or(r.status)
		if r.calls > 1 { // outside a function, it is an error that the shell survives
			r.flow = returning
		} else if !r.status.fails() {
			r.status = undecided
		}
	case "break":
		r.flow = breaking
	case "continue":
		r.flow = continuing
	case "cd", "pushd", "popd":
		r.changeDir(name, argv.Syntax("").ParseLeading(args).Operands)
	case "pwd":
		r.fds.get(1).write(r.dir() + "\n")
	case "echo":
		r.echo(args)
	case "printf":
		r.printf(args)
	case "read":
		r.read(args)
	case "mapfile", "readarray":
		r.mapfile(args)
	case "eval":
		r.eval(strings.Join(args, " "))
	case "source", ".":
		if script, ok := r.written(argv.Syntax("").ParseLeading(args).Operand(0)); ok {
			r.eval(script)
		}
	case "trap": // its script is judged where it is set
		r.subshell(func() { r.eval(argv.Syntax("").ParseLeading(args).Operand(0)) })
		r.status = likely
	case "command", "builtin", "exec":
		line := argv.Syntax("a=").ParseLeading(args)
		if line.Has("v", "V") {
			r.fds.get(1).write(Unknown + "/" + line.Operand(0) + "\n")
		} else if len(line.Operands) > 0 && r.depth < deepestCall {
			r.depth++
			if !r.builtin(line.Operands[0], line.After(1)) {
				r.execute(line.Operands)
			}
			r.depth--
		}
	case "export": // reached by way of a variable or `command`
		r.exportAssignments(args)
	case "unset":
		line := argv.Syntax("").ParseLeading(args)
		for _, name := range line.Operands {
			if line.Has("f") {
				name = functionKey(name)
			}
			r.unset(name)
		}
	case "set":
		r.setOptions(args)
	case "shift":
		r.shift(args)
	default:
		return false
	}
	return true
}

func exitStatus(args []string, last status) status {
	if len(args) == 0 {
		return last
	}
	code, err := strconv.Atoi(args[0])
	if err != nil {
		return unknowable
	}
	return statusOf(code%256 == 0)
}

func (r *runner) changeDir(name string, args []string) {
	stack, to := r.vars[dirStack].List, Unknown
	switch {
	case name == "popd" && len(stack) > 0:
		stack, to = stack[:len(stack)-1], stack[len(stack)-1]
	case name == "cd" && len(args) == 0:
		to = r.value("HOME")
	case len(args) > 0 && args[0] == "-":
		to = r.value("OLDPWD")
	case len(args) > 0 && name != "popd":
		to = Abs(r.dir(), args[0])
	}
	if name == "pushd" && len(stack) < deepestDirStack {
		stack = append(stack, r.dir())
	}
	if len(to) > longestPath {
		to = Unknown
	}
	r.spent += len(to)
	r.set(dirStack, variable{Variable: array(stack)})
	r.setString("OLDPWD", r.dir())
	r.setString("PWD", to)
}

// exportAssignments exports the leading NAME=VALUE words, and returns the rest.
func (r *runner) exportAssignments(args []string) []string {
	for len(args) > 0 {
		name, value, ok := strings.Cut(args[0], "=")
		if !ok {
			break
		}
		r.assign(name, value)
		r.export(name)
		args = args[1:]
	}
	return args
}

func (r *runner) unset(names ...string) {
	for _, name := range names {
		r.set(name, variable{level: r.level})
	}
}

func (r *runner) setOptions(args []string) {
	line := argv.Syntax("o=").ParseLeading(args)
	if line.Dashes || len(line.Operands) > 0 && !strings.HasPrefix(line.Operands[0], "+") {
		r.setParams(line.Operands)
	}
}

func (r *runner) shift(args []string) {
	params := r.params()
	n, err := strconv.Atoi(firstOr(args, "1"))
	switch {
	case err != nil || n < 0 || n >= len(params) && isOpenEnded(params):
		r.setParams([]string{Unknown})
	case n <= len(params):
		r.setParams(params[n:])
	}
}

// firstOr returns an optional argument, or its default.
func firstOr(args []string, otherwise string) string {
	if len(args) == 0 {
		return otherwise
	}
	return args[0]
}
