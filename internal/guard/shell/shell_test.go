package shell_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gh-safe/internal/guard/shell"
	"gh-safe/internal/text"
)

// recorder keeps the runs of a program called p.
type recorder struct {
	runs    []*shell.Command
	inputs  []string
	changes []shell.Change
}

func (r *recorder) Run(c *shell.Command) {
	if c.Program == "p" {
		r.runs, r.inputs = append(r.runs, c), append(r.inputs, c.Read("-"))
	}
}
func (*recorder) Assign(string, string)     {}
func (*recorder) Matters(string) bool       { return false }
func (*recorder) Watches(string, bool) bool { return false }
func (r *recorder) Change(c shell.Change)   { r.changes = append(r.changes, c) }

func walk(script string) *recorder {
	var r recorder
	shell.Walk(script, "/nowhere", &r)
	return &r
}

func show(s string) string { return strings.ReplaceAll(s, shell.Unknown, "?") }

// Runs are separated by spaces, and their arguments by commas.
var runs = map[string]string{
	`x='a b'; p $x "$x" '$x' a\ b`:                                                     "a,b,a b,$x,a b",
	`p $x a"$(q)"b ${x:+y} ${#x} ${x#a} $((x + 1))`:                                    "?,a?b,?,?,?,?",
	`x=a.go; p ${x%.go} ${#x} ${x:2} $((2 * 3))`:                                       "a,4,go,?",
	`x=1 p $x; x=2; x=3 q; p $x`:                                                       "? 2",
	`x=1; (x=2); x=3 | q; x=4 & p $x`:                                                  "1",
	`x=1; if q; then x=2; y=3; else y=3; fi; p $x $y`:                                  "?,3",
	`x=1; q || { x=2; exit; }; p $x`:                                                   "1",
	`x=1; [ -f a ] && x=2 && p $x; p $x`:                                               "2 ?",
	`n=0; while q; do p $n; n=$((n + 1)); done`:                                        "0 ?",
	`for ((i = 0; i < 2; i++)); do p $i; done`:                                         "?",
	`a=(x y); i=1; p ${a[0]} ${a[i]} ${a[$i]}; ((i++)); p ${a[i]} $(($(p b) + 1))`:     "x,y,y b ?,?",
	`for ((i = 0; i < n; i++)); do p a; done`:                                          "a",
	`for x in a b c; do [ $x = b ] && break; p $x; done; for x in *.go; do p $x; done`: "a ?",
	`f() { local x=$1; shift; p $x "$@" $# "$3"; }; x=o; f a b; p $x`:                  "a,b,1, o",
	`case ab in b*) p 1;; a*) p 2;; *) p 3;; esac`:                                     "2",
	`case $x in a) p 1;; *) p 2;; esac`:                                                "1 2",
	`x=1; export y=2; sh -c 'p "$x" $y $0 $1' a b`:                                     "?,2,a,b",
	`printf '%s:%s\n' a 1 b 2 | while IFS=: read k v; do p $v $k; done`:                "1,a 2,b",
	`q | { read a b; read c; p "$a" "$b" "$c"; }`:                                      "?,?,?",
	`echo a b c | xargs -n2 p; q | xargs -I% p x%`:                                     "a,b c x?",
	`echo a >f; echo b >>f; p $(cat f); q >f; p $(<f)`:                                 "a,b ?",
	`case $1 in a) p "$@" $# ${2:-b};; esac`:                                           "?,?,b",
	`x=1; trap 'p $x' EXIT; (trap 'p a' 0; p b); x=2; exit`:                            "1 a b",
	`x=1; f() { local x; p "<$x>"; declare y=2; declare -g z=3; }; f; p $x $y $z`:      "<> 1,?,3",
	`f() { trap f EXIT; p a; }; f`:                                                     "a a",
	`p 1; exit; p 2`:                                                                   "1",
	"p 1\np 2; if q; then\np 3":                                                        "1 2",
	"p 1\r\np 2\r\n":                                                                   "1 2",
	"p \xff; p 2":                                                                      "? 2",
}

func TestRuns(t *testing.T) {
	for script, want := range runs {
		var got []string
		for _, c := range walk(script).runs {
			got = append(got, show(strings.Join(c.Args, ",")))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestDirectories(t *testing.T) {
	for script, want := range map[string]string{
		"cd a/../b && p":             "/nowhere/b",
		"cd a; cd /c; cd -; p":       "/nowhere/a",
		"pushd a; pushd b; popd; p":  "/nowhere/a",
		"(cd a); env -C b p":         "/nowhere/b",
		`cd "$x"; cd ..; p`:          "?",
		"if q; then cd a; fi; p":     "?",
		`x=$(cd a && pwd); cd $x; p`: "/nowhere/a",
	} {
		if got := show(filepath.ToSlash(walk(script).runs[0].Dir)); got != want {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}

func TestChanges(t *testing.T) {
	var got []string
	for _, c := range walk("echo 1 >a; echo 2 | tee -a a; mv a b; sed -i s/x/y/ c; q >/dev/null 2>&1").changes[1:] {
		got = append(got, []string{"removed", "replaced", "appended", "edited"}[c.Kind]+" "+filepath.Base(c.Path)+" "+c.Text())
	}
	if want := []string{"appended a 2\n", "removed a ", "replaced b 1\n2\n", "edited c s/x/y/"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestQuotedTextArrivesWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOf(rapid.RuneFrom([]rune("ab é$`'\"\\\n\t*{},~#;|&<>()!"))).Draw(t, "text")
		r := walk("x=" + text.Quote(s) + `; f() { p "$1" <<< "$1"; }; f "$x"; sh -c 'p "$0"' "$x" <<'END'` + "\n" + s + "\nEND")
		if len(r.runs) != 2 {
			t.Fatalf("p runs %d times", len(r.runs))
		}
		for i, c := range r.runs {
			if !slices.Equal(c.Args, []string{s}) || r.inputs[i] != s+"\n" {
				t.Fatalf("run %d gets %q and the input %q", i, c.Args, r.inputs[i])
			}
		}
	})
}

func FuzzWalk(f *testing.F) {
	for script := range runs {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		r := walk("p first\n" + script)
		if len(r.runs) == 0 || r.runs[0].OutputDiscarded() || r.runs[0].FailureExcused() {
			t.Errorf("what follows a command changes what is known of it")
		}
	})
}
