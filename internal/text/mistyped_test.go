package text

import "testing"

func TestHasTypedLineBreak(t *testing.T) {
	for s, want := range map[string]bool{
		`Fixed.\n\nSee the test.`:       true,
		`## Summary\n\n- one\n- two`:    true,
		`one\ntwo`:                      true,
		`Done.\r\nThanks`:               true,
		`It's done.\nThat's all.`:       true,
		`First. \n\n Second.`:           true,
		"Run `a`\\n`b`":                 true,
		"```go\\nreturn nil\\n```":      true,
		"Split on `\\n` here.":          false,
		"``a`\\n``":                     false,
		`Split on \n, and not on \r\n.`: false,
		`It prints "done\n" twice.`:     false,
		`Compare with '\n' instead.`:    false,
		`Saved in C:\new\notes.txt.`:    false,
		`See src\Utils\names.go`:        false,
		`The pattern \s*\n is wrong.`:   false,
		"Real\nbreaks, and a\\nb.":      false,
		"No escapes.":                   false,
	} {
		if got := HasTypedLineBreak(s); got != want {
			t.Errorf("%q: got %v", s, got)
		}
	}
}
