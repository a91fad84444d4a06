package request

import "strings"

// escapeLineBreaks returns a GraphQL document with each line break in a quoted
// string written as an escape. The specification forbids such a break, and so does
// our parser. But scripts paste a body of several lines between quotes, and
// graphql-ruby, on which GitHub is built, has long taken that.
func escapeLineBreaks(document string) string {
	const (
		outside = iota
		inComment
		inString
		inBlockString
	)
	var escaped strings.Builder
	state := outside
	for rest := document; rest != ""; {
		token := rest[:1]
		isBreak := token == "\n" || token == "\r"
		switch {
		case state == outside && token == "#":
			state = inComment
		case state == outside && strings.HasPrefix(rest, `"""`):
			state, token = inBlockString, rest[:3]
		case state == outside && token == `"`:
			state = inString
		case state == inString && token == `\`:
			token = rest[:min(2, len(rest))]
		case state == inBlockString && strings.HasPrefix(rest, `\"""`):
			token = rest[:4]
		case state == inBlockString && strings.HasPrefix(rest, `"""`):
			state, token = outside, rest[:3]
		case state == inString && token == `"`, state == inComment && isBreak:
			state = outside
		}
		rest = rest[len(token):]
		if state == inString && token == "\n" {
			token = `\n`
		} else if state == inString && token == "\r" {
			token = `\r`
		}
		escaped.WriteString(token)
	}
	return escaped.String()
}
