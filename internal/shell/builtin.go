package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"gh-safe/internal/argv"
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
	case "trap":
		if line := argv.Syntax("").ParseLeading(args); len(line.Operands) > 1 {
			r.subshell(func() { r.eval(line.Operands[0]) })
			r.status = likely
		}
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
		r.unset(argv.Syntax("").ParseLeading(args))
	case "set":
		r.setOptions(args)
	case "shift":
		r.shift(args)
	case "getopts":
		r.status = undecided
		for _, name := range append([]string{"OPTARG", "OPTIND"}, args[min(1, len(args)):min(2, len(args))]...) {
			r.setString(name, Unknown)
		}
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

// dirStack is the variable that holds what pushd has saved.
const dirStack = "pushd "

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
	if name == "pushd" && len(stack) < deepestCall {
		stack = append(stack, r.dir())
	}
	if len(to) > 16*shortValue {
		to = Unknown
	}
	r.spent += len(to)
	r.set(dirStack, variable{Variable: array(stack)})
	r.setString("OLDPWD", r.dir())
	r.setString("PWD", to)
}

func (r *runner) echo(args []string) {
	end, escapes := "\n", false
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(args[0], "e")
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if escapes {
		text = r.format("%b", []string{text})
	}
	r.fds.get(1).write(text + end)
}

func (r *runner) printf(args []string) {
	line := argv.Syntax("v=").ParseLeading(args)
	text := r.format(line.Operand(0), line.After(1))
	if line.Has("v") {
		r.assign(line.Value("v"), text)
	} else {
		r.fds.get(1).write(text)
	}
}

// format repeats the format until the arguments are used, as printf does.
func (r *runner) format(format string, args []string) string {
	var b strings.Builder
	for !r.exhausted() {
		text, used, err := expand.Format(&r.config, format, append([]string{}, args[:min(len(args), mostFields)]...))
		r.spent += len(text) + len(args) + stepCost
		if err != nil {
			break
		}
		b.WriteString(text)
		if args = args[used:]; used == 0 || len(args) == 0 {
			return b.String()
		}
	}
	return Unknown
}

// input takes what is left to read on a descriptor.
func (r *runner) input(fd string) (*stream, string) {
	n, _ := strconv.Atoi(fd)
	s := r.fds.get(n)
	s.passTo(nil)
	if len(s.pieces) == 1 && !r.exhausted() {
		return s, s.pieces[0]()
	}
	return s, r.join(s.pieces)
}

func (r *runner) read(args []string) {
	line := argv.Syntax("a= d= i= n= N= p= t= u=").Parse(args)
	s, text := r.input(line.Value("u"))
	delimiter := "\n"
	if line.Has("d") {
		delimiter = (line.Value("d") + "\x00")[:1]
	}
	record, rest, complete := strings.Cut(text, delimiter)
	r.status = statusOf(complete)
	if !Known(record) {
		r.status = undecided
	}
	// An unknown end may hold any number of lines, so it is never used up.
	if text != "" && (record != Unknown || rest != "") {
		s.pieces = []piece{constant(rest)}
		r.linesRead++
	}
	r.spent += len(record)

	if line.Has("a") {
		r.store(line.Value("a"), array(expand.ReadFields(&r.config, record, -1, line.Has("r"))))
		return
	}
	names := line.Operands
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	values := expand.ReadFields(&r.config, record, len(names), line.Has("r"))
	for i, name := range names {
		switch {
		case i < len(values) && values[i] != "":
			r.assign(name, values[i])
		case Known(record):
			r.assign(name, "")
		default:
			r.assign(name, Unknown)
		}
	}
}

func (r *runner) mapfile(args []string) {
	line := argv.Syntax("d= n= O= s= u= C= c=").Parse(args)
	_, text := r.input(line.Value("u"))
	r.spent += len(text)
	r.store(append(line.Operands, "MAPFILE")[0], array(items(text, "\n")))
}

// items splits text at any of the separators.
func items(text, separators string) []string {
	var list []string
	for item := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		if len(list) == mostFields {
			return append(list, Unknown)
		}
		list = append(list, item)
	}
	return list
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

func (r *runner) unset(line argv.Line) {
	for _, name := range line.Operands {
		if line.Has("f") {
			name = functionKey(name)
		}
		r.set(name, variable{level: r.level})
	}
}

func (r *runner) setOptions(args []string) {
	line := argv.Syntax("o=").ParseLeading(args)
	switch {
	case line.Has("a") || slices.Contains(line.Values("o"), "allexport"):
		r.set(exportAll, variable{Variable: scalar("on")})
	case line.Operand(0) == "+a":
		r.set(exportAll, variable{})
	}
	if line.Dashes || len(line.Operands) > 0 && !strings.HasPrefix(line.Operands[0], "+") {
		r.setParams(line.Operands)
	}
}

func (r *runner) shift(args []string) {
	params := r.params()
	n, err := strconv.Atoi(append(args, "1")[0])
	switch {
	case err != nil || n < 0 || n >= len(params) && isOpenEnded(params):
		r.setParams([]string{Unknown})
	case n <= len(params):
		r.setParams(params[n:])
	}
}
