package verify_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/verify"
)

// A trial is a command, and every write that it must lead to.
type trial struct {
	run  func(context.Context, *verify.Session) ([]verify.Receipt, error)
	want []string // as [describe] gives them
}

func describe(w fakehub.Write) string {
	if w.Op == fakehub.OpPush || w.Op == fakehub.OpCreatePull || w.Op == fakehub.OpUpdatePull {
		return fmt.Sprintf("%s %s %s", w.Op, w.Repo, w.Place) // commits and numbers differ from run to run
	}
	return fmt.Sprintf("%s %s#%d %s %s", w.Op, w.Repo, w.Number, w.Place, w.Body)
}

func answerTrial(a verify.Answer, resolved bool, want ...string) func(*fixture) trial {
	return func(f *fixture) trial {
		f.pull.AddThread("b.go", 10, "Missing nil check")
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { thread.Resolved = resolved })
		return trial{func(ctx context.Context, s *verify.Session) ([]verify.Receipt, error) { return s.Answer(ctx, seven, a) }, want}
	}
}

func batchTrial(size int) func(*fixture) trial {
	return func(f *fixture) trial {
		var answers []verify.Answer
		var want []string
		for i := range size {
			path := fmt.Sprintf("f%d.go", i)
			f.pull.AddThread(path, 1, "Finding")
			answers = append(answers, fixAndResolve(path))
			want = append(want, "reply acme/widgets#7 "+path+":1 Fixed.", "resolve acme/widgets#7 "+path+":1 ")
		}
		return trial{func(ctx context.Context, s *verify.Session) ([]verify.Receipt, error) {
			return s.Batch(ctx, seven, answers, "answers.json")
		}, want}
	}
}

func requestTrial(lacks ...fakehub.Feature) func(*fixture) trial {
	return func(f *fixture) trial {
		f.hub.Edit(func() { f.hub.Lacks = lacks })
		request := verify.Request{Reviewers: []github.Actor{github.Copilot, {Login: fakehub.Reviewer}}}
		return trial{func(ctx context.Context, s *verify.Session) ([]verify.Receipt, error) {
			requested, err := s.RequestReview(ctx, seven, request)
			return requested.Receipts, err
		}, []string{"request-review acme/widgets#7  " + fakehub.Copilot, "request-review acme/widgets#7  " + fakehub.Reviewer}}
	}
}

var trials = []struct {
	name  string
	setUp func(*fixture) trial
}{
	{"reply", answerTrial(fixAndResolve("a.go"), false, "reply acme/widgets#7 a.go:10 Fixed.", "resolve acme/widgets#7 a.go:10 ")},
	{"resolve", answerTrial(verify.Answer{Selector: verify.Selector{Path: "a.go"}, Then: verify.Resolve}, false, "resolve acme/widgets#7 a.go:10 ")},
	{"unresolve", answerTrial(verify.Answer{Selector: verify.Selector{Path: "a.go"}, Then: verify.Unresolve}, true, "unresolve acme/widgets#7 a.go:10 ")},
	{"batch", batchTrial(12)},
	{"request-review", requestTrial()},
	{"request-review on an old server", requestTrial(fakehub.Features()...)},
	{"comment", func(*fixture) trial {
		return trial{func(ctx context.Context, s *verify.Session) ([]verify.Receipt, error) {
			return s.Comment(ctx, verify.Name{Arg: "feature"}, verify.CommentOptions{Body: verify.Body{Text: "Ready."}})
		}, []string{"comment acme/widgets#7  Ready."}}
	}},
}

// untilDone runs the command until it exits 0, and checks the promises after
// every run. A nonzero interrupt cuts the first run short after that long.
func (f *fixture) untilDone(tr trial, interrupt time.Duration) {
	f.t.Helper()
	for run := 1; run <= 30; run++ {
		before := len(f.hub.Writes())
		ctx, cancel := context.WithCancel(f.t.Context())
		if run == 1 && interrupt > 0 {
			time.AfterFunc(interrupt, cancel)
		}
		receipts, err := tr.run(ctx, f.session())
		cancel()

		var got []string
		for _, w := range f.hub.Writes() {
			if !slices.Contains(tr.want, describe(w)) || slices.Contains(got, describe(w)) {
				f.t.Fatalf("run %d: %q is a wrong write, or a second one", run, describe(w))
			}
			if reply := "reply acme/widgets#7 " + w.Place + " Fixed."; w.Op == fakehub.OpResolve && slices.Contains(tr.want, reply) && !slices.Contains(got, reply) {
				f.t.Fatalf("run %d: %s was resolved without its reply", run, w.Place)
			}
			got = append(got, describe(w))
		}
		switch code := exit.CodeOf(err); {
		case code == exit.OK && (len(got) != len(tr.want) || slices.ContainsFunc(receipts, func(r verify.Receipt) bool { return !r.Done() })):
			f.t.Fatalf("run %d: exit 0 with only %q on the server, and receipts %v", run, got, receipts)
		case code == exit.OK:
			return
		case code != exit.Unconfirmed && len(got) > before:
			f.t.Fatalf("run %d: exit %d (%v) says that nothing changed, but %q did", run, code, err, got[before:])
		case code == exit.Refused:
			f.t.Fatalf("run %d: a fault led to a refusal: %v", run, err)
		}
	}
	f.t.Fatalf("the command never finished")
}

func TestEveryFaultAtEveryRequest(t *testing.T) {
	for _, tt := range trials {
		var requests int
		inBubble(t, func(_ *testing.T, f *fixture) {
			f.untilDone(tt.setUp(f), 0)
			requests = len(f.hub.Requests())
		})
		for _, kind := range fakehub.FaultKinds() {
			for nth := 1; nth <= requests; nth++ {
				t.Run(fmt.Sprintf("%s/%s/%d", tt.name, kind, nth), func(t *testing.T) {
					inBubble(t, func(_ *testing.T, f *fixture) {
						tr := tt.setUp(f)
						f.hub.Inject(fakehub.Fault{Kind: kind, Nth: nth, Alias: 2})
						f.untilDone(tr, 0)
					})
				})
			}
		}
	}
}

func TestFaultsTogetherWithLagAndInterrupts(t *testing.T) {
	milliseconds := func(t *rapid.T, label string, most int) time.Duration {
		return time.Duration(rapid.IntRange(0, most).Draw(t, label)) * time.Millisecond
	}
	for _, tt := range trials {
		t.Run(tt.name, rapid.MakeCheck(func(t *rapid.T) {
			rapid.SyncTest(t, func(t *rapid.T) {
				f := newFixture(t)
				tr := tt.setUp(f)
				lag, delay := milliseconds(t, "lag", 9000), milliseconds(t, "delay", 300)
				f.hub.Edit(func() { f.hub.Lag, f.hub.Delay.Request = lag, delay })
				for range rapid.IntRange(1, 4).Draw(t, "faults") {
					f.hub.Inject(fakehub.Fault{
						Kind:  rapid.SampledFrom(fakehub.FaultKinds()).Draw(t, "kind"),
						Nth:   rapid.IntRange(1, 8).Draw(t, "request"),
						Times: rapid.IntRange(1, 3).Draw(t, "times"),
						Alias: rapid.IntRange(0, 9).Draw(t, "alias"),
						Wait:  milliseconds(t, "wait", 30000),
					})
				}
				f.untilDone(tr, milliseconds(t, "interrupt", 4000))
			})
		}))
	}
}
