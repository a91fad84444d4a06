package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/writelog"
)

func TestWhatIsLogged(t *testing.T) {
	m := testMachine(t)
	t.Setenv("GH_SAFE_ALLOW", "")
	for _, args := range [][]string{{"init", m.Dir}, {"-C", m.Dir, "remote", "add", "origin", "https://github.com/acme/widgets"}} {
		if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for command, want := range map[string][]string{
		"go test ./...":                   nil,
		"gh pr view 7":                    nil,
		"gh safe comment -b hi":           nil, // it logs itself
		"gh issue close 3; gh pr ready 7": {"allowed gh issue close acme/widgets", "allowed gh pr ready acme/widgets"},
		"gh pr ready 7; gh issue close 3 -R stranger/jobs": {"refused gh issue close stranger/jobs cross-origin"},
		"git commit --no-verify":                           {"refused command acme/widgets bypass"},
	} {
		_, sample := codex().Sample(m, m.Dir, command)
		before := len(readLog(t))
		codex().Answer(t.Context(), m, strings.NewReader(string(sample)))
		var got []string
		for _, e := range readLog(t)[before:] {
			rule, _, _ := strings.Cut(e.Reason, ":")
			got = append(got, strings.TrimSpace(fmt.Sprint(e.Outcome, " ", e.Action, " ", e.Repository, " ", rule)))
			if e.Source != writelog.Guard || e.Agent != "codex" || e.Directory != m.Dir || e.Text != command {
				t.Errorf("%s: logged %+v", command, e)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestALogThatCannotBeWrittenChangesNothing(t *testing.T) {
	m := testMachine(t)
	writeFiles(t, m, map[string]string{"gh-safe": "a file where the state directory should be"})
	_, sample := claude().Sample(m, t.TempDir(), hidden)
	if got := claude().Answer(t.Context(), m, strings.NewReader(string(sample))); !claude().Denies(got) {
		t.Errorf("answered %q", got)
	}
}

func readLog(t *testing.T) (entries []writelog.Entry) {
	t.Helper()
	dir, _ := writelog.Dir()
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		for line := range bytes.Lines(readFile(file)) {
			var e writelog.Entry
			if err := json.Unmarshal(line, &e); err != nil {
				t.Fatal(err)
			}
			entries = append(entries, e)
		}
	}
	return entries
}
