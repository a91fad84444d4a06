package fakehub

import (
	"fmt"
	"slices"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"gh-safe/internal/testing/published"
)

func TestSchemaIsPartOfGitHubs(t *testing.T) {
	theirs := published.Schema(t).Types
	document, err := parser.ParseSchema(&ast.Source{Input: schemaText})
	if err != nil {
		t.Fatal(err)
	}
	for _, ours := range document.Definitions {
		their := theirs[ours.Name]
		if their == nil {
			t.Errorf("GitHub has no %s", ours.Name)
			continue
		}
		theirFacts := facts(their)
		for _, fact := range facts(ours) {
			if !slices.Contains(theirFacts, fact) {
				t.Errorf("GitHub's %s has no %s", ours.Name, fact)
			}
		}
	}
}

// facts lists everything that a definition promises.
func facts(d *ast.Definition) []string {
	list := slices.Concat([]string{string(d.Kind)}, d.Interfaces, d.Types)
	for _, value := range d.EnumValues {
		list = append(list, value.Name)
	}
	for _, field := range d.Fields {
		list = append(list, fmt.Sprintf("%s: %s = %s", field.Name, field.Type, field.DefaultValue))
		for _, arg := range field.Arguments {
			list = append(list, fmt.Sprintf("%s(%s: %s = %s)", field.Name, arg.Name, arg.Type, arg.DefaultValue))
		}
	}
	return list
}
