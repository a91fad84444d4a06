package guard_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"gh-safe/internal/guard"
	"gh-safe/origin"
)

func TestRulesAnswerWhenGitHangs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	// This git ends only when the test removes it.
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\n(while [ -e \"$0\" ]; do sleep 1; done)\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	call := callIn("plain", `git push --force origin main >/dev/null; gh pr comment 7 -b 'a\nb'; gh safe allow a/b`)
	if got, want := verdict(t, call), "self-grant bypass mangled-body suppressed-output"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Stored grants belong to origin. While git cannot name it, another one would not help.
func TestNoGrantIsAskedForWithoutGit(t *testing.T) {
	t.Setenv("PATH", "")
	got := guard.Explain(t.Context(), callIn("plain", "git commit --no-verify"))
	if !got.GitFailed || got.Denial == nil || strings.Contains(got.Denial.Reason(), "gh safe allow") {
		t.Errorf("got %+v and %+v, want a denial that blames git", got, got.Denial)
	}
}

func TestTheHintNamesTheMangledField(t *testing.T) {
	denial := guard.Judge(t.Context(), callIn("plain", "gh api repos/acme/widgets/issues -f title=@title.txt"))
	if denial == nil || !strings.Contains(denial.Reason(), "-F title=@FILE") {
		t.Errorf("got %+v, want a hint with -F title=@FILE", denial)
	}
}

// The grant that a denial asks for must let the command and its kind through.
func TestOneAllowIsEnough(t *testing.T) {
	for checkout, kinds := range map[string][][]string{
		"plain": {
			{"git commit --no-verify -m a", "git push --no-verify", "HUSKY=0 git commit -m b", "git rebase --no-verify main", "rtk git commit -nm c"},
			{"cd ../jobs && git push", "gh pr create -R stranger/jobs --fill", "gh api repos/stranger/jobs/labels -f name=a", "cd ../jobs; gh safe push"},
			{"gh secret set KEY --org stranger", "gh issue close 1 -R stranger/any", "gh project close 1 --owner stranger"},
			{"gh repo edit --visibility public", "gh api -X DELETE repos/acme/widgets/rulesets/1"},
		},
		"fork": {{"gh pr create --fill", "gh pr comment -b hi", "gh pr edit 7 --add-label a"}},
		"bare": {{"git remote add origin hub:acme/new", "gh issue close 1 -R acme/new"}},
	} {
		for _, kind := range kinds {
			t.Setenv("XDG_STATE_HOME", t.TempDir())
			first := callIn(checkout, kind[0])
			_, hinted, _ := strings.Cut(guard.Judge(t.Context(), first).Reason(), "directory: gh safe allow ")
			word, _, _ := strings.Cut(hinted, "\n")
			grant, err := origin.ParseGrant(strings.Trim(word, "'"), "github.com")
			project, _ := origin.Open(t.Context(), first.Dir)
			if err != nil || project.Allow(t.Context(), time.Now().Add(time.Hour), grant) != nil {
				t.Fatalf("%s: cannot allow %q", kind[0], word)
			}
			for _, command := range kind {
				if got := verdict(t, callIn(checkout, command)); got != "pass" {
					t.Errorf("after allowing %s, %s is denied by %s", word, command, got)
				}
			}
		}
	}
}

func TestAToolIsTiedToItsNumber(t *testing.T) {
	for number, want := range map[string]string{`"issue_number": 7`: "pass", `"pullNumber": 7`: "pass", `"issue_number": 8`: "cross-origin"} {
		call := callIn("granted", "")
		call.Tool, call.Arguments = "mcp__github__add_comment", json.RawMessage(`{"owner": "parent", "repo": "widgets", `+number+"}")
		if got := verdict(t, call); got != want {
			t.Errorf("%s: got %s, want %s", number, got, want)
		}
	}
}

func TestASecretsValueIsFoundAndNeverShown(t *testing.T) {
	const value = "made-up-0123456789abcdef"
	t.Setenv("SIGNING_KEY", value)
	for _, body := range []string{value, "$SIGNING_KEY", "$(env)"} {
		d := guard.Judge(t.Context(), callIn("plain", `gh pr comment 7 -b "see `+body+`"`))
		if d == nil || d.Rule != guard.Secret || strings.Contains(d.Reason(), value) {
			t.Errorf("%s: got %v", body, d)
		}
	}
}
