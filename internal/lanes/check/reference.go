package check

import (
	"slices"
	"strings"
)

// A reference is a value that a piece of text takes from somewhere else.
type reference struct {
	context  string // in lower case, such as "secrets"; "shell" for $NAME and $(...)
	name     string // what follows the context; empty for all of it
	computed bool   // as in secrets[matrix.key]; name is then the index's quoted text
	text     string // as written

	offset     int    // of the expression in the text
	assignedTo string // NAME, in NAME=${{ ... }} and "NAME": "${{ ... }}"
}

// references finds what the expressions in s refer to, and the shell's
// expansions that are assigned to a name.
func references(s string) []reference {
	var all []reference
	for i := 0; i < len(s); i++ {
		if s[i] != '$' {
			continue
		}
		start := i
		if !strings.HasPrefix(s[i:], "${{") {
			rest := strings.TrimPrefix(s[i+1:], "{")
			name := rest[:span(rest, func(c byte) bool { return isNameByte(c) && c != '-' })]
			if target := receiver(s[:i], rest[len(name):]); target != "" {
				all = append(all, reference{context: "shell", name: name, offset: start, assignedTo: target})
			}
			continue
		}
		tokens, length := tokenize(s[i+3:])
		target := receiver(s[:i], s[i+3+length:])
		for _, ref := range paths(tokens) {
			ref.offset, ref.assignedTo = start, target
			all = append(all, ref)
		}
		i += 2 + length
	}
	return all
}

// receiver returns the name that the value between before and after is given,
// if any. One that signs in to GitHub is as good as assigned to GH_TOKEN.
func receiver(before, after string) string {
	after = strings.TrimLeft(after, `}"' |`)
	if strings.HasPrefix(after, "@github.com") || strings.HasPrefix(after, "gh auth login") {
		return "GH_TOKEN"
	}
	before = strings.TrimRight(before, ` "'\`)
	if !strings.HasSuffix(before, "=") && !strings.HasSuffix(before, ":") {
		return ""
	}
	before = strings.TrimRight(before[:len(before)-1], ` "'\`)
	start := len(before)
	for start > 0 && isNameByte(before[start-1]) {
		start--
	}
	return before[start:]
}

// tokenize splits an expression into names, quoted strings and single marks,
// and returns how much of s comes before the closing braces.
func tokenize(s string) (tokens []string, length int) {
	for length < len(s) && !strings.HasPrefix(s[length:], "}}") {
		rest := s[length:]
		size := max(1, span(rest, isNameByte))
		if rest[0] == '\'' {
			size = min(len(rest), 2+span(rest[1:], func(c byte) bool { return c != '\'' }))
		}
		if token := strings.TrimSpace(rest[:size]); token != "" {
			tokens = append(tokens, token)
		}
		length += size
	}
	return tokens, length
}

// paths returns an expression's paths, such as secrets.NAME, except those that
// are only tested: secrets.NAME != "" hands over nothing.
func paths(tokens []string) []reference {
	token := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return tokens[i]
	}

	var all []reference
	for i := 0; i < len(tokens); i++ {
		before := token(i - 1)
		if !isNameByte(tokens[i][0]) || before == "." || token(i+1) == "(" {
			continue
		}
		ref, start := reference{context: strings.ToLower(tokens[i])}, i
		for more := true; more; {
			switch token(i + 1) {
			case ".":
				ref.name, i = strings.TrimPrefix(token(i+2), "*"), i+2
			case "[":
				index := tokens[i+2:]
				if end := slices.Index(index, "]"); end >= 0 {
					index = index[:end]
				}
				ref.name, ref.computed = quoted(index), len(index) != 1 || index[0][0] != '\''
				i += 2 + len(index)
			default:
				more = false
			}
		}
		ref.text = strings.Join(tokens[start:min(i+1, len(tokens))], "")
		if after := token(i + 1); before != "=" && before != "!" && after != "=" && after != "!" && after != "&" {
			all = append(all, ref)
		}
	}
	return all
}

// quoted joins the text of the quoted strings among tokens.
func quoted(tokens []string) string {
	var parts []string
	for _, token := range tokens {
		if token[0] == '\'' {
			parts = append(parts, strings.Trim(token, "'"))
		}
	}
	return strings.Join(parts, "_")
}

// span returns the length of the start of s whose bytes all pass.
func span(s string, pass func(byte) bool) int {
	n := 0
	for n < len(s) && pass(s[n]) {
		n++
	}
	return n
}

func isNameByte(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
