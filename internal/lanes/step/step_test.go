package step

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/secret"
)

func testJob(t *testing.T) Job {
	t.Helper()
	return Job{Server: "https://github.com", Repository: "acme/widgets", RunID: "42", temp: t.TempDir()}
}

func ended(state string, r Result) *neededJob {
	n := &neededJob{Result: state}
	if r != (Result{}) {
		encoded, _ := json.Marshal(r)
		n.Outputs.Result = string(encoded)
	}
	return n
}

// These are the endings that a scripted run does not reach.
func TestACommenterIsAlwaysAnswered(t *testing.T) {
	gate, done := ended("success", Result{}), ended("success", Result{})
	gate.Outputs.Mode = "write"
	for want, needs := range map[string]Needs{
		"did not start. The run's log":                     {ended("failure", Result{}), ended("skipped", Result{}), nil},
		"nothing was changed. Its job was cancelled":       {gate, ended("cancelled", Result{}), nil},
		"may not have been applied. Its job was cancelled": {gate, done, ended("cancelled", Result{})},
		"may not have been applied. The run's log":         {gate, done, ended("failure", Result{})},
		"sent, but the job is not":                         {gate, done, ended("failure", Result{Code: exit.Unconfirmed, Problem: "502"})},
		"````\na ``` b\n````":                              {gate, done, ended("failure", Result{Code: exit.Refused, Problem: "a ``` b"})},
		"succeeded, but its result could not be read":      {gate, done, done},
		"The agent changed nothing":                        {gate, done, ended("success", Result{NothingToDo: true})},
		"There is no answer from the agent":                {gate, done, done},
	} {
		if got := testJob(t).Answer("claude", needs, ""); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheAgentCannotOfferACommandToRun(t *testing.T) {
	j, forged := testJob(t), ended("failure", Result{Problem: "a conflict", Replay: "make mischief"})
	got := j.Answer("claude", Needs{ended("success", Result{}), forged, nil}, "")
	if !strings.Contains(got, "a conflict") || strings.Contains(got, "mischief") {
		t.Errorf("got %q", got)
	}
}

func TestTheReportCannotHideTheLink(t *testing.T) {
	j := testJob(t)
	report := filepath.Join(j.temp, ReportFile)
	if err := os.WriteFile(report, []byte("<!-- \xff"+strings.Repeat("word ", maxReport)), 0o600); err != nil {
		t.Fatal(err)
	}
	gate := ended("success", Result{})
	gate.Outputs.Mode = "write"
	const link = "https://github.com/acme/widgets/pull/8"
	needs := Needs{gate, ended("success", Result{}), ended("success", Result{URL: link})}
	words, err := needs.Report(report)
	got := j.Answer("claude", needs, words)
	if err != nil || !strings.Contains(got[:200], link) || strings.Contains(got, "<!--") || len(got) > 1<<20 {
		t.Errorf("got %d bytes, %v: %.300q", len(got), err, got)
	}
}

func TestAResultIsOneLine(t *testing.T) {
	failure := exit.Refused.Errorf("a conflict").List("a\nmode=write", strings.Repeat("é", maxProblem))
	output := ResultOf(failure).Output()
	if strings.Count(output, "\n") != 1 || len(output) > 2*maxProblem {
		t.Errorf("got %s", output)
	}
}

func TestTheLogHoldsNoSecretHoweverItIsWritten(t *testing.T) {
	const key = "made-up-key-0123456789"
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{key, "\n", "\r", "::stop-commands::x", "##[error]", "text"})).Draw(t, "pieces")
		var log strings.Builder
		w := &logWriter{to: &log, secrets: secret.Set{{Name: "KEY", Value: key}}}
		for rest := strings.Join(pieces, ""); rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "n")
			fmt.Fprint(w, rest[:n])
			rest = rest[n:]
		}
		w.finish()
		for line := range strings.Lines(log.String()) {
			if !strings.HasPrefix(line, "| ") || strings.Contains(line, key) || strings.Contains(line, "##[") || strings.Contains(line, "\r") {
				t.Fatalf("the log has %q", line)
			}
		}
	})
}
