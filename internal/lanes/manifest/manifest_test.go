package manifest

import (
	"errors"
	"strings"
	"testing"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/google/go-cmp/cmp"

	"gh-safe/internal/exit"
)

var sample = heredoc.Doc(`
	version: 1
	install:
	  repository: acme/gh-safe
	  version: v1.0.0
	x-shared: &shared
	  engine: claude
	  prompt: Look at ${{ this }}.
	agents:
	  review:
	    <<: *shared
	    trigger: pull_request
	    paths: go.mod
	  helper:
	    <<: *shared
	    trigger: comment
	    allow-users: [acme, "dependabot[bot]"]
	    push-to-pr: true
`)

func TestParseFillsInDefaults(t *testing.T) {
	got, err := Parse(sample)
	if err != nil {
		t.Fatal(err)
	}
	want := &Manifest{
		Install: Install{Line: 2, Repository: "acme/gh-safe", Version: "v1.0.0"},
		Agents: []Agent{{
			Name: "review", Line: 9, Trigger: PullRequest, Paths: []string{"go.mod"}, Mention: "@review", MinRole: "admin",
			Engine: Claude, Confined: true, TimeoutMinutes: 30, Prompt: "Look at ${{ this }}.", Output: Report, Title: "Changes by the review agent",
		}, {
			Name: "helper", Line: 13, Trigger: Comment, Mention: "@helper", MinRole: "admin", AllowUsers: []string{"acme", "dependabot[bot]"},
			Engine: Claude, Confined: true, TimeoutMinutes: 30, Prompt: "Look at ${{ this }}.", Output: Patch, Title: "Changes by the helper agent", PushToPR: true,
		}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"sha256"}, got.Install.Missing()); diff != "" {
		t.Error(diff)
	}
}

func mistakes(source string) string {
	_, err := Parse(source)
	failure, ok := errors.AsType[*exit.Error](err)
	if !ok {
		return ""
	}
	if len(failure.Items) == 0 {
		return failure.Error()
	}
	return strings.Join(failure.Items, "\n")
}

// Each edit of the sample is one mistake, at one line.
func TestMistakesNameTheLine(t *testing.T) {
	for _, tt := range []struct{ old, new, want string }{
		{"version: 1\n", "\n", "1: the manifest must state its format"},
		{"version: 1\n", "version: 2\nnews: true\n", `1: format version "2" is not known`},
		{"acme/gh-safe", "OWNER/gh-safe", "3: repository must be OWNER/REPO with a real owner"},
		{"v1.0.0", "latest", "4: version must be a release's tag"},
		{"version: v1.0.0", "sha256: abc", "4: sha256 must be 64"},
		{"engine: claude", "engine: clod", "6: engine must be claude, codex, copilot or command"},
		{"  review:", "  Re view:", "9: an agent's name must be"},
		{"  helper:", "  review:", `13: the key "review" is given twice`},
		{"  review:", "  bad: text\n  review:", "9: bad must be a map"},
		{"trigger: pull_request", "trigger: push", "11: trigger must be pull_request, schedule, manual or comment"},
		{"trigger: pull_request", "trigger: [pull_request]", "11: trigger must be text"},
		{"    trigger: pull_request\n", "", "9: review needs a value for trigger"},
		{"trigger: pull_request", "trigger: manual", "12: paths is only for trigger: pull_request"},
		{"pull_request\n    paths: go.mod", "schedule", "9: review needs a value for cron"},
		{"pull_request\n    paths: go.mod", "schedule\n    cron: 0 24 * * *", "12: cron must be five"},
		{"pull_request\n    paths: go.mod", "manual\n    output: patch\n    push-to-pr: true", "13: push-to-pr is only for trigger"},
		{"paths: go.mod", "title: Hello", "12: title is only for output: patch"},
		{"paths: go.mod", "paths: '!docs/**'", "12: paths only leaves out"},
		{"paths: go.mod", "issue: 3", "12: issue is only for"},
		{"paths: go.mod", "command: make", "12: command is only for engine: command"},
		{"paths: go.mod", "engine: command", "9: review needs a value for command"},
		{"paths: go.mod", "prompt-file: a.md", "12: give prompt or prompt-file"},
		{"paths: go.mod", "prompt:", "12: review needs a value for prompt"},
		{"paths: go.mod", "prompt-file: ../a.md\n    prompt:", "12: prompt-file must be a path"},
		{"paths: go.mod", "timeout-minutes: 0", "12: timeout-minutes must be a number from 1 to 360"},
		{"paths: go.mod", "secrets: [A, B]", "12: claude takes one secret"},
		{"paths: go.mod", "secrets: GITHUB_TOKEN", "12: secrets must be the name of a repository secret"},
		{"paths: go.mod", "engine-version: latest", "12: engine-version must be an exact version"},
		{"paths: go.mod", "secrets: {KEY: example.com}", "12: claude takes one secret, its key, and knows the host"},
		{"paths: go.mod", "hosts: https://example.com/", "12: hosts must be a host without https://"},
		{"paths: go.mod", "hosts: '*.com'", "12: hosts must be a host"},
		{"paths: go.mod", "check: make test", "12: check is only for output: patch"},
		{"paths: go.mod", "issues: true", "12: issues is only for trigger: comment"},
		{"paths: go.mod", "setup: echo ${{ github.head_ref }}", "12: setup cannot hold an Actions expression"},
		{"paths: go.mod", "setup: make\n    engine: command\n    command: agent", "12: setup is only for a confined engine"},
		{"paths: go.mod", "secrets: KEY\n    hosts: example.com\n    engine: command\n    command: agent", "12: with hosts, each secret needs the host"},
		{"paths: go.mod", "secrets: {KEY: }\n    engine: command\n    command: agent", "12: KEY needs the host"},
		{"paths: go.mod", "secrets: {KEY: '*.example.com'}\n    engine: command\n    command: agent", "12: a secret's host must be one host"},
		{"pull_request\n    paths: go.mod", "manual\n    output: review", "12: output: review needs a pull request"},
		{"push-to-pr: true", "push_to_PR: true", `17: unknown key "push_to_PR"; did you mean push-to-pr?`},
		{"push-to-pr: true", "exclude: ../notes", "17: exclude must be a pattern"},
		{"push-to-pr: true", "allow-paths: .", "17: allow-paths must be a pattern"},
		{"push-to-pr: true", "push-to-pr: maybe", "17: push-to-pr must be true or false"},
		{"push-to-pr: true", "mention: @helper", "17: not valid YAML"},
		{"push-to-pr: true", `mention: "it's"`, "17: mention must be one word"},
		{"push-to-pr: true", "title: ${{ github.event.comment.body }}", "17: title cannot hold an Actions expression"},
		{"push-to-pr: true", `title: "a\nb"`, "17: title must be one line"},
		{"push-to-pr: true", `exclude: "[a"`, "17: exclude must be a pattern"},
	} {
		got := mistakes(strings.Replace(sample, tt.old, tt.new, 1))
		if !strings.HasPrefix(got, Path+":"+tt.want) || strings.Contains(got, "\n") {
			t.Errorf("with %q: got %q, want only %q", tt.new, got, tt.want)
		}
	}
}

func TestACommandIsConfinedWhenItNamesHosts(t *testing.T) {
	for keys, want := range map[string]bool{
		"secrets: KEY": false, "hosts: []": true, "hosts: example.com": true, "secrets: {KEY: example.com}": true,
	} {
		m, err := Parse("version: 1\nagents: {a: {trigger: manual, engine: command, command: agent, prompt: Go., " + keys + "}}")
		if err != nil || m.Agents[0].Confined != want {
			t.Errorf("with %s: got %+v, %v", keys, m, err)
		}
	}
}

func TestAllMistakesAreListedInOrder(t *testing.T) {
	got := mistakes("colour: red\nversion: 1\nagents:\n  a: {trigger: manual, prompt: Go.}\n")
	if want := Path + `:1: unknown key "colour"` + "\n" + Path + ":4: a needs a value for engine"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCron(t *testing.T) {
	for schedule, want := range map[string]bool{
		"17 6 * * 1": true, "*/15 0-6,22 1 jan-MAR MON-FRI": true, "20/15 * * * *": true,
		"@daily": false, "* * * *": false, "60 * * * *": false, "0 0 0 * *": false, "0 0 * * 7": false, "*/0 * * * *": false, "1- * * * *": false,
	} {
		if got := isCron(schedule); got != want {
			t.Errorf("isCron(%q) = %v", schedule, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, source string) {
		if got := mistakes(source); got != "" && (!strings.HasPrefix(got, Path+":") || strings.HasPrefix(got, Path+":0")) {
			t.Errorf("a mistake without a line: %s", got)
		}
	})
}
