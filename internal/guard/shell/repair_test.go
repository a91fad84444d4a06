package shell

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Bash accepts each of these. The parser alone rejects most.
var lateMistakes = []string{
	"p \"`f()` and `if` and `a |` and `<b>` and `it's` and `)` and `\"`\"",
	"p `}` `a && ` `for`",
	"p \"```go\nfunc f() {\n```\"",
	"p \"$(q \"`f()`\")\" '`' \\` $'\\'`' # `",
	`p "${{ x }}" ${a b} "${}" ${a.b} ${1x} "${a[}" "${#a b}" "${a:}"`,
	`p "${x.y ? "a" : "b"}"`,
	"p $((1 +)) $((a b)) $[1 +] $(()); ((a b)); (())",
	"((q) && q); p $((q); (q))",
	"p <<E\n${{ x }} `f()` $(if) $((a b))\nE",
	"p <<E\n` $(\nE",
	"p <<-'E' <<F\n\t` ${\n\tE\n${\nF",
	"x=$(p <<'E'\ntext\nE)",
	"x=\"$(p <<E\nit's `f()`\nE\n)\"",
	"time ! p",
	"export A-B=1; let; ! ! p",
	"for ((i = 0; i < 1; i++)); do p \"`f()` $((1 << 2))\"; done",
	"x=$(case a in a) p \"`f()` \";; esac)",
	"[[ a =~ ^(a|b)$ ]] && p \"`f()` \" @(a|b) <<<'`'",
	"p() { q \"`f()` \"; }",
}

func TestWhatBashAcceptsIsReadToTheEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script := strings.Join(rapid.SliceOfN(rapid.SampledFrom(lateMistakes), 1, 2).Draw(t, "parts"), "\n") + "\nlast"
		stmts, source, err := parse(script)
		if err != nil || source[stmts[len(stmts)-1].Pos().Offset():] != "last" {
			t.Fatalf("%v in:\n%s", err, repair(script))
		}
	})
}

// With -n, Bash reads a script and runs none of it.
func TestBashAcceptsTheSamples(t *testing.T) {
	if version, _ := exec.CommandContext(t.Context(), "bash", "--version").Output(); !strings.Contains(string(version), "version 5") {
		t.Skip("needs Bash 5")
	}
	for _, script := range lateMistakes {
		if out, err := exec.CommandContext(t.Context(), "bash", "-n", "-O", "extglob", "-c", script).CombinedOutput(); err != nil {
			t.Errorf("%s\n%s", script, out)
		}
	}
}

func FuzzRepair(f *testing.F) {
	for _, script := range lateMistakes {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if repaired := repair(script); len(repaired) > 20*len(script)+40 {
			t.Errorf("it grew to %d bytes", len(repaired))
		}
		if stmts, source, _ := parse(script); len(stmts) > 0 && stmts[len(stmts)-1].Pos().Offset() > uint(len(source)) {
			t.Error("a statement lies outside its text")
		}
	})
}
