package shell

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/guard/argv"

	"gh-safe/internal/text"
)

var jqPath = text.Pattern(`^(\.([A-Za-z_]\w*)?(\[\d*\])*( *\| *)?)+$`)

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
