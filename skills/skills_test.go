package skills

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gh-safe/internal/testing/fakehub/world"
)

func TestGhInstallsTheSkill(t *testing.T) {
	world.Need(t, "gh")
	project, _ := filepath.Abs("..")
	w := world.Enter(t)
	if exec.Command("gh", "skill", "--help").Run() != nil && os.Getenv("GH_SAFE_REQUIRE_TOOLS") == "" {
		t.Skip("this gh is too old to have skills")
	}
	gh := func(args ...string) {
		if out, err := exec.Command("gh", args...).CombinedOutput(); err != nil {
			t.Fatalf("gh %v: %v\n%s", args, err, out)
		}
	}
	if err := os.CopyFS("copy/skills", os.DirFS(filepath.Join(project, "skills"))); err != nil {
		t.Fatal(err)
	}
	gh("skill", "publish", "copy", "--dry-run") // checks it against the specification
	gh("skill", "install", project, "gh-safe", "--from-local", "--agent", "claude-code", "--scope", "user")

	installed, err := os.ReadFile(filepath.Join(w.Home, ".claude", "skills", "gh-safe", "SKILL.md"))
	if text := Instructions(); err != nil || !strings.HasPrefix(text, "## GitHub writes\n") || !strings.HasSuffix(string(installed), text) {
		t.Errorf("installed %q (%v), want it to end with %q", installed, err, text)
	}
}
