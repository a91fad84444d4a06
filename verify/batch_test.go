package verify_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/verify"
	"gh-safe/verify/target"
)

func TestTheProblemsOfABatchFile(t *testing.T) {
	for content, want := range map[string]string{
		`{"path":"a","Body":"x"}`:                    `entry 1 (line 1): "Body" is an unknown key`,
		`{"path":"a","body":"x","body":"y"}`:         `"body" is given twice`,
		`{"path":"","resolve":true}`:                 `"path" must be text`,
		`{"thread":null,"line":1,"resolve":true}`:    `"thread" must be text`,
		`{"line":"3","resolve":true}`:                `"line" must be a whole number`,
		`{"line":0,"resolve":true}`:                  `"line" must be a whole number`,
		`{"line":1,"resolve":"yes"}`:                 `"resolve" must be true or false`,
		`{"line":1,"resolve":false}`:                 `neither "body" nor`,
		`{"resolve":true}`:                           `selects no thread`,
		`{"line":1,"resolve":true,"reason":"fixed"}`: `must be one of`,
		`{"line":1,"body":"x","reason":"invalid"}`:   `a reason can be given only when the thread is resolved`,
		`[7]`:                                                    `it is not an object`,
		"[\n{\"line\":1,\"resolve\":true},\n]":                   `line 3: bad JSON`,
		"[\n{\"line\":1,\"resolve\":true}":                       `line 2: bad JSON`,
		"[{\"line\":1,\"resolve\":true}]\n\n[]":                  `line 3: bad JSON: there is more after the array`,
		"\n{'line':1}\n{\"line\":1,\"x\":1}":                     "line 2: bad JSON: invalid character '\\'' looking for beginning of object key string\nentry 2 (line 3)",
		"{\"line\":1,\n\"body\":\"a\nb\"}":                       `line 2: bad JSON`,
		`{"line":1,"body":"` + strings.Repeat("é", 65537) + `"}`: `65537 characters`,
		strings.Repeat("{}\n", 100_000):                          `more than 5000 entries`,
	} {
		_, err := verify.ParseBatch(content, false)
		e, ok := errors.AsType[*exit.Error](err)
		if !ok || e.Code != exit.Failed || !strings.Contains(e.Error()+strings.Join(e.Items, "\n"), want) {
			t.Errorf("%.60q: got %#v, want %q", content, e, want)
		}
	}
}

func TestEveryLayoutGivesTheSameAnswers(t *testing.T) {
	type entry struct {
		Path    string `json:"path"`
		Line    int    `json:"line,omitempty"`
		Body    string `json:"body"`
		Resolve bool   `json:"resolve"`
	}
	word := rapid.StringMatching(`x[a\n{}\[\]",\\日]{0,8}`)
	entries := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) entry {
		return entry{word.Draw(t, "path"), rapid.IntRange(0, 9).Draw(t, "line"), word.Draw(t, "body"), rapid.Bool().Draw(t, "resolve")}
	}), 1, 8)
	rapid.Check(t, func(t *rapid.T) {
		want := entries.Draw(t, "entries")
		var b strings.Builder
		encoder := json.NewEncoder(&b)
		encoder.SetIndent("", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		if rapid.Bool().Draw(t, "array") {
			_ = encoder.Encode(want)
		} else {
			for _, e := range want {
				b.WriteString(rapid.SampledFrom([]string{"", "\n \n"}).Draw(t, "gap"))
				_ = encoder.Encode(e)
			}
		}
		got, err := verify.ParseBatch(b.String(), false)
		if err != nil || len(got) != len(want) {
			t.Fatalf("%d answers, %v", len(got), err)
		}
		for i, a := range got {
			if (entry{a.Path, a.Line, a.Body.Text, a.Then == verify.Resolve}) != want[i] {
				t.Fatalf("entry %d is %+v", i+1, a)
			}
		}
	})
}

func FuzzParseBatch(f *testing.F) {
	f.Add(`[{"path":"a","line":1,"body":"x","resolve":true,"reason":"invalid"},]`)
	f.Add("{\"thread\":\"abc1234\",\"outdated\":true,\"includeResolved\":true,\"body\":\"x\"}\n{\"match\":")
	f.Fuzz(func(t *testing.T, content string) {
		answers, err := verify.ParseBatch(content, false)
		if err != nil && len(answers) > 0 {
			t.Fatalf("%d answers, %v", len(answers), err)
		}
		for _, a := range answers {
			if a.Selector == (target.Selector{}) || a.Body == nil && a.Then == "" || a.Body != nil && a.Body.Validate() != nil {
				t.Fatalf("took %+v", a)
			}
		}
	})
}
