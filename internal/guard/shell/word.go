package shell

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// arguments expands the words of a command. Globs stay as they are typed.
func (r *runner) arguments(words []*syntax.Word) []string {
	var args []string
	for _, word := range words {
		args = append(args, r.fields(word)...)
	}
	return args
}

func (r *runner) fields(word *syntax.Word) []string {
	if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\{~`) {
		r.spent += len(plain)
		return []string{plain}
	}
	limit := mostFields
	if r.exhausted() {
		limit = 4
	}
	var fields []string
	for field, err := range expand.FieldsSeq(&r.config, r.masked(word)) {
		if field = r.checked(field, err); err != nil || len(fields) == limit {
			return append(fields, Unknown)
		}
		fields = append(fields, field)
	}
	return fields
}

// literal expands a word that is not split, such as the value of a variable.
func (r *runner) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return r.checked(expand.AssignValue(&r.config, r.masked(word)))
}

// checked charges the budget for an expansion, and returns its result, or [Unknown] if
// it failed or is too long. A failure costs much more, because it may have run up to the
// expand package's own limits, which are far above ours.
func (r *runner) checked(s string, err error) string {
	r.spent += len(s) + stepCost
	if err != nil {
		r.spent += budget / 8
	}
	if err != nil || len(s) > longestValue && len(s) > len(r.script) {
		return Unknown
	}
	return s
}

func unquote(word *syntax.Word) string {
	for node := range syntax.Preorder(word) {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.ArithmExp:
			return Unknown
		}
	}
	fields, err := expand.Fields(nil, word)
	if err != nil || len(fields) != 1 {
		return Unknown
	}
	return fields[0]
}

// masked replaces with [Unknown] each part of word that computes something from an
// unknown value. Otherwise the result of the computation would look known.
func (r *runner) masked(word *syntax.Word) *syntax.Word {
	return &syntax.Word{Parts: r.maskedParts(word.Parts)}
}

func (r *runner) maskedParts(parts []syntax.WordPart) []syntax.WordPart {
	parts = slices.Clone(parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			parts[i] = &syntax.DblQuoted{Parts: tagBackticks(r.maskedParts(part.Parts))}
		case *syntax.ParamExp:
			parts[i] = r.maskedParam(part)
		case *syntax.ExtGlob:
			parts[i] = &syntax.Lit{Value: Unknown}
		case *syntax.ArithmExp:
			parts[i] = &syntax.Lit{Value: Unknown}
			r.arithmetic(part.X)
		}
	}
	return parts
}

// tagBackticks adds the tag [Backticks] after each pair of backticks in quoted text. The
// exception is "`cat FILE`" with nothing around it, which is surely meant to be run.
func tagBackticks(parts []syntax.WordPart) []syntax.WordPart {
	if len(parts) == 1 && readsFile(parts[0]) {
		return parts
	}
	tagged := make([]syntax.WordPart, 0, len(parts))
	for _, part := range parts {
		tagged = append(tagged, part)
		if substitution, ok := part.(*syntax.CmdSubst); ok && substitution.Backquotes {
			tagged = append(tagged, &syntax.Lit{Value: Tag(Backticks)})
		}
	}
	return tagged
}

func readsFile(part syntax.WordPart) bool {
	substitution, ok := part.(*syntax.CmdSubst)
	if !ok || len(substitution.Stmts) != 1 {
		return false
	}
	call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == "cat"
}

func (r *runner) maskedParam(p *syntax.ParamExp) syntax.WordPart {
	unknown := &syntax.Lit{Value: Unknown}
	if p.Param == nil || p.Flags != nil || len(p.Modifiers) > 0 {
		return unknown
	}
	name := p.Param.Value
	v := r.lookup(name)
	if index, isWord := p.Index.(*syntax.Word); p.Index != nil && (!isWord || index.Lit() != "@" && index.Lit() != "*") {
		if v.Kind == expand.Associative {
			if !isWord || !Known(r.literal(index)) {
				return unknown
			}
		} else if i, known := r.number(p.Index); !known || !Known(v.Str) || i >= len(v.List) && isOpenEnded(v.List) {
			if r.spent += (variable{Variable: v}).size(); r.exhausted() {
				return unknown
			}
			return &syntax.Lit{Value: r.anyOf(v.List)}
		}
	}
	if p.Exp == nil && p.Slice == nil && p.Repl == nil && !p.Length && !p.Excl {
		return p
	}
	if r.exhausted() || len(v.Str) > longestValue/32 {
		return unknown
	}
	r.spent += slowCost
	if p.Exp != nil && p.Exp.Op >= syntax.DefaultUnset && p.Exp.Op <= syntax.AssignUnsetOrNull {
		return r.withDefault(p)
	}
	if p.Slice != nil {
		_, knownStart := r.number(p.Slice.Offset)
		if _, knownLength := r.number(p.Slice.Length); !knownStart || !knownLength && p.Slice.Length != nil {
			return unknown
		}
	}
	if !Known(v.Str) || isOpenEnded(v.List) && p.Slice == nil {
		return unknown
	}
	return p
}

// withDefault follows ${name:-default} and its like.
func (r *runner) withDefault(p *syntax.ParamExp) syntax.WordPart {
	name := p.Param.Value
	switch {
	case p.Exp.Op == syntax.ErrorUnset || p.Exp.Op == syntax.ErrorUnsetOrNull:
		return &syntax.ParamExp{Param: p.Param, Index: p.Index}
	case !r.presumedUnset(name):
		return p
	case p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull:
		r.assign(name, r.literal(p.Exp.Word))
		return p
	}
	return &syntax.ParamExp{Param: &syntax.Lit{Value: neverSet}, Exp: p.Exp}
}

// presumedUnset reports whether a default applies to an unknown variable:
// neither the command line nor this process's environment has it.
func (r *runner) presumedUnset(name string) bool {
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		_, given := r.vars["@"]
		return !given
	}
	_, assigned := r.vars[name]
	_, inherited := os.LookupEnv(name)
	return !assigned && !inherited && syntax.ValidName(name) && r.value(name) == Unknown && !r.observer.Watches(name, false)
}
