package shell

import (
	"slices"
	"strings"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/powershell"
)

// wrapper follows a program that runs another, and reports whether name is one.
// A wrapper needs a place here only if it changes what the command sees, or
// often runs other wrappers and scripts. [runner.unknownWrapper] follows the others.
func (r *runner) wrapper(name string, args []string) bool {
	after := func(flags argv.Syntax, operands int) { r.execute(flags.ParseLeading(args).After(operands)) }
	switch name {
	case "nohup":
		after("", 0)
	case "timeout", "gtimeout":
		after("signal,s= kill-after,k=", 1)
	case "env":
		r.env(argv.Syntax("unset,u= chdir,C=").ParseLeading(args))
	case "sudo", "doas":
		r.env(argv.Syntax("chdir,D= user,u= group,g= host,h= prompt,p= C= R= T= U=").ParseLeading(args))
	case "xargs":
		r.xargs(args)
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
		r.unset(line.Values("unset")...)
		if line.Has("chdir") {
			r.changeDir("cd", []string{line.Value("chdir")})
		}
		if command := r.exportAssignments(line.Operands); len(command) > 0 {
			r.execute(command)
		} else {
			r.execute([]string{"printenv"})
		}
	})
}
