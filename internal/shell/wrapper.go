package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/argv"
	"gh-safe/internal/powershell"
)

// wrapper follows a program that runs another, and reports whether name is one.
func (r *runner) wrapper(name string, args []string) bool {
	after := func(flags argv.Syntax, operands int) { r.execute(flags.ParseLeading(args).After(operands)) }
	switch name {
	case "nohup", "setsid", "unbuffer", "chronic", "winpty", "noglob", "nocorrect", "busybox":
		after("", 0)
	case "command": // a program on some systems, where other wrappers can start it
		r.builtin(name, args)
	case "time":
		after("format,f= output,o=", 0)
	case "nice", "ionice":
		after("adjustment,n= class,c=", 0)
	case "stdbuf":
		after("input,i= output,o= error,e=", 0)
	case "caffeinate":
		after("t= w=", 0)
	case "timeout", "gtimeout":
		after("signal,s= kill-after,k=", 1)
	case "flock":
		command := argv.Syntax("timeout,wait,w= conflict-exit-code,E=").ParseLeading(args).After(1)
		if len(command) > 0 && (command[0] == "-c" || command[0] == "--command") {
			r.shell(append([]string{"-c"}, command[1:]...))
		} else {
			r.execute(command)
		}
	case "op", "doppler", "mise", "dotenv": // they add to the environment of what follows --
		dashes := slices.Index(args, "--")
		if dashes < 0 {
			return false
		}
		r.execute(args[dashes+1:])
	case "uv", "poetry", "pipenv", "pdm", "bundle", "pnpm", "direnv":
		if len(args) == 0 || args[0] != "run" && args[0] != "exec" {
			return false
		}
		skip := 0
		if name == "direnv" {
			skip = 1 // its directory
		}
		r.execute(argv.Syntax("with= python,p= project= group= extra=").ParseLeading(args[1:]).After(skip))
	case "env":
		r.env(argv.Syntax("ignore-environment,i unset,u= chdir,C= split-string,S=").ParseLeading(args))
	case "sudo", "doas":
		r.env(argv.Syntax("chdir,D= user,u= group,g= host,h= prompt,p= C= R= T= U=").ParseLeading(args))
	case "su", "runuser", "script":
		line := argv.Syntax("command,c=").Parse(args)
		if !line.Has("command") {
			return false
		}
		r.shellLine(line.Value("command"))
	case "watch":
		r.shellLine(argv.Syntax("interval,n=").ParseLeading(args).Operands...)
	case "xargs":
		r.xargs(args)
	case "parallel":
		r.parallel(args)
	case "find":
		return r.find(args)
	case "sh", "bash", "zsh", "dash", "ksh", "ash":
		r.shell(args)
	case "pwsh", "powershell":
		if i := slices.IndexFunc(args, func(arg string) bool {
			return strings.EqualFold(arg, "-command") || strings.EqualFold(arg, "-c")
		}); i >= 0 {
			r.shellLine(powershell.ToShell(strings.Join(args[i+1:], " ")))
		}
	case "cmd":
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(strings.TrimLeft(arg, "/"), "c") }); i >= 0 {
			r.shellLine(args[i+1:]...)
		}
	default:
		return false
	}
	return true
}

func (r *runner) env(line argv.Line) {
	r.subshell(func() {
		if line.Operand(0) == "-" {
			line.Operands = line.After(1)
			r.clearEnvironment()
		} else if line.Has("ignore-environment") {
			r.clearEnvironment()
		}
		r.unset(line.Values("unset")...)
		if line.Has("chdir") {
			r.changeDir("cd", []string{line.Value("chdir")})
		}
		command := line.Operands
		if line.Has("split-string") {
			command = append(Split(line.Value("split-string")), command...)
			r.spent += len(line.Value("split-string")) + len(command)*stepCost
		}
		if command = r.exportAssignments(command); len(command) == 0 || r.exhausted() && line.Has("split-string") {
			r.fds.get(1).write(Unknown)
			return
		}
		r.execute(command)
	})
}

// clearEnvironment unsets what the command line has exported.
func (r *runner) clearEnvironment() {
	if r.exhausted() {
		return
	}
	r.spent += len(r.vars) * itemCost
	for name, v := range r.vars {
		if v.Exported && name != "PWD" {
			r.unset(name)
		}
	}
}

// shellLine follows words that a program joins and hands to sh.
func (r *runner) shellLine(words ...string) { r.shell([]string{"-c", strings.Join(words, " ")}) }

// shellOptions parses a shell's arguments, but for the options that + turns off.
func shellOptions(args []string) argv.Line {
	var flags []argv.Flag
	for {
		line := argv.Syntax("o= O= rcfile= init-file=").ParseLeading(args)
		flags = append(flags, line.Flags...)
		switch next := line.Operand(0); {
		case next == "+o" || next == "+O":
			args = line.After(2)
		case strings.HasPrefix(next, "+"):
			args = line.After(1)
		default:
			line.Flags = flags
			return line
		}
	}
}

// shell follows a run of sh or its like.
func (r *runner) shell(args []string) {
	line := shellOptions(args)
	script, params, ok := line.Operand(0), line.After(2), true
	switch {
	case line.Has("n", "version", "help"):
		ok = false
	case line.Has("c"):
	case line.Has("s") || len(line.Operands) == 0:
		script, ok = r.written("-")
		params = line.Operands
		r.fds.get(0).passTo(r.fds.get(1))
	default:
		script, ok = r.written(line.Operands[0])
		params = line.After(1)
	}
	if !ok {
		r.fds.get(1).write(Unknown)
		return
	}
	r.process(params, func() {
		if line.Has("c") && len(line.Operands) > 1 {
			r.setString("0", line.Operands[1])
		}
		r.eval(script)
	})
}

// written returns a script that this command line wrote or feeds in.
func (r *runner) written(name string) (string, bool) {
	if _, ok := r.files[Abs(r.dir(), name)]; !ok && name != "-" && name != "/dev/stdin" {
		return "", false
	}
	return r.join(r.content(name)), true
}

// writtenScript follows a shell script that is run by its path.
func (r *runner) writtenScript(args []string) bool {
	if !strings.Contains(filepath.ToSlash(args[0]), "/") {
		return false
	}
	script, ok := r.written(args[0])
	firstLine, _, _ := strings.Cut(script, "\n")
	if !ok || script == Unknown || strings.HasPrefix(script, "#!") && !strings.Contains(firstLine, "sh") {
		return false
	}
	r.process(args[1:], func() { r.eval(script) })
	return true
}

func (r *runner) xargs(args []string) {
	line := argv.Syntax("I,J= replace,i? max-args,n= max-lines,L= l? max-procs,P= delimiter,d= null,0 arg-file,a= E= max-chars,s=").ParseLeading(args)
	placeholder := line.Value("I", "replace")
	if placeholder == "" && line.Has("replace") {
		placeholder = "{}"
	}
	separators := " \t\n"
	switch {
	case line.Has("null"):
		separators = "\x00"
	case line.Has("delimiter"):
		separators = r.format("%b", []string{line.Value("delimiter")}) + "\n"
	case placeholder != "" || line.Has("max-lines", "l"):
		separators = "\n"
	}
	inputs := items(r.join(r.content(cmp.Or(line.Value("arg-file"), "-"))), separators)
	r.fds.get(0).passTo(r.fds.get(1))
	if len(line.Operands) == 0 {
		r.echo(inputs)
		return
	}
	if len(inputs) == 0 && placeholder == "" && !line.Has("no-run-if-empty", "r") {
		r.runWith(line.Operands, "", nil)
	}
	perRun, _ := strconv.Atoi(line.Value("max-args"))
	if placeholder != "" || line.Has("max-lines", "l") {
		perRun = 1
	} else if perRun < 1 {
		perRun = mostFields + 1
	}
	for batch := range slices.Chunk(inputs, perRun) {
		if line.Has("max-lines", "l") && placeholder == "" {
			batch = items(batch[0], " \t")
		}
		if !r.runWith(line.Operands, placeholder, batch) {
			break
		}
	}
}

// runWith runs command with inputs in place of the placeholder, or else after
// it. It reports whether there is budget for another run.
func (r *runner) runWith(command []string, placeholder string, inputs []string) bool {
	if r.exhausted() && len(command) > shortValue {
		return false
	}
	command = slices.Clone(command)
	if placeholder == "" {
		command = append(command, inputs...)
	}
	for i, arg := range command {
		if placeholder != "" && strings.Count(arg, placeholder)*len(inputs[0]) <= longestValue && !r.exhausted() {
			command[i] = strings.ReplaceAll(arg, placeholder, inputs[0])
		}
		r.spent += len(command[i]) + 16
	}
	r.subshell(func() {
		r.fds[0] = &stream{}
		r.execute(command)
	})
	return !r.exhausted()
}

func (r *runner) parallel(args []string) {
	command := argv.Syntax("jobs,j,P= delay= halt= retries=").ParseLeading(args).Operands
	var inputs []string
	if i := slices.Index(command, ":::"); i >= 0 {
		command, inputs = command[:i], command[i+1:]
	} else {
		inputs = items(r.join(r.content("-")), "\n")
		r.fds.get(0).passTo(r.fds.get(1))
	}
	script := strings.Join(command, " ")
	if !strings.Contains(script, "{}") {
		script += " {}"
	}
	for _, input := range inputs {
		if !r.runWith([]string{"sh", "-c", script}, "{}", []string{input}) {
			break
		}
	}
}

// find follows each -exec, and reports whether there is one.
func (r *runner) find(args []string) (executes bool) {
	for {
		start := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" })
		if start < 0 {
			return executes
		}
		action, command := args[start], args[start+1:]
		if end := slices.IndexFunc(command, func(arg string) bool { return arg == ";" || arg == "+" }); end >= 0 {
			command = command[:end]
		}
		r.subshell(func() {
			if action == "-execdir" {
				r.setString("PWD", Unknown)
			}
			r.runWith(command, "{}", []string{Unknown})
		})
		r.fds.get(1).write(Unknown)
		r.status, executes, args = likely, true, args[start+1+len(command):]
	}
}
