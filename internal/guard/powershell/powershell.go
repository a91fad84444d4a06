// Package powershell restates PowerShell's plain forms in shell syntax, so that
// one analysis serves both.
//
// It knows commands, pipelines, redirections, variables, strings, blocks,
// foreach and the common cmdlets. The result is only ever read, never run: it
// keeps which programs run with which arguments, and where their output goes.
// What it does not know becomes an unknown value or an unknown program.
package powershell

import (
	"cmp"
	"slices"
	"strings"

	"gh-safe/internal/text"
)

// ToShell translates a script. The result always parses.
func ToShell(script string) string {
	s := scanner{rest: text.UnixLines(strings.ReplaceAll(strings.ToValidUTF8(script, "?"), "\x00", ""))}
	var parts []string
	for s.rest != "" { // a stray bracket ends nothing
		parts = append(parts, s.statements())
	}
	return strings.Join(parts, "\n")
}

func braces(statements string) string { return "{\n" + statements + "\n}" }

func statement(tokens []token) string {
	first := tokens[0]
	switch {
	case len(tokens) > 1 && tokens[1].kind == operator && strings.HasSuffix(tokens[1].typed, "="):
		return assignment(first.typed, tokens[1].typed, chain(tokens[2:]))
	case strings.HasPrefix(first.typed, "[void]"):
		return braces(chain(tokens[1:])) + " >/dev/null"
	case strings.HasSuffix(first.typed, "environment]::setenvironmentvariable") && len(tokens) > 1:
		return "setx $(\n" + tokens[1].shell + "\n)"
	case first.typed == "function" && len(tokens) > 2 && isCommandName(tokens[1].typed):
		return "function " + tokens[1].typed + " " + braces(command(tokens[len(tokens)-1:]))
	case first.typed == "foreach" && len(tokens) == 3 && tokens[1].kind == group && tokens[2].kind == block:
		// The group reads `$name in items`, which [command] has made a loop's head.
		if strings.HasPrefix(tokens[1].shell, eachItem) {
			return tokens[1].shell + " && " + braces(`for item in $items; do printf -v "$name" %s "$item"`+"\n"+tokens[2].shell+"\ndone")
		}
	}
	return chain(tokens)
}

// eachItem starts the translation of `$name in items`.
const eachItem = "name="

func assignment(variable, op, value string) string {
	name := strings.Trim(variable, "${}")
	if name == "null" {
		return braces(value) + " >/dev/null"
	}
	assign := shellName(name) + "=\"$(\n" + value + "\n)\""
	if op == "+=" {
		assign = shellName(name) + "+=\"\n$(\n" + value + "\n)\""
	}
	if strings.HasPrefix(name, "env:") {
		return "export " + assign
	}
	return assign
}

// chain translates commands joined by |, && and ||.
func chain(tokens []token) string {
	var b strings.Builder
	for {
		end := slices.IndexFunc(tokens, func(t token) bool { return t.kind == operator && !strings.HasSuffix(t.typed, "=") })
		if end < 0 {
			return b.String() + redirected(tokens)
		}
		b.WriteString(redirected(tokens[:end]) + " " + tokens[end].shell + " ")
		tokens = tokens[end+1:]
	}
}

func redirected(tokens []token) string {
	var words []token
	var redirects []string
	var merges string
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; {
		case t.kind != redirect:
			words = append(words, t)
		case strings.Contains(t.typed, "&"):
			merges = " " + t.shell // PowerShell merges after redirecting, in any order
		case i+1 < len(tokens) && tokens[i+1].isArgument():
			i++
			redirects = append(redirects, " "+t.shell+" "+argument(tokens[i]))
		}
	}
	return command(words) + strings.Join(redirects, "") + merges
}

func argument(t token) string {
	if t.kind == group {
		return "\"$(\n" + t.shell + "\n)\""
	}
	return cmp.Or(t.shell, "''")
}

func arguments(tokens []token) string {
	var words []string
	for _, t := range tokens {
		if t.isArgument() && t.typed != "--%" {
			words = append(words, argument(t))
		}
	}
	return strings.Join(words, " ")
}

func command(tokens []token) string {
	called := len(tokens) > 0 && (tokens[0].typed == "&" || tokens[0].typed == ".")
	if called {
		tokens = tokens[1:]
	}
	if len(tokens) == 0 {
		return ":"
	}
	first, args := tokens[0], tokens[1:]
	switch {
	case len(args) == 0 && (first.kind == block || first.kind == group && !called):
		return braces(first.shell)
	case slices.ContainsFunc(tokens, func(t token) bool { return t.kind == block }):
		return compound(tokens)
	case called || first.kind == bare:
		return cmdlet(first, args)
	case len(args) > 1 && args[0].typed == "in":
		return eachItem + shellName(strings.Trim(first.typed, "${}")) + " items=\"$(\n" + command(args[1:]) + "\n)\""
	case slices.ContainsFunc(args, func(t token) bool { return t.kind == bare || t.kind == operator }):
		return "expression " + arguments(tokens)
	}
	return `printf '%s\n' ` + arguments(tokens)
}

// compound translates if, try, ForEach-Object and whatever else has blocks.
func compound(tokens []token) string {
	var lines []string
	for i, t := range tokens {
		switch {
		case t.kind == group:
			lines = append(lines, "condition "+argument(t))
		case t.kind != block:
		case i > 0 && slices.Contains([]string{"foreach-object", "foreach", "%"}, tokens[i-1].typed):
			lines = append(lines, "while read -r "+shellName("_")+"; do\n"+t.shell+"\ndone")
		case i > 0 && (tokens[i-1].typed == "try" || tokens[i-1].typed == "finally"):
			lines = append(lines, t.shell)
		default:
			lines = append(lines, "if condition; then\n"+t.shell+"\nfi")
		}
	}
	return braces(strings.Join(lines, "\n"))
}

func isCommandName(s string) bool {
	return s != "" && s[0] != '-' && strings.TrimLeftFunc(strings.ReplaceAll(s, "-", ""), isNamePart) == ""
}
