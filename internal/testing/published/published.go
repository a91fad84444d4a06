// Package published loads GitHub's published GraphQL schema for tests. The schema is
// not part of this project: GH_SAFE_SCHEMA names a copy of it.
package published

import (
	"os"
	"regexp"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// Schema returns the schema, or skips the test if there is none.
func Schema(t testing.TB) *ast.Schema {
	t.Helper()
	path := os.Getenv("GH_SAFE_SCHEMA")
	if path == "" {
		t.Skip("GH_SAFE_SCHEMA does not name GitHub's published schema")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	// GitHub puts @deprecated in places that the specification forbids.
	deprecated := regexp.MustCompile(`@deprecated(\(\s*reason:\s*"(\\.|[^"\\])*"\s*\))?`)
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: deprecated.ReplaceAllString(string(text), "")})
	if err != nil {
		t.Fatal(err)
	}
	return schema
}
