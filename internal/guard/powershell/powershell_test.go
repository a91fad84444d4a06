package powershell_test

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"gh-safe/internal/guard/powershell"
)

var translations = map[string]string{
	`gh pr ready 2>&1 > $null`:    `''gh pr ready > /dev/null 2>&1`,
	`GH a | Out-Null`:             `''gh a | :`,
	`cd ..\jobs; done 'it''s'`:    `cd ../jobs ''done 'it'\''s'`,
	`$env:x = "a$B"`:              `export X="$( printf '%s\n' ''a"${ps_B}" )"`,
	"gh a `\n b # c":              `''gh a b`,
	`if ($a) { x } else { y }`:    `{ condition "$( printf '%s\n' "${ps_A}" )" if condition; then ''x fi if condition; then ''y fi }`,
	`1, 2 | % { x $_.Name }`:      `printf '%s\n' 1 2 | { while read -r ps__; do ''x "$unknown" done }`,
	`Set-Content a.txt -Value $v`: `{ printf '%s\n' "${ps_V}" > a.txt }`,
}

func TestToShell(t *testing.T) {
	for script, want := range translations {
		if got := strings.Join(strings.Fields(powershell.ToShell(script)), " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

// A translation that did not parse would hide every command after the error.
func FuzzToShell(f *testing.F) {
	for script := range translations {
		f.Add(script)
	}
	f.Add("foreach ($t in @('a', \"b\")) { [void](& $x @a) }; function F { $q = @'\nx\n'@ }")
	f.Add("[Environment]::SetEnvironmentVariable('a', 'b'); irm -Uri x -Headers @{ a = 1 }; exit (1); Set-Item env:a b")
	f.Fuzz(func(t *testing.T, script string) {
		translated := powershell.ToShell(script)
		if _, err := syntax.NewParser().Parse(strings.NewReader(translated), ""); err != nil {
			t.Errorf("%q becomes\n%s\n%v", script, translated, err)
		}
	})
}
