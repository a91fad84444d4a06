package guard

import (
	"context"
	"fmt"
	"os"
	"slices"

	"gh-safe/internal/exit"
)

// SelfTest judges two samples for each rule, and fails if a verdict is wrong.
// No sample depends on a checkout or a grant.
func SelfTest(ctx context.Context) error {
	var wrong []string
	for _, r := range rules() {
		call := Call{Command: r.denies, Dir: os.TempDir(), Sandboxed: func() bool { return true }}
		if d := Judge(ctx, call); d == nil || d.Rule != r.name {
			wrong = append(wrong, fmt.Sprintf("%s did not deny: %s", r.name, r.denies))
		}
		call.Command = r.allows
		if d := Judge(ctx, call); d != nil {
			wrong = append(wrong, fmt.Sprintf("%s denied: %s", d.Rule, r.allows))
		}
	}
	if ctx.Err() != nil || len(wrong) == 0 {
		return ctx.Err()
	}
	return exit.Failed.Errorf("the guard failed its self-test").List(wrong...).
		Hint("check that git is on PATH and can read its settings: git config --list")
}

// SampleDenial returns a command that is denied anywhere, sandbox or not, by a
// rule that is not skipped. It means the same to PowerShell.
func SampleDenial(skip ...Rule) (string, bool) {
	for _, r := range rules() {
		if r.name != BlanketAdd && !slices.Contains(skip, r.name) {
			return r.denies, true
		}
	}
	return "", false
}
