package shell

import (
	"path/filepath"
	"strings"

	"gh-safe/internal/guard/argv"
)

// utility follows what the common programs do with text and with files.
func (r *runner) utility(c *Command) {
	operands := func(flags argv.Syntax) []string { return flags.Parse(c.Args).Operands }
	passesTo := c.stdout
	switch c.Program {
	case "cat", "sort", "uniq":
		files := operands("key,k= field-separator,t= output,o=")
		if len(files) == 0 {
			files = []string{"-"}
		}
		for _, name := range files {
			r.copyTo(c.stdout, name)
		}
		c.printed = true
	case "tee", "sponge":
		line, kind := argv.Syntax("append,a").Parse(c.Args), Replaced
		if line.Has("append") {
			kind = Appended
		}
		for _, name := range line.Operands {
			file := r.create(name, kind)
			r.copyTo(file, "-")
			if !file.null {
				passesTo = file
			}
		}
		r.copyTo(c.stdout, "-")
		c.printed = true
	case "grep", "egrep", "rg":
		r.status = undecided
		if argv.Syntax("quiet,silent,q regexp,e= file,f= m= A= B= C=").Parse(c.Args).Has("quiet") {
			passesTo = nullStream()
		}
	case "jq":
		c.Print(constant(jqOutline(c.Args)))
	case "dirname":
		if len(c.Args) == 1 && Known(c.Args[0]) {
			c.Print(constant(filepath.Dir(filepath.Clean(c.Args[0])) + "\n"))
		}
	case "mktemp":
		c.Print(constant(r.newPath() + "\n"))
	case "which":
		c.Print(constant(Unknown + "/" + strings.Join(c.Args, " ") + "\n"))
	case "realpath":
		if len(c.Args) == 1 {
			c.Print(constant(Abs(c.Dir, c.Args[0]) + "\n"))
		}
	case "rm", "unlink", "shred", "trash":
		r.remove(operands("")...)
	case "truncate":
		for _, name := range operands("size,s= reference,r=") {
			r.create(name, Replaced)
		}
	case "chmod":
		if len(c.Args) > 1 && disables(c.Args[0]) {
			r.remove(c.Args[1:]...)
		}
	case "cp", "mv", "ln", "install":
		r.transfer(c.Program, argv.Syntax("target-directory,t= mode,m= suffix,S=").Parse(c.Args))
	case "sed", "gsed", "perl":
		r.editInPlace(argv.Syntax("in-place,i? expression,e= file,f=").Parse(c.Args))
	case "false":
		r.status = failed
	case "die", "fail", "fatal", "abort", "bail", "error_exit", "kill": // by convention, these end the script
		r.status = unknowable
	default:
		r.mayFill(c.Args)
	}
	if !Known(c.Program) {
		r.status = unknowable
	}
	r.fds.get(0).passTo(passesTo)
}
