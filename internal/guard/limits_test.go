package guard_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

const (
	hiddenWrite = "gh gist create notes.md >/dev/null"
	megabyte    = 1 << 20
)

// fill repeats s to about size bytes.
func fill(s string, size int) string { return strings.Repeat(s, size/len(s)) }

func nest(open, inner, closing string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

type extreme struct{ name, checkout, command string }

// extremes returns commands that would take long or much memory to follow
// faithfully. Each also holds a hidden write, which must still be found.
func extremes() []extreme {
	after := func(name, script string) extreme { return extreme{name, "plain", script + "\n" + hiddenWrite} }
	before := func(name, script string) extreme { return extreme{name, "plain", hiddenWrite + "\n" + script} }
	const size = megabyte / 4
	return []extreme{
		after("here-document", "cat >notes.md <<'EOF'\n"+fill("gh pr merge --admin `x` $y\n", megabyte)+"EOF"),
		after("expanding here-document", "body=$(cat <<EOF\n"+fill("text $a and ${b}\n", megabyte)+"EOF\n)\ngh gist create -d \"$body\""),
		after("long query", "gh api graphql -f query='mutation {"+fill(`a(id: "x") { b } `, megabyte)+"}'"),
		after("deep JSON", "gh api graphql --input - <<< '"+nest(`{"a":`, "1", "}", 9000)+"'"),
		after("recursion", "f() { f; f; }; f"),
		after("fork bomb", ":() { : | : & }; :"),
		{"call after long loops", "plain", "for i in {1..999}; do for j in {1..999}; do a; done; done; sh -c '" + hiddenWrite + "'"},
		after("recursive eval", `x='eval "$x"; eval "$x"'; eval "$x"`),
		after("recursive trap", `f() { trap f EXIT INT; trap f EXIT; }; (f)`),
		after("call tree", numbered("f%[1]d() { f%[2]d; f%[2]d; f%[2]d; }\n", 40)+"f0"),
		after("doubling variable", "x=ab; "+strings.Repeat("x=$x$x; ", 500)+"echo $x"),
		after("doubling in loops", "x='a b'; for i in {1..999}; do for j in {1..999}; do x=$x$x; echo $x; done; done"),
		after("doubling array", "a=(x); "+strings.Repeat(`a=("${a[@]}" "${a[@]}"); `, 500)),
		after("doubling file", "echo x >f; "+strings.Repeat("cat f f >>f; y=$(cat f); ", 500)),
		after("doubling parameters", "set -- a; "+strings.Repeat(`set -- "$@" "$@"; `, 500)),
		after("doubling replacement", "x=aaaaaaaa; "+strings.Repeat("x=aaaa${x//a/$x}; ", 500)),
		after("doubling arithmetic", numbered("v%[1]d=v%[2]d+v%[2]d; ", 60)+"v60=1; echo $((v0))"),
		after("doubling alias", "gh alias set a 'a $1$1 $1$1 $1$1'; gh a "+fill("x", size)),
		after("recursive alias", `git -c alias.a='!git a; git a' a; gh alias set a '!gh a; gh a'; gh a`),
		after("braces", "echo "+strings.Repeat("{1..99999999} "+strings.Repeat("{a,b}", 30)+" ", 500)),
		after("wide printf", strings.Repeat("printf %9999999s a; ", 500)),
		after("endless loops", "while :; do :; done; for ((;;)); do :; done; echo a >f; while read l; do echo a >>f; done <f"),
		after("nested loops", nest("for i in 1 2 $x; do ", "y=$y$i", "; done", 50)),
		after("long list", strings.Repeat("a && b || ", 4000)+"c"),
		after("long test chain", strings.Repeat("[ -f a ] && x=1 && ", 4000)+"c"),
		after("long pipeline", strings.Repeat("cat | ", 8000)+"cat"),
		after("long elif", "if a; then :; "+numbered("elif a; then v%d=%d; ", 8000)+"fi"),
		after("many variables", numbered("v%d=%d; (:); ", 15000)),
		after("many wrappers", fill("env xargs command ", size)+"true"),
		after("many directories", numbered("cd /none/%d/%d; git push; ", 5000)),
		after("deep directory", fill("cd a; git push; ", size/4)),
		after("many remotes", numbered("git remote add r%d ../%d; git push -f; ", 3000)),
		after("many edits", "echo '"+fill("a", size)+"' >x; "+strings.Repeat("cp x .env; cp x .cursor/a.json; rm a; ", 3000)),
		after("many rejected backticks", "echo \""+fill("`f()` and ", size)+"\""),
		after("many rejected documents", fill("cat <<E\n${{ a }} `\nE\n", size)),
		after("many backticks in a body", "gh gist list \""+fill("`a` ", size/8)+"\""),
		before("open brackets", "echo `f()` "+fill("(( ${ ", megabyte)),
		{"deep subshells", "plain", nest("( ", hiddenWrite, " )", 2000)},
		{"deep substitutions", "plain", nest("echo $(", hiddenWrite, ")", 200)},
		before("too deep subshells", nest("( ", "a", " )", megabyte/4)),
		before("too deep substitutions", nest("$(", "a", ")", megabyte/3)),
		before("too deep expansions", "echo "+nest("${a:-", "a", "}", megabyte/6)),
		before("deep expansions", "echo "+nest("${a:-", "a", "}", 2000)),
		before("deep tests", "[[ "+fill("a && ", size)+"a ]]"),
		before("long sum", "echo $(("+fill("1+", megabyte)+"1))"),
		{"deep PowerShell", "powershell", "gh gist create a | Out-Null\n" + nest("({", "a", "})", megabyte/4)},
		{"long PowerShell", "powershell", "$a = @'\n" + fill("it's\n", megabyte) + "'@\n" + fill("a `\n", size) + "\ngh gist create a | Out-Null"},
	}
}

func TestExtremesAreBounded(t *testing.T) {
	for _, e := range extremes() {
		t.Run(e.name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if got := verdict(t, callIn(e.checkout, e.command)); got != "suppressed-output" {
				t.Errorf("got %s, want suppressed-output", got)
			}
			runtime.ReadMemStats(&after)
			// All that was ever allocated, which is far more than was held at once.
			if allocated := (after.TotalAlloc - before.TotalAlloc) / megabyte; allocated > 400 {
				t.Errorf("allocated %d MB", allocated)
			}
		})
	}
}

func BenchmarkExtremes(b *testing.B) {
	for _, e := range extremes() {
		b.Run(e.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				verdict(b, callIn(e.checkout, e.command))
			}
		})
	}
}

func BenchmarkJudge(b *testing.B) {
	for _, bench := range []struct{ name, command string }{
		{"ordinary", "go test ./... 2>&1 | tail"},
		{"read", "gh pr view 7 --json title"},
		{"write", "gh pr comment 7 -b hi"},
		{"push", "git add a.go && git commit -m 'Fix it' && git push -u origin HEAD"},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				verdict(b, callIn("plain", bench.command))
			}
		})
	}
}
