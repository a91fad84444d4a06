package effect

import (
	"cmp"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/guard/shell"
	"gh-safe/internal/nodeid"
)

// A mutation is what a GraphQL request names in order to change it.
type mutation struct {
	ids          []string // every value that is given where GitHub expects an id
	repositories []string
	texts        []Text
	admin        endpoint.AdminAction
}

// readMutation reports whether a GraphQL request is a mutation. An id counts
// only where GitHub reads it as one: in a body, it is text.
func readMutation(fields []field) (m mutation, isMutation bool) {
	doc := readDocument(valueOf(fields, "query"), valueOf(fields, "operationName"))
	for _, f := range fields {
		if len(f.keys) < 2 || f.keys[0] != "variables" {
			continue
		}
		key, value := f.keys[len(f.keys)-1], strings.TrimSpace(f.value)
		switch kind, declared := doc.types[f.keys[1]]; {
		case kind == "ID", !declared && nodeid.Is(value):
			key = "id"
		case kind == "String" || !declared && len(f.keys) == 2:
			key = doc.uses[f.keys[1]]
		}
		doc.arguments = append(doc.arguments, field{[]string{key}, value, f.fromFile})
	}
	for _, arg := range doc.arguments {
		if key := arg.keys[0]; endpoint.IsIDField(key) {
			m.ids = append(m.ids, arg.value)
		} else if key == endpoint.RepositoryField {
			m.repositories = append(m.repositories, arg.value)
		}
	}
	m.texts = fieldTexts(doc.arguments)
	for _, name := range doc.calls {
		m.admin = cmp.Or(m.admin, endpoint.MutationAdmin(name, func(key string) string { return valueOf(doc.arguments, key) }))
	}
	return m, doc.mutates
}

// A document is what the guard needs of a GraphQL text.
type document struct {
	mutates   bool
	calls     []string          // the names of the mutations that it calls
	arguments []field           // the constants in its mutations
	types     map[string]string // of variables, without [ ] and !
	uses      map[string]string // the argument that each variable is given to
}

// readDocument reads a GraphQL text token by token, because a text with unknown parts
// does not parse.
func readDocument(text, operation string) document {
	const unknownName = "unknown__part"
	doc := document{types: map[string]string{}, uses: map[string]string{}}
	tokens := lexer.New(&ast.Source{Input: strings.ReplaceAll(text, shell.Unknown, unknownName)})
	var last, beforeLast lexer.Token
	var key string
	var depth int
	var inMutation, inHeader bool
	for {
		t, err := tokens.ReadToken()
		if err != nil || t.Kind == lexer.EOF {
			return doc
		}
		switch isName := t.Kind == lexer.Name; {
		case t.Kind == lexer.Comment:
			continue
		case t.Kind == lexer.BraceL:
			depth++
			doc.mutates = doc.mutates || inMutation
		case t.Kind == lexer.BraceR:
			if depth--; depth == 0 {
				inMutation, inHeader = false, false
			}
		case isName && depth == 0 && !inHeader: // query, mutation or fragment
			inMutation = strings.ReplaceAll(t.Value, unknownName, "") == "mutation"
			inHeader = inMutation || !strings.Contains(t.Value, unknownName)
		case !inMutation:
		case isName && depth == 0 && last.Value == "mutation" && operation != "" && shell.Known(operation): // its name
			inMutation = t.Value == operation
		case t.Kind == lexer.ParenL && depth == 1:
			doc.calls = append(doc.calls, last.Value)
		case t.Kind == lexer.Colon:
			key = last.Value
		case isName && last.Kind == lexer.Dollar:
			doc.uses[t.Value] = key
		case isName && depth == 0 && (last.Kind == lexer.Colon || last.Kind == lexer.BracketL && beforeLast.Kind == lexer.Colon): // $key: Type
			doc.types[key] = t.Value
		case t.Kind == lexer.String && depth == 0 && doc.types[key] == "ID": // a default
			doc.arguments = append(doc.arguments, field{keys: []string{"id"}, value: strings.ReplaceAll(t.Value, unknownName, shell.Unknown)})
		case t.Kind == lexer.String || t.Kind == lexer.BlockString || isName && last.Kind == lexer.Colon: // the shell may have taken the quotes
			doc.arguments = append(doc.arguments, field{keys: []string{key}, value: strings.ReplaceAll(t.Value, unknownName, shell.Unknown)})
		}
		last, beforeLast = t, last
	}
}

// addID notes what was typed where an id belongs. That may be a list which the
// shell did not split, or an unknown value with an id for a fallback.
func (w *Write) addID(s string) {
	typed := nodeid.Resembles
	if !shell.Known(s) {
		typed = nodeid.Is
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(s, shell.Unknown, " ")) {
		if typed(word) {
			w.IDs = append(w.IDs, word)
			return
		}
	}
}
