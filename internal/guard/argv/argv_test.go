package argv_test

import (
	"fmt"
	"strings"
	"testing"

	"gh-safe/internal/guard/argv"
)

const syntax argv.Syntax = "message,m= all,a sign,S? no-verify,n"

func TestParse(t *testing.T) {
	for _, c := range []struct {
		parse      func([]string) argv.Line
		args, want string
	}{
		{syntax.Parse, "x -am hi y", "[{all } {message hi}] [x y]"},
		{syntax.Parse, "-ma", "[{message a}] []"},
		{syntax.Parse, "-m=a --message=b --message --all", "[{message a} {message b} {message --all}] []"},
		{syntax.Parse, "-S x -San", "[{sign } {sign an}] [x]"},
		{syntax.Parse, "--other x - -- -a", "[{other }] [x - -a]"},
		{syntax.Parse, "--mess x -m", "[{mess } {message }] [x]"},
		{syntax.ParseAbbreviated, "--mess x --no-verif --no-verify-more", "[{message x} {no-verify } {no-verify-more }] []"},
		{syntax.ParseLeading, "-m hi run -a", "[{message hi}] [run -a]"},
	} {
		line := c.parse(strings.Fields(c.args))
		if got := fmt.Sprint(line.Flags, line.Operands); got != c.want {
			t.Errorf("%s: got %s, want %s", c.args, got, c.want)
		}
	}
}

func TestOn(t *testing.T) {
	for args, want := range map[string]bool{
		"": false, "-n": true, "--no-verify=true": true, "--no-verify=false": false, "-n --verify": false, "--verify -n": true,
	} {
		if got := syntax.Parse(strings.Fields(args)).On("no-verify"); got != want {
			t.Errorf("%q: got %t, want %t", args, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("x -am hi --message=b -- -a")
	f.Fuzz(func(t *testing.T, text string) {
		args := strings.Split(text, " ")
		line := syntax.ParseAbbreviated(append([]string{"--"}, args...))
		if len(line.Flags) > 0 || len(line.Operands) != len(args) {
			t.Errorf("after --, %q gives %v", args, line)
		}
		if line = syntax.ParseAbbreviated(args); len(line.Operands) > len(args) {
			t.Errorf("%q gives %v", args, line)
		}
	})
}
