package yamltree

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestAliasesAndMerges(t *testing.T) {
	root, err := Parse("---\nbase: &base {a: 1.10, b: on}\nuse:\n  <<: [*base]\n  b: own\n  c:\n---\n")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	root.Get("use").Scalars("", func(key string, n Node) { got = append(got, fmt.Sprintf("%s=%s@%d", key, n.Text, n.Line)) })
	if want := "b=own@5 a=1.10@2"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x]\n")
	for i := range 40 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for source, want := range map[string]string{
		"a: b: c":                "1: not valid YAML",
		"a: 1\nb:\n\t- c":        "3: not valid YAML",
		"a: 1\nb: *nothing":      "2: not valid YAML: unknown anchor",
		"a: 1\nb: 2\na: 3":       `3: the key "a" is given twice`,
		"a: 1\nb: &b [*b]":       "2: *b refers to itself",
		"a: 1\n---\nb: 2":        "2: a second YAML document",
		bomb.String():            "22: aliases make the file larger",
		"a: 1\nmention: @claude": "2: not valid YAML",
	} {
		if _, err := Parse(source); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Parse(%.40q) = %v, want %s", source, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &a {b: [c, ~]}\nd: {<<: *a}\ne: |\n  f\n")
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := Parse(source); err != nil {
			if failure, ok := errors.AsType[*Error](err); !ok || failure.Line < 1 {
				t.Errorf("an error without a line: %v", err)
			}
		}
	})
}
