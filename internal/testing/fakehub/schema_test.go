package fakehub

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func TestSchemaIsPartOfGitHubs(t *testing.T) {
	path := os.Getenv("GH_SAFE_SCHEMA")
	if path == "" {
		t.Skip("GH_SAFE_SCHEMA does not name GitHub's published schema")
	}
	published, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	theirs := parseSchema(t, string(published))
	for _, ours := range parseSchema(t, schemaText) {
		their := theirs.ForName(ours.Name)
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

func parseSchema(t *testing.T, text string) ast.DefinitionList {
	t.Helper()
	document, err := parser.ParseSchema(&ast.Source{Input: text})
	if err != nil {
		t.Fatal(err)
	}
	return document.Definitions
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
