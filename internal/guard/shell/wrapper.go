package shell

import (
	"slices"
	"strings"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/powershell"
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
