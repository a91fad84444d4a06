package verify_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/origin"
	"gh-safe/verify"
)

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
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// A fixture is a machine whose origin is acme/widgets, and a GitHub that also
// has a stranger's pull request just like ours. It needs no process, so it is
// quick, and in a synctest bubble its waits take no time.
type fixture struct {
	t       tester
	hub     *fakehub.Hub
	pull    *fakehub.Pull
	dir     string
	notices []string

	open func() *verify.Session // if not nil, the machine has a real checkout
}

var seven = verify.Name{Arg: "7"}

func newFixture(t tester) *fixture {
	dir, err := os.MkdirTemp("", "verify")
	must(err)
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		must(os.Setenv(name, dir)) // a journal of its own
	}
	hub := fakehub.New()
	t.Cleanup(func() {
		hub.Close()
		must(os.RemoveAll(dir))
	})
	hub.AddRepo("stranger/jobs").AddPull(7, "feature").AddThread("a.go", 10, "Missing nil check")
	return &fixture{t: t, hub: hub, pull: hub.AddRepo("acme/widgets").AddPull(7, "feature"), dir: dir}
}

// inBubble runs test on a fake clock.
func inBubble(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(t)) })
}

// session stands for one run of the program.
func (f *fixture) session() *verify.Session {
	if f.open != nil {
		return f.open()
	}
	config := git.Config{{Key: "remote.origin.url", Value: "git@github.com:acme/widgets.git"}}
	return &verify.Session{Checkout: origin.New(git.Runner{Dir: f.dir}, config), Report: f, Transport: f.hub.Transport()}
}

func (f *fixture) Responded(verify.Receipt) {}
func (f *fixture) Progress(string)          {}
func (f *fixture) Notice(message string) {
	f.hub.Edit(func() { f.notices = append(f.notices, message) })
}

func fixAndResolve(path string) verify.Answer {
	return verify.Answer{Selector: verify.Selector{Path: path}, Body: &verify.Body{Text: "Fixed."}, Then: verify.Resolve}
}

// answer runs one reply or resolve, and checks its exit code and outcomes.
func (f *fixture) answer(a verify.Answer, code exit.Code, outcomes ...verify.Outcome) error {
	f.t.Helper()
	receipts, err := f.session().Answer(f.t.Context(), seven, a)
	f.expect(receipts, err, code, outcomes...)
	return err
}

func (f *fixture) expect(receipts []verify.Receipt, err error, code exit.Code, outcomes ...verify.Outcome) {
	f.t.Helper()
	var got []verify.Outcome
	for _, r := range receipts {
		got = append(got, r.Outcome)
	}
	if exit.CodeOf(err) != code || !slices.Equal(got, outcomes) {
		f.t.Fatalf("exit %d (%v) with %v, want exit %d with %v", exit.CodeOf(err), err, got, code, outcomes)
	}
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
