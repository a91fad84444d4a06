package locate

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/testing/published"
)

// Each route must be a valid query, and an answer of its shape must lead to its end.
func TestEveryRouteIsInGitHubsSchema(t *testing.T) {
	schema := published.Schema(t)
	for _, query := range []string{nodesQuery(usualTypes...), nameQuery, headQuery} {
		if _, errs := gqlparser.LoadQueryWithRules(schema, query, nil); errs != nil {
			t.Error(errs)
		}
	}
	routes := 0
	for _, typ := range schema.PossibleTypes["Node"] {
		if routeOf(typ.Name) == "" {
			continue
		}
		routes++
		document, errs := gqlparser.LoadQueryWithRules(schema, nodesQuery(typ.Name), nil)
		if errs != nil {
			t.Errorf("%s: %v", typ.Name, errs)
			continue
		}
		var n node
		answer := answerTo(document.Operations[0].SelectionSet[0].(*ast.Field).SelectionSet[1])
		if err := json.Unmarshal([]byte(answer), &n); err != nil || n.end().NameWithOwner+n.end().URL+n.end().Login != "end" {
			t.Errorf("%s: %s leads nowhere: %v", typ.Name, answer, err)
		}
	}
	if routes < 40 {
		t.Errorf("only %d types have a route, so a name is misspelt", routes)
	}
}

func answerTo(selection ast.Selection) string {
	field, ok := selection.(*ast.Field)
	if !ok {
		return answerTo(selection.(*ast.InlineFragment).SelectionSet[0])
	}
	value := `"end"`
	if len(field.SelectionSet) > 0 {
		value = answerTo(field.SelectionSet[0])
	}
	if field.Definition.Type.Elem != nil {
		value = "[" + value + "]"
	}
	return `{"` + field.Name + `": ` + value + `}`
}

// Mutations such as addReaction take any type that has a certain interface.
func TestWhatAnInterfaceStandsForCanBeFound(t *testing.T) {
	schema := published.Schema(t)
	for name := range strings.FieldsSeq("Assignable Labelable Lockable Minimizable Reactable Subscribable Votable ProjectV2FieldCommon") {
		for _, typ := range schema.PossibleTypes[name] {
			if slices.Contains(typ.Interfaces, "Node") && routeOf(typ.Name) == "" && endpoint.NodeScope("", typ.Name) != endpoint.Account {
				t.Errorf("%s, which is %s, has no route", typ.Name, name)
			}
		}
	}
}
