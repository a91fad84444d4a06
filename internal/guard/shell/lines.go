package shell

// This file has the builtins that print and read text.

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"gh-safe/internal/guard/argv"
)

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
		delimiter = cmp.Or(line.Value("d"), "\x00")[:1]
	}
	record, rest, complete := strings.Cut(text, delimiter)
	r.status = statusOf(complete)
	if !Known(record) {
		r.status = undecided
	}
	// Unknown text at the end of the input may hold any number of lines, so reading never
	// exhausts it.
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
	r.store(firstOr(line.Operands, "MAPFILE"), array(items(text, "\n")))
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
