package shell

import "strings"

// A Command is one run of a program. The methods that tell what became of its
// output and status work only after [Walk], and the others only during [Observer.Run].
type Command struct {
	Program string   // in lower case, without directory or .exe
	Args    []string // those after the program
	Dir     string
	Source  string // the simple command that it came from, as typed

	runner         *runner
	stdout, stderr *stream
	printed        bool
	excused        bool
}

// Getenv returns a variable that the command line exports to the program, and
// false if the command line leaves it alone.
func (c *Command) Getenv(name string) (string, bool) {
	v, ok := c.runner.vars[name]
	if !ok || v.Set && !v.Exported {
		return "", false
	}
	return v.String(), true
}

// Variable returns what $name would expand to in the shell that runs the program.
func (c *Command) Variable(name string) string { return c.runner.config.Env.Get(name).String() }

// Read returns the text of a file, or of standard input for "-".
func (c *Command) Read(name string) string { return c.runner.join(c.runner.content(name)) }

// Print says what the program prints. Text is called only if that is read.
func (c *Command) Print(text func() string) {
	c.printed = true
	c.stdout.add(text)
}

// Shell follows a script that the program hands to sh, in the directory dir.
func (c *Command) Shell(dir, script string, args []string) {
	c.printed = true
	c.runner.process(args, func() {
		c.runner.setString("PWD", dir)
		c.runner.eval(script)
	})
}

// Exec follows a command that the program runs in its own directory.
func (c *Command) Exec(args []string) {
	c.printed = true
	c.runner.execute(args)
}

// OutputDiscarded reports whether standard output ends in the null device.
func (c *Command) OutputDiscarded() bool { return c.stdout.discarded() }

// ErrorsDiscarded reports whether standard error ends in the null device.
func (c *Command) ErrorsDiscarded() bool { return c.stderr.discarded() }

// FailureExcused reports whether an || branch that does not itself fail would
// turn the command's failure into success.
func (c *Command) FailureExcused() bool { return c.excused }

func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}
