package text

import (
	"os"
	"path/filepath"
	"testing"
)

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
		`It costs $5.\nOr $6.`:          true,
		`Set $HOME\n$PATH too`:          true,
		`So $a \neq b$ and $\nabla f$.`: false,
		`It is now /[^\n]+/ instead.`:   false,
		`Ignore web\node_modules too.`:  false,
		"No escapes.":                   false,
	} {
		if got := HasTypedLineBreak(s); got != want {
			t.Errorf("%q: got %v", s, got)
		}
	}
}

func TestNamesFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "NOTES"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for s, want := range map[string]bool{
		"@notes.md": true, "@-": true, "@/tmp/body": true, "@./body": true, "@~/body": true, `@C:\body`: true, "@NOTES": true,
		"NOTES": false, "@": false, "@copilot": false, "@acme/reviewers": false, "@acme/core@1.2.3": false, "@codex see a.go": false,
	} {
		if name, got := NamesFile(s, dir); got != want || got && "@"+name != s {
			t.Errorf("%q: got %q and %t", s, name, got)
		}
	}
}
