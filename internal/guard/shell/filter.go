package shell

// The plain forms of cut, tr, awk and jq, with which a script takes its own
// lists apart. A filter shows only text that the command line spells out: what
// it picks from a file on disk was probably captured, and stays unknown.

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gh-safe/internal/guard/argv"

	"gh-safe/internal/text"
)

// longestFiltered is far more than a list that is typed.
const longestFiltered = 64 << 10

// filter prints the lines that pick makes of the files, or of standard input.
func (r *runner) filter(c *Command, files []string, pick func(input string) []string) {
	if len(files) > 1 {
		return
	}
	pieces := r.content(firstOr(files, "-"))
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
	from, to, ok := fieldRange(line.Value("fields"))
	if !ok || line.Has("complement") {
		return
	}
	delimiter := cmp.Or(line.Value("delimiter"), "\t")[:1]
	r.filterLines(c, line.Operands, func(s string) string {
		fields := strings.Split(s, delimiter)
		if len(fields) == 1 {
			return s
		}
		return strings.Join(fields[min(from-1, len(fields)):min(to, len(fields))], delimiter)
	})
}

// fieldRange reads a list of cut's that names one run of fields: 2, 2-4, 2- or 2,3.
func fieldRange(list string) (from, to int, ok bool) {
	first, last, several := strings.Cut(strings.Replace(list, ",", "-", 1), "-")
	from, err := strconv.Atoi(first)
	if err != nil || from < 1 {
		return 0, 0, false
	}
	to, err = strconv.Atoi(last)
	switch {
	case !several:
		return from, from, true
	case strings.Contains(list, ","):
		return from, to, to == from+1
	case last == "":
		return from, math.MaxInt, true
	}
	return from, to, err == nil && to >= from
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

var printsField = text.Pattern(`^\{ *print \$([1-9]) *\}$`)

func (r *runner) awk(c *Command) {
	line := argv.Syntax("F=").Parse(c.Args)
	match, separator := printsField().FindStringSubmatch(line.Operand(0)), line.Value("F")
	if match == nil || len(separator) > 1 {
		return
	}
	field, _ := strconv.Atoi(match[1])
	r.filterLines(c, line.After(1), func(s string) string {
		fields := strings.Fields(s)
		if strings.TrimSpace(separator) != "" {
			fields = strings.Split(s, separator)
		}
		if field > len(fields) {
			return ""
		}
		return fields[field-1]
	})
}
