package shell

// Bash looks into backticks, ${...}, ((...)) and here-documents only when it
// reaches them, so a mistake there does not stop the rest of a script. The parser
// reads everything at once, and rejects the script. This file finds those parts
// by their brackets, as Bash does, and replaces each that the parser rejects.

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A part that exceeds one of these limits is not repaired.
const (
	deepestRepair   = 32   // nested quotes and substitutions
	longestBrackets = 4096 // the bytes in one ${...} or ((...))
)

// repair replaces each part of script that does not parse with an unknown value, if Bash
// would read that part only on reaching it.
func repair(script string) string {
	r := repairer{rest: script, parser: syntax.NewParser()}
	r.code(0, false)
	return r.out.String() + r.rest
}

// A repairer moves text from rest to out.
type repairer struct {
	rest      string
	out       strings.Builder
	parser    *syntax.Parser
	documents []document // those whose body starts on the next line
}

type document struct {
	delimiter       string
	quoted, indents bool
}

func (r *repairer) copy(n int) { r.replace(n, r.rest[:min(n, len(r.rest))]) }

func (r *repairer) replace(n int, with string) {
	r.out.WriteString(with)
	r.rest = r.rest[min(n, len(r.rest)):]
}

func (r *repairer) at(prefix string) bool { return strings.HasPrefix(r.rest, prefix) }

// code reads commands. Inside parentheses, it stops after the closing one.
func (r *repairer) code(depth int, inParentheses bool) {
	for r.rest != "" && depth < deepestRepair {
		written := r.out.String()
		startsWord := written == "" || strings.ContainsAny(written[len(written)-1:], " \t\n;&|(")
		switch {
		case r.at("'"):
			r.copy(2 + indexOrEnd(r.rest[1:], "'"))
		case r.at("$'"):
			r.copy(3 + unescapedIndex(r.rest[2:], '\''))
		case r.at(`"`):
			r.copy(1)
			r.text(depth+1, `"`)
		case r.at("#") && startsWord:
			r.copy(indexOrEnd(r.rest, "\n"))
		case r.at("time !") && startsWord:
			r.replace(len("time "), "")
		case r.at("<<<"):
			r.copy(3)
		case r.at("<<"):
			r.documentStart()
		case r.at("\n"):
			r.copy(1)
			r.documentBodies(depth, inParentheses)
		case r.at("("):
			r.parentheses(depth + 1)
		case r.at(")") && inParentheses:
			r.copy(1)
			return
		default:
			r.expansion(depth)
		}
	}
}

// text reads a quoted string up to and including end, or all of a document if end is empty.
func (r *repairer) text(depth int, end string) {
	for r.rest != "" && depth < deepestRepair {
		if end != "" && r.at(end) {
			r.copy(len(end))
			return
		}
		r.expansion(depth)
	}
}

// expansion reads one expansion, or else one character.
func (r *repairer) expansion(depth int) {
	switch {
	case r.at(`\`):
		r.copy(2)
	case r.at("`"):
		r.keepIfItParses(2+unescapedIndex(r.rest[1:], '`'), "`$unknown`")
	case r.at("${"):
		r.keepIfItParses(1+closingIndex(r.rest, '{', '}'), "${unknown}")
	case r.at("$["):
		r.keepIfItParses(1+closingIndex(r.rest, '[', ']'), "${unknown}")
	case r.at("$("):
		r.copy(1)
		r.parentheses(depth + 1)
	default:
		r.copy(1)
	}
}

// keepIfItParses keeps the next n bytes if they parse, and otherwise replaces them. If
// fewer than n are left, the part is never closed, and Bash rejects that too.
func (r *repairer) keepIfItParses(n int, otherwise string) {
	if n > len(r.rest) || r.parses(r.rest[:n]) {
		r.copy(n)
	} else {
		r.replace(n, otherwise)
	}
}

func (r *repairer) parses(document string) bool {
	_, err := r.parser.Document(strings.NewReader(document))
	return err == nil
}

// parentheses reads (...) or ((...)). Bash takes the second for arithmetic only
// if it also ends with two, and otherwise for two subshells.
func (r *repairer) parentheses(depth int) {
	if r.at("((") {
		n := 3 + closingIndex(r.rest[1:], '(', ')')
		if n <= len(r.rest) && r.rest[n-1] == ')' {
			// The head of a for loop has three expressions.
			if arithmetic := r.rest[:n]; strings.Count(arithmetic, ";") == 2 || r.parses("$"+arithmetic) {
				r.copy(n)
			} else {
				r.replace(n, "((unknown))")
			}
			return
		}
		r.replace(1, "( ")
	} else {
		r.copy(1)
	}
	r.code(depth, true)
}

// documentStart reads <<WORD.
func (r *repairer) documentStart() {
	d := document{indents: r.at("<<-")}
	r.copy(len(r.rest) - len(strings.TrimLeft(strings.TrimPrefix(r.rest[2:], "-"), " \t")))
	n := strings.IndexAny(r.rest, " \t\r\n;&|<>()")
	if n < 0 {
		n = len(r.rest)
	} else if r.at("'") || r.at(`"`) {
		n = min(2+indexOrEnd(r.rest[1:], r.rest[:1]), len(r.rest))
	}
	d.delimiter = strings.Trim(r.rest[:n], `'"\`)
	d.quoted = len(d.delimiter) != n
	r.documents = append(r.documents, d)
	r.copy(n)
}

// documentBodies reads the here-documents of the line that has just ended. Bash
// also lets one end with the script, or with "EOF)" inside a substitution.
func (r *repairer) documentBodies(depth int, inParentheses bool) {
	for _, d := range r.documents {
		var size, skipped int
		for line := range strings.Lines(r.rest) {
			content := line
			if d.indents {
				content = strings.TrimLeft(line, "\t")
			}
			after, ok := strings.CutPrefix(content, d.delimiter)
			if ok && strings.TrimRight(after, "\r\n") == "" {
				skipped = len(line)
				break
			} else if ok && inParentheses && strings.HasPrefix(after, ")") {
				skipped = len(line) - len(after)
				break
			}
			size += len(line)
		}
		body := r.rest[:size]
		if !d.quoted && !r.parses(body) {
			body = r.documentBody(depth+1, body)
		}
		if body != "" && !strings.HasSuffix(body, "\n") {
			body += "\n"
		}
		r.replace(size+skipped, body+d.delimiter+"\n")
	}
	r.documents = nil
}

// documentBody repairs a body. One that cannot be repaired, such as one with a
// lone backtick, becomes unknown.
func (r *repairer) documentBody(depth int, body string) string {
	inner := repairer{rest: body, parser: r.parser}
	inner.text(depth, "")
	switch repaired := inner.out.String() + inner.rest; {
	case r.parses(repaired):
		return repaired
	case strings.Contains(body, "`"):
		return "`$unknown` $unknown"
	}
	return "$unknown"
}

func indexOrEnd(s, end string) int {
	before, _, _ := strings.Cut(s, end)
	return len(before)
}

// unescapedIndex returns where c first stands without a backslash, or len(s).
func unescapedIndex(s string, c byte) int {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case c:
			return i
		case '\\':
			i++
		}
	}
	return len(s)
}

// closingIndex returns where the first bracket in s is closed, or len(s).
func closingIndex(s string, opening, closing byte) int {
	var open int
	for i := range min(len(s), longestBrackets) {
		switch s[i] {
		case opening:
			open++
		case closing:
			if open--; open == 0 {
				return i
			}
		}
	}
	return len(s)
}
