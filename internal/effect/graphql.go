package effect

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"

	"gh-safe/internal/shell"
)

// A mutation is what a GraphQL request names in order to change it.
type mutation struct {
	ids          []string
	repositories []string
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
		case kind == "ID":
			key = "id"
		case !declared && isGeneratedID(value):
			key = "id"
		case kind == "String" || !declared && len(f.keys) == 2:
			key = doc.uses[f.keys[1]]
		}
		doc.arguments = append(doc.arguments, field{[]string{key}, value})
	}
	for _, arg := range doc.arguments {
		if key := arg.keys[0]; isIDKey(key) && isNodeID(arg.value) {
			m.ids = append(m.ids, arg.value)
		} else if key == "repositoryNameWithOwner" {
			m.repositories = append(m.repositories, arg.value)
		}
	}
	return m, doc.mutates
}

// A document is what the guard needs of a GraphQL text.
type document struct {
	mutates   bool
	arguments []field           // the constants in its mutations
	types     map[string]string // of variables, without [ ] and !
	uses      map[string]string // the argument that each variable is given to
}

// readDocument goes by tokens, since a text with unknown parts does not parse.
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
		case isName && depth == 0 && !inHeader:
			inMutation = strings.ReplaceAll(t.Value, unknownName, "") == "mutation"
			inHeader = inMutation || !strings.Contains(t.Value, unknownName)
		case !inMutation:
		case isName && depth == 0 && last.Value == "mutation" && operation != "" && shell.Known(operation):
			inMutation = t.Value == operation
		case t.Kind == lexer.Colon:
			key = last.Value
		case isName && last.Kind == lexer.Dollar:
			doc.uses[t.Value] = key
		case isName && depth == 0 && (last.Kind == lexer.Colon || last.Kind == lexer.BracketL && beforeLast.Kind == lexer.Colon):
			doc.types[key] = t.Value
		case strings.Contains(t.Value, unknownName):
		case t.Kind == lexer.String && depth == 0 && doc.types[key] == "ID": // a default
			doc.arguments = append(doc.arguments, field{[]string{"id"}, t.Value})
		case t.Kind == lexer.String || isName && last.Kind == lexer.Colon: // the shell may have taken the quotes
			doc.arguments = append(doc.arguments, field{[]string{key}, t.Value})
		}
		last, beforeLast = t, last
	}
}

func isIDKey(key string) bool {
	key = strings.TrimSuffix(key, "s")
	return key == "id" || key == "inReplyTo" || strings.HasSuffix(key, "Id") && key != "clientMutationId"
}

func (w *Write) addID(s string) {
	if isNodeID(s) {
		w.IDs = append(w.IDs, s)
	}
}

func isIDPart(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' || r == '=')
}

// isNodeID reports whether s has the form of a node id. A made-up one often has
// no more than the prefix in common with a real one.
func isNodeID(s string) bool {
	prefix, rest, _ := strings.Cut(s, "_")
	if prefix != "" && len(prefix) <= 8 && unicode.IsUpper(rune(prefix[0])) && rest != "" {
		return !strings.ContainsFunc(prefix+strings.ReplaceAll(rest, ".", ""), func(r rune) bool { return !isIDPart(r) })
	}
	return isLegacyID(s)
}

// isGeneratedID is [isNodeID] for a place where other text may stand. What
// follows the prefix of a real id is a packed array, in base64.
func isGeneratedID(s string) bool {
	_, rest, _ := strings.Cut(s, "_")
	return isLegacyID(s) || isNodeID(s) && len(rest) >= 8 && slices.Contains([]string{"kg", "kw", "lA", "lQ"}, rest[:2])
}

// isLegacyID recognises the base64 of a text such as "05:Issue123".
func isLegacyID(s string) bool {
	if len(s) < 12 || len(s) > 200 {
		return false
	}
	start, err := base64.StdEncoding.DecodeString(s[:8])
	length, kind, _ := strings.Cut(string(start), ":")
	return err == nil && strings.HasPrefix(length, "0") && strings.Trim(length, "0123456789") == "" && kind != "" && unicode.IsUpper(rune(kind[0]))
}
