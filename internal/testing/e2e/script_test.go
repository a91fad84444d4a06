//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
)

func TestTheReadmesTranscriptIsTheDemos(t *testing.T) {
	demo := newUser(t).withClone().run("script/demo")
	readme, err := os.ReadFile(filepath.Join(project, "README.md"))
	check(t, err)
	transcript := regexp.MustCompile("(?s)```console\n(.*?)```").FindSubmatch(readme)[1]
	// The README leaves lines out, and changes none.
	for line := range strings.Lines(string(transcript)) {
		var found bool
		if _, demo, found = strings.Cut(demo, line); !found {
			t.Fatalf("the demo does not go on with: %s", line)
		}
	}
}

func TestSmoke(t *testing.T) {
	u := newInstalledUser(t)
	smoke := filepath.Join(project, "script", "smoke")
	u.Pull.AddThread("a.go", 10, "A thread to answer")
	u.Pull.AddCheck(fakehub.Check{Name: "test", State: "FAILURE", Log: "--- FAIL: TestRetry\n"})
	expect(t, u.run(smoke, "--copilot", "--reviewer", fakehub.Reviewer, "7"), "Every write was confirmed", "holds: a failed check")

	u.Hub.Edit(func() { u.Hub.Denied, u.Hub.HideDenials = []fakehub.Op{fakehub.OpResolve}, true })
	if out, err := u.command("", smoke, "7").CombinedOutput(); err == nil {
		t.Errorf("a write that failed went unnoticed:\n%s", out)
	}
}

func TestOurOwnWorkflows(t *testing.T) {
	world.Need(t, "actionlint", "zizmor")
	u := newInstalledUser(t).in(project)
	workflows, err := filepath.Glob(filepath.Join(project, ".github", "workflows", "*.yml"))
	check(t, err)
	for _, linter := range [][]string{{"actionlint"}, {"zizmor", "--offline"}, {"gh", "safe", "workflow", "check"}} {
		u.run(append(linter, workflows...)...)
	}
}
