package effect

import (
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/guard/shell"
)

func FuzzMutation(f *testing.F) {
	f.Add(`{"query": "mutation($t: [ID!]) { a(id: \"I_kwDOK9x2Fc5a\", b: $t) }", "variables": {"t": ["PR_x"]}}`)
	f.Add(`{query: "mutation { a(id: \"I_x\") }", n: ` + shell.Unknown + `}`)
	f.Fuzz(func(t *testing.T, content string) {
		m, _ := readMutation(jsonFields(content))
		var w Write
		for _, id := range m.ids {
			w.addID(id)
		}
		if slices.ContainsFunc(w.IDs, func(id string) bool { return !shell.Known(id) || strings.ContainsAny(id, " \n") }) {
			t.Errorf("took %q for ids", w.IDs)
		}
	})
}
