package effect

import (
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/shell"
)

func TestNodeIDs(t *testing.T) {
	for _, c := range []struct {
		s                  string
		looksSo, generated bool
	}{
		{"PRRT_kwDOK9x2Fc5aB3dE", true, true},
		{"U_kgDOAB12cw", true, true},
		{"PVTI_lADOAB12cM4AaBcDzgE", true, true},
		{"MDU6SXNzdWUxMjM0NTY=", true, true},
		{"MDExOlB1bGxSZXF1ZXN0MQ==", true, true},
		{"PRRT_abc", true, false},
		{"PRRT_kwDO...", true, false},
		{"NOT_PLANNED", true, false},
		{"PRRT_kwDOK9x2" + shell.Unknown, false, false},
		{"snake_case_name", false, false},
		{"I_think so", false, false},
		{"aGVsbG8gd29ybGQh", false, false},
		{"47fc9ee4", false, false},
		{"", false, false},
	} {
		if isNodeID(c.s) != c.looksSo || isGeneratedID(c.s) != c.generated {
			t.Errorf("%q: got %t and %t, want %t and %t", c.s, isNodeID(c.s), isGeneratedID(c.s), c.looksSo, c.generated)
		}
	}
}

func FuzzMutation(f *testing.F) {
	f.Add(`{"query": "mutation($t: [ID!]) { a(id: \"I_kwDOK9x2Fc5a\", b: $t) }", "variables": {"t": ["PR_x"]}}`)
	f.Add(`{query: "mutation { a(id: \"I_x\") }", n: ` + shell.Unknown + `}`)
	f.Fuzz(func(t *testing.T, content string) {
		m, _ := readMutation(jsonFields(content))
		if slices.ContainsFunc(m.ids, func(id string) bool { return !shell.Known(id) || strings.ContainsAny(id, " \n") }) {
			t.Errorf("took %q for ids", m.ids)
		}
	})
}
