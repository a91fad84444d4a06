package powershell

import (
	"strings"

	"gh-safe/internal/text"
)

type kind int

const (
	bare     kind = iota // a word that may name a command
	value                // a word that starts with a string or a variable
	group                // (...)
	block                // {...}
	operator             // | || && = +=
	redirect
)

// A token is one part of a statement.
type token struct {
	kind  kind
	typed string // in lower case; empty for a group or a block
	shell string // its translation
}

func (t token) isArgument() bool { return t.kind == bare || t.kind == value || t.kind == group }

const (
	unknown = `"$unknown"` // a variable that nothing sets
	deepest = 32
)

type scanner struct {
	rest  string
	depth int
}

func (s *scanner) take(prefix string) bool {
	rest, ok := strings.CutPrefix(s.rest, prefix)
	s.rest = rest
	return ok
}

// until takes the text before end, and end itself.
func (s *scanner) until(end string) string {
	before, rest, _ := strings.Cut(s.rest, end)
	s.rest = rest
	return before
}

// span takes the text before the first of chars.
func (s *scanner) span(chars string) string {
	n := strings.IndexAny(s.rest, chars)
	if n < 0 {
		n = len(s.rest)
	}
	before := s.rest[:n]
	s.rest = s.rest[n:]
	return before
}

// statements translates up to the bracket that closes them.
func (s *scanner) statements() string {
	if s.depth++; s.depth > deepest {
		s.rest = ""
	}
	var lines []string
	for s.rest != "" && !s.take(")") && !s.take("}") {
		if tokens := s.statement(); len(tokens) > 0 {
			lines = append(lines, statement(tokens))
		}
	}
	s.depth--
	if len(lines) == 0 {
		return ":"
	}
	return strings.Join(lines, "\n")
}

func (s *scanner) statement() []token {
	var tokens []token
	for {
		s.rest = strings.TrimLeft(s.rest, " \t,")
		switch {
		case s.rest == "" || s.rest[0] == ')' || s.rest[0] == '}' || s.take(";"):
			return tokens
		case s.take("`\n"):
		case s.take("\n"):
			if len(tokens) == 0 || tokens[len(tokens)-1].kind != operator && !strings.HasPrefix(strings.TrimLeft(s.rest, " \t"), "{") {
				return tokens
			}
		case s.take("<#"):
			s.until("#>")
		case s.take("#"):
			s.span("\n")
		default:
			tokens = append(tokens, s.token(len(tokens) == 1 && tokens[0].kind == value))
		}
	}
}

func (s *scanner) token(afterVariable bool) token {
	for _, op := range []string{"||", "&&", "|", "=", "+="} {
		if (afterVariable || !strings.HasSuffix(op, "=")) && s.take(op) {
			return token{operator, op, op}
		}
	}
	for _, op := range []string{"2>&1", "*>&1", "1>&2", "*>>", "*>", "2>>", "2>", "1>>", "1>", ">>", ">"} {
		if s.take(op) {
			return token{redirect, op, strings.NewReplacer("*>&", "2>&", "*", "&").Replace(op)}
		}
	}
	switch {
	case s.take("&"):
		return token{bare, "&", ""}
	case s.take("("), s.take("@("):
		t := token{kind: group, shell: s.statements()}
		if strings.HasPrefix(s.rest, ".") {
			s.span(wordEnd)
			t.shell += "\nproperty"
		}
		return t
	case s.take("@{"):
		return token{kind: group, shell: "table \"$(\n" + s.statements() + "\n)\""}
	case s.take("{"):
		return token{kind: block, shell: s.statements()}
	}
	return s.word()
}

const wordEnd = " \t\n;,|&(){}>"

func (s *scanner) word() token {
	start := s.rest
	t := token{kind: bare}
	if strings.ContainsAny(start[:1], `'"$@0123456789`) {
		t.kind = value
	}
	var b strings.Builder
	for s.rest != "" && !strings.HasPrefix(s.rest, "`\n") {
		first := len(s.rest) == len(start)
		inPath := !first && s.rest[0] == '{' && strings.ContainsAny(start[len(start)-len(s.rest)-1:][:1], "/@")
		if strings.ContainsAny(s.rest[:1], wordEnd) && !inPath {
			break
		}
		switch {
		case inPath: // repos/{owner} or HEAD@{1}, which is no block
			b.WriteString(text.Quote(s.until("}") + "}"))
		case s.take("@'\n"):
			b.WriteString(text.Quote(s.until("\n'@")))
		case s.take("@\"\n"):
			b.WriteString(s.expandable("\n\"@"))
		case s.take("'"):
			literal := []string{s.until("'")}
			for s.take("'") {
				literal = append(literal, s.until("'"))
			}
			b.WriteString(text.Quote(strings.Join(literal, "'")))
		case s.take(`"`):
			b.WriteString(s.expandable(`"`))
		case s.take("$"):
			variable := s.variable()
			if first && (strings.HasPrefix(s.rest, ".") || strings.HasPrefix(s.rest, "[")) {
				variable = unknown // a property or an element
				s.span(wordEnd)
			}
			b.WriteString(variable)
			if first && (strings.HasPrefix(s.rest, "=") || strings.HasPrefix(s.rest, "+=")) {
				return token{value, strings.ToLower(start[:len(start)-len(s.rest)]), variable}
			}
		case first && s.take("@"): // splatting
			b.WriteString(strings.Trim(s.variable(), `"`))
		case s.take("`"):
			b.WriteString(s.escaped())
		default:
			// Outside quotes, a backslash is a path's separator.
			b.WriteString(text.Quote(strings.ReplaceAll(s.span(wordEnd+"'\"$`"), `\`, "/")))
		}
	}
	t.typed = strings.ToLower(start[:min(len(start)-len(s.rest), 64)])
	t.shell = b.String()
	if rest, ok := strings.CutPrefix(t.shell, "'~"); ok && t.kind == bare {
		t.shell = `"$HOME"'` + rest
	}
	return t
}

// expandable translates a double-quoted string, up to end.
func (s *scanner) expandable(end string) string {
	var b strings.Builder
	b.WriteString("''")
	for s.rest != "" {
		switch {
		case end == `"` && s.take(`""`):
			b.WriteString(`'"'`)
		case s.take(end):
			return b.String()
		case s.take("`"):
			b.WriteString(s.escaped())
		case s.take("$"):
			b.WriteString(s.variable())
		case s.take(end[:1]):
			b.WriteString(text.Quote(end[:1]))
		default:
			b.WriteString(text.Quote(s.span("`$" + end[:1])))
		}
	}
	return b.String()
}

func (s *scanner) escaped() string {
	switch {
	case s.take("n"):
		return "'\n'"
	case s.take("t"):
		return "'\t'"
	case s.rest == "" || s.rest[0] > '~':
		return "''"
	}
	c := s.rest[:1]
	s.rest = s.rest[1:]
	return text.Quote(c)
}

// variable translates what follows a dollar sign.
func (s *scanner) variable() string {
	if s.take("(") {
		return "\"$(\n" + s.statements() + "\n)\""
	}
	if s.take("{") {
		return reference(s.until("}"))
	}
	skip := 0
	if len(s.rest) > 4 && strings.EqualFold(s.rest[:4], "env:") {
		skip = 4
	}
	n := len(s.rest) - len(strings.TrimLeftFunc(s.rest[skip:], isNamePart))
	name := s.rest[:n]
	s.rest = s.rest[n:]
	return reference(name)
}

func reference(name string) string {
	if strings.EqualFold(name, "null") {
		return "/dev/null"
	}
	return `"${` + shellName(name) + `}"`
}

// shellName returns the shell's name for a variable. PowerShell ignores letter
// case, and keeps its own variables apart from the environment.
func shellName(name string) string {
	name, isEnv := strings.CutPrefix(strings.ToUpper(name), "ENV:")
	name = strings.TrimLeft(name, `/\`)
	switch {
	case name == "" || strings.TrimLeftFunc(name, isNamePart) != "":
		return "unknown"
	case isEnv && (name[0] < '0' || name[0] > '9'), name == "HOME", name == "PWD":
		return name
	}
	return "ps_" + name
}

func isNamePart(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
