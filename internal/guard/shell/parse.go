package shell

import (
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
	if repaired := repair(script); repaired != script {
		if more, err := parseAs(syntax.LangBash, repaired); err == nil {
			return more, repaired, nil
		} else if len(more) > len(stmts) {
			stmts, source = more, repaired
		}
	}
	if all, err := parseAs(syntax.LangZsh, script); err == nil {
		return all, script, nil
	}
	if source == "" {
		source = script
	}
	return stmts, source, err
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
