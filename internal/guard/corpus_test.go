package guard_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gh-safe/internal/guard"
	"gh-safe/internal/text"
)

type sample struct{ where, want, checkout, command string }

func corpus(tb testing.TB) []sample {
	tb.Helper()
	files, _ := filepath.Glob("testdata/corpus/*.txt")
	var samples []sample
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		var want, checkout string
		for i, line := range strings.Split(string(data), "\n") {
			if heading, ok := strings.CutPrefix(line, "== "); ok {
				want, checkout, _ = strings.Cut(heading, " in ")
			} else if more, ok := strings.CutPrefix(line, "|"); ok {
				samples[len(samples)-1].command += "\n" + strings.TrimPrefix(more, " ")
			} else if line != "" {
				samples = append(samples, sample{fmt.Sprintf("%s:%d", file, i+1), want, cmp.Or(checkout, "plain"), line})
			}
		}
	}
	if len(samples) == 0 {
		tb.Fatal("the corpus is empty")
	}
	return samples
}

func TestCorpus(t *testing.T) {
	for _, s := range corpus(t) {
		if got := verdict(t, callIn(s.checkout, s.command)); got != s.want {
			t.Errorf("%s: got %s, want %s\n%s", s.where, got, s.want, s.command)
		}
	}
}

func shellSample(t *testing.T) *rapid.Generator[sample] {
	return rapid.SampledFrom(corpus(t)).Filter(func(s sample) bool {
		// The others do not parse as Bash.
		return s.checkout != "powershell" && !strings.Contains(s.command, "unterminated") && !strings.Contains(s.command, "for f (")
	})
}

func TestWrappingKeepsTheVerdict(t *testing.T) {
	wrappers := []func(string) string{
		func(s string) string { return "(\n" + s + "\n)" },
		func(s string) string { return "{\n" + s + "\n}" },
		func(s string) string { return "bash -c " + text.Quote(s) },
		func(s string) string { return "eval " + text.Quote(s) },
		func(s string) string { return "timeout 9 env A=b sh -ec " + text.Quote(s) },
		func(s string) string { return "wrapped() {\n" + s + "\n}; wrapped" },
		func(s string) string { return "if test -f x; then\n" + s + "\nfi" },
		func(s string) string { return "for once in 1; do\n" + s + "\ndone" },
		func(s string) string { return "make >/dev/null || true\n" + s + "\nls 2>/dev/null" },
	}
	samples := shellSample(t)
	rapid.Check(t, func(r *rapid.T) {
		s := samples.Draw(r, "sample")
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 1, 3).Draw(r, "wrappers") {
			s.command = wrappers[i](s.command)
		}
		if got := verdict(t, callIn(s.checkout, s.command)); got != s.want {
			r.Fatalf("got %s, want %s\n%s", got, s.want, s.command)
		}
	})
}

func TestTextIsData(t *testing.T) {
	for _, s := range corpus(t) {
		if strings.Contains(s.want, "secret") {
			continue // a token is a secret in any text
		}
		quoted := text.Quote(s.command)
		command := "echo " + quoted + "; git commit -m " + quoted + "; gh label create " + quoted + "; gh issue create -F - <<'END'\n" + s.command + "\nEND"
		if got := verdict(t, callIn("sandbox", command)); got != "pass" {
			t.Errorf("%s: as text, it is denied by %s", s.where, got)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, s := range corpus(f) {
		f.Add(s.command, s.checkout == "powershell")
	}
	f.Fuzz(func(t *testing.T, command string, powerShell bool) {
		// A made-up host must not start ssh, and without git the fuzzer is many times faster.
		t.Setenv("PATH", "")
		call := callIn("sandbox", command)
		call.PowerShell = powerShell
		if first, second := verdict(t, call), verdict(t, call); first != second {
			t.Errorf("judged as %s, then as %s", first, second)
		}
	})
}

func TestTheManualsExamples(t *testing.T) {
	data, err := os.ReadFile("../../docs/guard.md")
	if err != nil {
		t.Fatal(err)
	}
	sections := strings.Split(string(data), "\n### `")[1:]
	if len(sections) != len(guard.Rules()) {
		t.Fatalf("the manual has %d rules, want %d", len(sections), len(guard.Rules()))
	}
	row := regexp.MustCompile("(?m)^\\| ``? ?(.*?) ?``? \\| ``? ?(.*?) ?``? \\|$")
	for _, section := range sections {
		rule, _, _ := strings.Cut(section, "`")
		section, _, _ = strings.Cut(section, "\n## ")
		for _, cells := range row.FindAllStringSubmatch(section, -1) {
			for i, want := range []string{rule, "pass"} {
				command := strings.ReplaceAll(cells[i+1], `\|`, "|")
				if got := verdict(t, callIn("sandbox", command)); got != want {
					t.Errorf("%s: got %s, want %s", command, got, want)
				}
			}
		}
	}
}
