package shell

// The plain forms of cut, tr, awk and jq, with which a script takes its own
// lists apart. A filter shows only text that the command line spells out: what
// it picks from a file on disk was probably captured, and stays unknown.

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gh-safe/internal/argv"
)

// longestFiltered is far more than a list that is typed.
const longestFiltered = 64 << 10

// filter prints the lines that pick makes of the files, or of standard input.
func (r *runner) filter(c *Command, files []string, pick func(input string) []string) {
	if len(files) > 1 {
		return
	}
	pieces := r.content(append(slices.Clip(files), "-")[0])
	c.Print(sync.OnceValue(func() string {
		input := r.join(pieces)
		if input == "" || !Known(input) || len(input) > longestFiltered || !r.mayRepeat() {
			return Unknown + "\n"
		}
		r.spent += 16 * len(input)
		return strings.Join(pick(input), "\n") + "\n"
	}))
}

// typed returns s if the command line holds it.
func (r *runner) typed(s string) string {
	r.spent += len(r.commandLine) / 8
	if !r.mayRepeat() || !strings.Contains(r.commandLine, s) {
		return Unknown
	}
	return s
}

func (r *runner) filterLines(c *Command, files []string, pick func(line string) string) {
	r.filter(c, files, func(input string) (lines []string) {
		for _, line := range items(input, "\n") {
			lines = append(lines, r.typed(pick(line)))
		}
		return lines
	})
}

func (r *runner) cut(c *Command) {
	line := argv.Syntax("delimiter,d= fields,f=").Parse(c.Args)
	delimiter := (line.Value("delimiter") + "\t")[:1]
	first, last, isRange := strings.Cut(strings.Replace(line.Value("fields"), ",", "-", 1), "-")
	from, err := strconv.Atoi(first)
	to, open := strconv.Atoi(last)
	switch {
	case err != nil || from < 1 || isRange && last != "" && (open != nil || to < from),
		strings.Contains(line.Value("fields"), ",") && to != from+1, line.Has("complement"):
		return
	case !isRange:
		to = from
	case last == "":
		to = longestFiltered
	}
	r.filterLines(c, line.Operands, func(s string) string {
		fields := strings.Split(s, delimiter)
		if len(fields) == 1 {
			return s
		}
		return strings.Join(fields[min(from-1, len(fields)):min(to, len(fields))], delimiter)
	})
}

// tr follows the replacement of one separator with another.
func (r *runner) tr(c *Command) {
	if len(c.Args) != 2 || len(c.Args[0]) != 1 || !slices.Contains([]string{`\n`, "\n", " "}, c.Args[1]) {
		return
	}
	r.filter(c, nil, func(input string) (lines []string) {
		for _, line := range items(input, "\n") {
			words := items(line, c.Args[0])
			for i, word := range words {
				words[i] = r.typed(word)
			}
			lines = append(lines, strings.Join(words, strings.Replace(c.Args[1], `\n`, "\n", 1)))
		}
		return lines
	})
}

var printsField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\{ *print \$([1-9]) *\}$`) })

func (r *runner) awk(c *Command) {
	line := argv.Syntax("F=").Parse(c.Args)
	match, separator := printsField().FindStringSubmatch(line.Operand(0)), line.Value("F")
	if match == nil || len(separator) > 1 {
		return
	}
	r.filterLines(c, line.After(1), func(s string) string {
		fields := argv.Line{Operands: strings.Fields(s)}
		if strings.TrimSpace(separator) != "" {
			fields.Operands = strings.Split(s, separator)
		}
		return fields.Operand(int(match[1][0] - '1'))
	})
}

var jqPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\.([A-Za-z_]\w*)?(\[\d*\])*( *\| *)?)+$`) })

// jq follows a program that is only a path, such as .[].id, and outlines others.
func (r *runner) jq(c *Command) {
	line := argv.Syntax("raw-output,r compact-output,c").Parse(c.Args)
	path := line.Operand(0)
	hasOtherFlag := slices.ContainsFunc(line.Flags, func(f argv.Flag) bool { return f.Name != "raw-output" && f.Name != "compact-output" })
	if hasOtherFlag || len(line.Flags) == 0 || len(line.Operands) > 2 || len(path) > shortValue || !jqPath().MatchString(path) {
		c.Print(constant(jqOutline(c.Args)))
		return
	}
	r.filter(c, line.After(1), func(input string) (lines []string) {
		values := []json.RawMessage{json.RawMessage(input)}
		for _, step := range items(strings.ReplaceAll(path, "[", ".["), ". |") {
			r.spent += 16 * len(input)
			values = jqStep(values, step)
		}
		for _, value := range values {
			var s string
			var compact bytes.Buffer
			switch {
			case json.Unmarshal(value, &s) == nil && line.Has("raw-output"):
				lines = append(lines, r.typed(s))
			case json.Compact(&compact, value) == nil && line.Has("compact-output"):
				lines = append(lines, compact.String())
			default:
				lines = append(lines, Unknown)
			}
		}
		return lines
	})
}

// jqStep applies NAME, [] or [N]. What it cannot find is nil.
func jqStep(values []json.RawMessage, step string) (next []json.RawMessage) {
	for _, value := range values {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		index, _ := strconv.Atoi(strings.Trim(step, "[]"))
		switch {
		case step[0] != '[' && json.Unmarshal(value, &object) == nil:
			next = append(next, object[step])
		case step[0] != '[' || json.Unmarshal(value, &list) != nil || index >= len(list):
			next = append(next, nil)
		case step == "[]":
			next = append(next, list...)
		default:
			next = append(next, list[index])
		}
	}
	return next
}

// jqOutline stands for jq's output: unknown, but made of its program and of the
// strings that it is given. That shows what was typed into it. A program that
// only picks from its input adds nothing.
func jqOutline(args []string) string {
	var typed []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case (arg == "--arg" || arg == "--argjson") && i+2 < len(args):
			typed = append(typed, strconv.Quote(args[i+1])+`:"`+args[i+2]+`"`)
			i += 2
		case strings.ContainsAny(arg, "{=") && !strings.Contains(arg, "==") || strings.Contains(arg, "del("):
			typed = append(typed, arg)
		}
	}
	if len(typed) == 0 {
		return Unknown + "\n"
	}
	// Without white space it stays one unknown word, wherever it is split.
	return Unknown + strings.Join(strings.Fields(strings.Join(typed, ",")), Unknown) + Unknown + "\n"
}
