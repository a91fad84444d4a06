package shell

import (
	"strconv"
	"strings"
)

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
