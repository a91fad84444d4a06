package verify_test

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"mvdan.cc/sh/v3/shell"

	"gh-safe/cmd"
	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/ui"
	"gh-safe/origin"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

const (
	confirmed   = protocol.Confirmed
	unchanged   = protocol.Unchanged
	unconfirmed = protocol.Unconfirmed
	failed      = protocol.Failed
	skipped     = protocol.Skipped

	fixAndResolve = "reply 7 --path a.go -b Fixed. --resolve"

	aReply = "ThreadReply" // in the text of a request that replies
)

var mine = fakehub.By(fakehub.Maintainer)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	Context() context.Context
}

func TestMain(m *testing.M) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GH_") || strings.HasPrefix(name, "GITHUB_") {
			must(os.Unsetenv(name))
		}
	}
	must(os.Setenv("GH_TOKEN", fakehub.Token))
	must(os.Setenv("GH_CONFIG_DIR", "no-such-directory"))
	debug.SetGCPercent(800) // Thousands of short runs make much garbage and keep little.
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// A fixture is a machine whose origin is acme/widgets, and a GitHub that also
// has a stranger's pull request just like ours. It runs commands in this process
// and has no git, so it is quick. In a synctest bubble its waits take no time.
type fixture struct {
	t    tester
	hub  *fakehub.Hub
	pull *fakehub.Pull
	dir  string // the machine's home

	checkout  *origin.Checkout
	transport func() http.RoundTripper // gives each run connections of its own
}

func newFixture(t tester) *fixture {
	hub := fakehub.New()
	t.Cleanup(hub.Close)
	hub.AddRepo("stranger/jobs").AddPull(7, "feature").AddThread("a.go", 10, "Missing nil check")
	f := &fixture{t: t, hub: hub, pull: hub.AddRepo("acme/widgets").AddPull(7, "feature"), transport: hub.Transport}
	f.moveToNewMachine()
	f.checkout = origin.New(git.Runner{Dir: f.dir}, git.Config{{Key: "remote.origin.url", Value: "git@github.com:acme/widgets.git"}})
	f.setenv("PATH", "")
	return f
}

func (f *fixture) setenv(name, value string) {
	old := os.Getenv(name)
	f.t.Cleanup(func() { must(os.Setenv(name, old)) })
	must(os.Setenv(name, value))
}

// moveToNewMachine makes later runs know nothing of what earlier runs have stored.
func (f *fixture) moveToNewMachine() {
	dir, err := os.MkdirTemp("", "verify")
	must(err)
	f.t.Cleanup(func() { must(os.RemoveAll(dir)) })
	f.dir = dir
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "LocalAppData"} {
		f.setenv(name, dir)
	}
}

// inBubble runs test on a fake clock.
func inBubble(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(t)) })
}

// A ran is a command that has ended.
type ran struct {
	code           exit.Code
	stdout, stderr string
}

// exec runs a command line, with or without "gh safe" before it.
func (f *fixture) exec(ctx context.Context, line, stdin string) ran {
	args, err := shell.Fields(strings.TrimPrefix(line, "gh safe "), nil)
	must(err)
	var stdout, stderr strings.Builder
	streams := &ui.IO{In: strings.NewReader(stdin), Out: &stdout, Err: &stderr}
	finder := &target.Finder{Checkout: f.checkout, Options: github.Options{Notify: streams.Notice, Transport: f.transport()}}
	code := cmd.Run(ctx, streams, finder, args)
	return ran{code, stdout.String(), stderr.String()}
}

// outcomes returns those of the printed receipts.
func (r ran) outcomes() []protocol.Outcome {
	var outcomes []protocol.Outcome
	for line := range strings.Lines(r.stdout) {
		word, _, _ := strings.Cut(line, " ")
		if outcome := protocol.Outcome(word); slices.Contains([]protocol.Outcome{confirmed, unchanged, unconfirmed, failed, skipped}, outcome) {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

// hinted returns what follows the text in each hint that has it.
func (r ran) hinted(text string) []string {
	var commands []string
	for line := range strings.SplitSeq(r.stderr, "\n") {
		if _, command, ok := strings.Cut(line, text); ok && strings.HasPrefix(line, "hint: ") {
			commands = append(commands, command)
		}
	}
	return commands
}

func (r ran) finishers() []string { return r.hinted("to finish, run: ") }

// run runs a command line, and checks its exit code and outcomes.
func (f *fixture) run(line string, code exit.Code, outcomes ...protocol.Outcome) ran {
	f.t.Helper()
	return f.expect(f.exec(f.t.Context(), line, ""), code, outcomes...)
}

// batch is run for a batch file on standard input.
func (f *fixture) batch(content string, code exit.Code, outcomes ...protocol.Outcome) ran {
	f.t.Helper()
	return f.expect(f.exec(f.t.Context(), "batch 7 --file -", content), code, outcomes...)
}

func (f *fixture) expect(r ran, code exit.Code, outcomes ...protocol.Outcome) ran {
	f.t.Helper()
	if r.code != code || !slices.Equal(r.outcomes(), outcomes) {
		f.t.Fatalf("exit %d with %v, want exit %d with %v\n%.3000s%.3000s", r.code, r.outcomes(), code, outcomes, r.stdout, r.stderr)
	}
	return r
}

// says checks that the command's standard error holds each text.
func (f *fixture) says(r ran, texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.stderr, text) {
			f.t.Fatalf("standard error lacks %q:\n%s", text, cmp.Or(r.stderr, "(empty)"))
		}
	}
}

// handle returns the handle of the first thread that the flags select.
func (f *fixture) handle(selector string) string {
	return strings.TrimSpace(f.run("threads 7 --state all --json handle --jq '.[0].handle' "+selector, exit.OK).stdout)
}

// wrote checks all that has been written to the hub.
func (f *fixture) wrote(want ...fakehub.Op) {
	f.t.Helper()
	var got []fakehub.Op
	for _, w := range f.hub.Writes() {
		got = append(got, w.Op)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("the hub took %v, want %v", got, want)
	}
}
