package shell

// This file follows nested shells, and the scripts that they run.

import (
	"path/filepath"
	"strings"

	"gh-safe/internal/guard/argv"
)

// shellLine follows words that a program joins and hands to sh.
func (r *runner) shellLine(words ...string) { r.shell([]string{"-c", strings.Join(words, " ")}) }

// shell follows a run of sh or its like.
func (r *runner) shell(args []string) {
	line := argv.Syntax("o= O= rcfile= init-file=").ParseLeading(args)
	script, params, ok := line.Operand(0), line.After(2), true
	switch {
	case line.Has("n", "version", "help"):
		ok = false
	case line.Has("c"): // the first operand is the script, and the second is $0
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
