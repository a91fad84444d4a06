package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/guard/argv"
)

// xargs runs its command once for each batch of its input.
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
	case placeholder != "":
		separators = "\n"
	}
	inputs := items(r.join(r.content(cmp.Or(line.Value("arg-file"), "-"))), separators)
	r.fds.get(0).passTo(r.fds.get(1))
	if len(line.Operands) == 0 {
		r.echo(inputs)
		return
	}
	if len(inputs) == 0 && placeholder == "" { // A program that is not followed may have filled the file.
		inputs = []string{Unknown}
	}
	perRun, _ := strconv.Atoi(line.Value("max-args", "max-lines"))
	if placeholder != "" {
		perRun = 1
	} else if perRun < 1 {
		perRun = mostFields + 1
	}
	for batch := range slices.Chunk(inputs, perRun) {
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
		r.spent += len(command[i]) + itemCost
	}
	r.subshell(func() {
		r.fds[0] = &stream{}
		r.execute(command)
	})
	return !r.exhausted()
}
