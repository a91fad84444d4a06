package shell

import (
	"strconv"
	"strings"
)

// jqOutline returns a stand-in for jq's output. The value is unknown, but it contains
// jq's program and its --arg strings, so the guard can see what was typed there. A
// program that only selects from its input adds nothing.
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
	// White space is removed so that word splitting leaves the value as one unknown word.
	return Unknown + strings.Join(strings.Fields(strings.Join(typed, ",")), Unknown) + Unknown + "\n"
}
