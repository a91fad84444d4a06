package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parse reads script as Bash, or as zsh if only that can. It returns the text
// that the statements point into, which differs from script if that was
// repaired. With an error, it returns the complete statements before it.
func parse(script string) (stmts []*syntax.Stmt, source string, err error) {
	script = strings.ToValidUTF8(script, "?")
	if stmts, err = parseAs(syntax.LangBash, script); err == nil {
		return stmts, script, nil
	}
	repaired := repair(script)
	if repaired != script {
		if stmts, err = parseAs(syntax.LangBash, repaired); err == nil {
			return stmts, repaired, nil
		}
	}
	if all, err := parseAs(syntax.LangZsh, script); err == nil {
		return all, script, nil
	}
	// The parser is stricter than Bash about some words, as in `export A-B=1`.
	blanked, failure := repaired, err
	for range mostBlanked {
		at, ok := errors.AsType[syntax.ParseError](failure)
		if !ok || at.Incomplete || len(script) > longestBlanked || at.Pos.Offset() >= uint(len(blanked)) {
			break
		}
		blanked = blankWord(blanked, int(at.Pos.Offset()))
		var all []*syntax.Stmt
		if all, failure = parseAs(syntax.LangBash, blanked); failure == nil {
			return all, blanked, nil
		}
	}
	return stmts, repaired, err
}

// Each word that is blanked costs one more parse of the whole script.
const (
	mostBlanked    = 8
	longestBlanked = 64 << 10
)

// blankWord replaces the plain word at offset with a harmless one.
func blankWord(script string, offset int) string {
	rest := strings.TrimLeftFunc(script[offset:], func(r rune) bool { return !strings.ContainsRune(" \t\n;&|<>()'\"`$", r) })
	return script[:offset] + "unknown" + rest
}

func parseAs(language syntax.LangVariant, script string) (stmts []*syntax.Stmt, err error) {
	for stmt, err := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(strings.NewReader(script)) {
		if err != nil {
			return stmts, err
		}
		stmts = append(stmts, stmt)
	}
	return stmts, nil
}
