package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// test evaluates a comparison of known strings. Every other test is undecided.
func test(args []string) status {
	if len(args) == 0 || len(args) > 4 || !Known(strings.Join(args, "")) {
		return undecided
	}
	switch {
	case args[0] == "!":
		return test(args[1:]).negated()
	case len(args) == 1:
		return statusOf(args[0] != "")
	case len(args) == 2 && (args[0] == "-n" || args[0] == "-z"):
		return statusOf((args[1] == "") == (args[0] == "-z"))
	case len(args) == 3 && (args[1] == "=" || args[1] == "==" || args[1] == "!="):
		return statusOf((args[0] == args[2]) == (args[1] != "!="))
	}
	return undecided
}

// testExpr is [test] for [[ ]].
func (r *runner) testExpr(expr syntax.TestExpr) status {
	switch e := expr.(type) {
	case *syntax.UnaryTest:
		if word, ok := e.X.(*syntax.Word); ok {
			return test([]string{e.Op.String(), r.literal(word)})
		}
	case *syntax.BinaryTest:
		x, isWord := e.X.(*syntax.Word)
		y, isPattern := e.Y.(*syntax.Word)
		if isWord && isPattern && e.Op == syntax.TsNoMatch {
			return r.match(r.literal(x), y).negated()
		}
		if isWord && isPattern && (e.Op == syntax.TsMatch || e.Op == syntax.TsMatchShort) {
			return r.match(r.literal(x), y)
		}
	}
	eachWord(expr, func(word *syntax.Word) { r.literal(word) }) // for the commands inside them
	return undecided
}

func (r *runner) match(s string, word *syntax.Word) status {
	if word.Lit() == "*" {
		return succeeded
	}
	glob, err := expand.Pattern(&r.config, r.masked(word))
	if err != nil || !Known(s) || !Known(glob) || len(s)+len(glob) > shortValue || r.exhausted() {
		return undecided
	}
	r.spent += slowCost
	expr, err := pattern.Regexp(glob, pattern.EntireString|pattern.ExtendedOperators)
	if err != nil {
		return undecided
	}
	matched, err := regexp.MatchString(expr, s)
	if err != nil {
		return undecided
	}
	return statusOf(matched)
}
