package verify_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/verify/protocol"
)

// A trial is a command, and every write that it must lead to.
type trial struct {
	command, stdin string
	want           []string // as [describe] gives them
	irrevocable    bool     // GitHub cannot delete what it posts
	perHead        bool     // its post is meant again after any push
}

func (f *fixture) start(ctx context.Context, tr trial) ran { return f.exec(ctx, tr.command, tr.stdin) }

func describe(w fakehub.Write) string {
	if w.Op == fakehub.OpPush || w.Op == fakehub.OpCreatePull || w.Op == fakehub.OpUpdatePull {
		return fmt.Sprintf("%s %s %s", w.Op, w.Repo, w.Place) // Commits and numbers differ from run to run.
	}
	return fmt.Sprintf("%s %s#%d %s %s", w.Op, w.Repo, w.Number, w.Place, w.Body)
}

func answerTrial(command string, resolved bool, want ...string) func(*fixture) trial {
	return func(f *fixture) trial {
		f.pull.AddThread("b.go", 10, "Missing nil check")
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { thread.Resolved = resolved })
		return trial{command: command, want: want}
	}
}

func batchTrial(size int) func(*fixture) trial {
	return func(f *fixture) trial {
		tr := trial{command: "batch 7 --file -"}
		for i := range size {
			path := fmt.Sprintf("f%d.go", i)
			f.pull.AddThread(path, 1, "Finding")
			tr.stdin += `{"path":"` + path + `","body":"Fixed.","resolve":true}` + "\n"
			tr.want = append(tr.want, "reply acme/widgets#7 "+path+":1 Fixed.", "resolve acme/widgets#7 "+path+":1 ")
		}
		return tr
	}
}

func requestTrial(lacks ...fakehub.Feature) func(*fixture) trial {
	return func(f *fixture) trial {
		f.hub.Edit(func() { f.hub.Lacks = lacks })
		return trial{
			command: "request-review 7 --reviewer @copilot," + fakehub.Reviewer,
			want:    []string{"request-review acme/widgets#7  " + fakehub.Copilot, "request-review acme/widgets#7  " + fakehub.Reviewer},
		}
	}
}

// A namedTrial can be set up on any fixture.
type namedTrial struct {
	name  string
	setUp func(*fixture) trial
}

// trials has every write that needs no git.
var trials = []namedTrial{
	{"reply", answerTrial(fixAndResolve, false, "reply acme/widgets#7 a.go:10 Fixed.", "resolve acme/widgets#7 a.go:10 ")},
	{"resolve", answerTrial("resolve 7 --path a.go", false, "resolve acme/widgets#7 a.go:10 ")},
	{"unresolve", answerTrial("unresolve 7 --path a.go", true, "unresolve acme/widgets#7 a.go:10 ")},
	{"batch", batchTrial(12)},
	{"request-review", requestTrial()},
	{"request-review on an old server", requestTrial(fakehub.Features()...)},
	{"request-review in comments", func(*fixture) trial {
		return trial{command: "request-review 7 --reviewer @codex,@gemini,@copilot", perHead: true, want: []string{
			"comment acme/widgets#7  @codex review", "comment acme/widgets#7  /gemini review", "request-review acme/widgets#7  " + fakehub.Copilot,
		}}
	}},
	{"comment", func(*fixture) trial {
		return trial{command: "comment feature -F -", stdin: "Ready.", want: []string{"comment acme/widgets#7  Ready."}}
	}},
}

// An attempt is a trial on its way to exit 0.
type attempt struct {
	*fixture
	trial

	interrupt time.Duration // if not zero, the first run is cut short after that long
	between   func()        // happens after each run that has not finished the job

	// mayRepeat says that a post can be made twice, because GitHub shows the first one
	// too late for any run to know of it. The surplus need not be deleted then.
	mayRepeat bool
}

func (f *fixture) untilDone(tr trial) { f.t.Helper(); (&attempt{fixture: f, trial: tr}).untilDone() }

// untilDone runs the command, and then whatever the commands print to finish the job.
// It checks the promises after every run.
func (a *attempt) untilDone() {
	a.t.Helper()
	todo := []trial{a.trial}
	for run := 1; len(todo) > 0; run++ {
		if run > 200 {
			a.t.Fatalf("the job never finished")
		}
		before := len(a.hub.Writes())
		ctx, cancel := context.WithCancel(a.t.Context())
		if run == 1 && a.interrupt > 0 {
			time.AfterFunc(a.interrupt, cancel)
		}
		r := a.start(ctx, todo[0])
		cancel()
		a.checkWrites(todo[0].command, r)

		switch wrote := a.hub.Writes()[before:]; {
		case r.code == exit.OK:
			if slices.ContainsFunc(r.outcomes(), func(o protocol.Outcome) bool { return o != confirmed && o != unchanged }) {
				a.t.Fatalf("%s: exit 0 with\n%s", todo[0].command, r.stdout)
			}
			todo = todo[1:]
		case r.code == exit.Unconfirmed:
			todo = todo[1:]
			for _, command := range r.finishers() {
				todo = append(todo, trial{command: command})
			}
		case len(wrote) > 0:
			a.t.Fatalf("%s: exit %d says that nothing changed, but %v did\n%s", todo[0].command, r.code, wrote, r.stderr)
		case r.code == exit.Refused && a.between == nil:
			a.t.Fatalf("%s: a fault led to a refusal: %s", todo[0].command, r.stderr)
		case r.code == exit.Refused:
			return // What happened meanwhile needs a person's or an agent's judgement.
		}
		if a.between != nil && len(todo) > 0 {
			a.between()
		}
	}
	if got := a.checkWrites("the last run", ran{}); len(got) != len(a.want) && !a.objected() {
		a.t.Fatalf("the job ended with only %q on the server", got)
	}
}

const objection = "That is not fixed."

func (a *attempt) objected() (objected bool) {
	a.hub.Edit(func() { objected = slices.ContainsFunc(a.pull.Threads, hasObjection) })
	return objected
}

func hasObjection(t *fakehub.Thread) bool {
	return slices.ContainsFunc(t.Comments, func(c *fakehub.Comment) bool { return c.Body == objection })
}

// checkWrites returns the wanted writes that stand on the server, and fails on any other.
func (a *attempt) checkWrites(command string, r ran) []string {
	a.t.Helper()
	var got []string
	surplus := 0
	for _, w := range a.hub.Writes() {
		isPost := w.Op == fakehub.OpReply || w.Op == fakehub.OpComment || w.Op == fakehub.OpReview
		reply := "reply acme/widgets#7 " + w.Place + " Fixed."
		switch write := describe(w); {
		case w.Op == fakehub.OpDeleteComment && surplus > 0:
			surplus--
		case !slices.Contains(a.want, write):
			a.t.Fatalf("%s: %q is a wrong write\n%s%s", command, write, r.stdout, r.stderr)
		case w.Op == fakehub.OpResolve && slices.Contains(a.want, reply) && !slices.Contains(got, reply):
			a.t.Fatalf("%s: %s was resolved without its reply", command, w.Place)
		case !slices.Contains(got, write):
			got = append(got, write)
		case isPost:
			surplus++
		case a.between == nil: // With long lag, a write that sets a state may be sent again.
			a.t.Fatalf("%s: %q was written a second time\n%s%s", command, write, r.stdout, r.stderr)
		}
	}
	if surplus > 0 && !a.mayRepeat {
		a.t.Fatalf("%s: a text stands twice after %v\n%s%s", command, a.hub.Writes(), r.stdout, r.stderr)
	}
	a.hub.Edit(func() {
		if i := slices.IndexFunc(a.pull.Threads, func(t *fakehub.Thread) bool { return hasObjection(t) && t.Resolved }); i >= 0 {
			a.t.Fatalf("%s: %s was resolved over an objection\n%s%s", command, a.pull.Threads[i].Place(), r.stdout, r.stderr)
		}
	})
	return got
}

func TestEveryFaultAtEveryRequest(t *testing.T) {
	for _, tt := range trials {
		var requests int
		inBubble(t, func(_ *testing.T, f *fixture) {
			f.untilDone(tt.setUp(f))
			requests = len(f.hub.Requests())
		})
		for _, kind := range fakehub.FaultKinds() {
			for nth := 1; nth <= requests; nth++ {
				t.Run(fmt.Sprintf("%s/%s/%d", tt.name, kind, nth), func(t *testing.T) {
					inBubble(t, func(_ *testing.T, f *fixture) {
						tr := tt.setUp(f)
						f.hub.Inject(fakehub.Fault{Kind: kind, Nth: nth, Alias: 2})
						f.untilDone(tr)
					})
				})
			}
		}
	}
}

func drawTime(t *rapid.T, label string, most time.Duration) time.Duration {
	return time.Duration(rapid.Int64Range(0, most.Milliseconds()).Draw(t, label)) * time.Millisecond
}

func drawFault(t *rapid.T) fakehub.Fault {
	return fakehub.Fault{
		Kind:  rapid.SampledFrom(fakehub.FaultKinds()).Draw(t, "kind"),
		Nth:   rapid.IntRange(1, 8).Draw(t, "request"),
		Times: rapid.IntRange(1, 3).Draw(t, "times"),
		Alias: rapid.IntRange(0, 9).Draw(t, "alias"),
		Wait:  drawTime(t, "wait", 30*time.Second),
	}
}

// forEveryTrial checks a property on a fake clock.
func forEveryTrial(t *testing.T, property func(*rapid.T, *attempt)) {
	for _, tt := range trials {
		t.Run(tt.name, rapid.MakeCheck(func(t *rapid.T) {
			rapid.SyncTest(t, func(t *rapid.T) {
				f := newFixture(t)
				property(t, &attempt{fixture: f, trial: tt.setUp(f)})
			})
		}))
	}
}

func TestFaultsTogetherWithLagAndInterrupts(t *testing.T) {
	forEveryTrial(t, func(t *rapid.T, a *attempt) {
		lag, delay := drawTime(t, "lag", 9*time.Second), drawTime(t, "delay", 300*time.Millisecond)
		a.hub.Edit(func() { a.hub.Lag, a.hub.Delay.Request = lag, delay })
		for range rapid.IntRange(1, 4).Draw(t, "faults") {
			a.hub.Inject(drawFault(t))
		}
		a.interrupt = drawTime(t, "interrupt", 4*time.Second)
		a.untilDone()
	})
}

// The first run meets a fault. Then the world moves on before each further run.
func TestWhateverHappensBetweenRuns(t *testing.T) {
	forEveryTrial(t, func(t *rapid.T, a *attempt) {
		lag := rapid.SampledFrom([]time.Duration{0, 5 * time.Second, 25 * time.Second, 100 * time.Second}).Draw(t, "lag")
		a.hub.Edit(func() { a.hub.Lag = lag })
		fault := drawFault(t)
		fault.Match, fault.Nth = "mutation", min(fault.Nth, rapid.IntRange(1, 3).Draw(t, "mutation"))
		a.hub.Inject(fault)

		began, started := time.Now(), false
		var pushed, spoke, moved bool
		events := map[string]func(){
			"nothing":       func() {},
			"a pause":       func() { time.Sleep(drawTime(t, "pause", 3*time.Minute)) },
			"my other post": func() { a.pull.AddComment("Something else.", mine) },
			"their post":    func() { a.pull.AddComment("Any news?"); spoke = true },
			"a push":        func() { a.push(); pushed = true },
			"a new thread": func() {
				a.pull.AddThread(rapid.SampledFrom([]string{"a.go", "f0.go", "f7.go"}).Draw(t, "path"), 99, "A new finding")
				spoke = true
			},
			"an objection": func() {
				if i := slices.IndexFunc(a.pull.Threads, isAnswered); i >= 0 && !moved {
					time.Sleep(lag) // The reviewer answers what they can see.
					a.pull.Threads[i].AddReply(objection)
					a.hub.Edit(func() { a.pull.Threads[i].Resolved = false })
					spoke = true
				}
			},
			"a second machine": func() {
				// It knows nothing of what was seen, and cannot wait for what was sent.
				if !a.objected() {
					time.Sleep(max(lag-5*time.Second, 0))
					a.moveToNewMachine()
					moved = true
				}
			},
		}
		a.between = func() {
			if !started {
				began, started = time.Now(), true
			}
			a.hub.Heal()
			for _, name := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(events))), 1, 3).Draw(t, "events") {
				events[name]()
			}
			// In a new round the same text is meant again, unless the journal recalls it.
			a.mayRepeat = pushed && (a.perHead || spoke && (moved || time.Since(began) > 9*time.Minute))
			// A second copy that cannot be deleted is avoided only by waiting, and that has an end.
			a.mayRepeat = a.mayRepeat || a.irrevocable && lag > 40*time.Second
		}
		a.untilDone()
	})
}

func isAnswered(t *fakehub.Thread) bool {
	return strings.HasPrefix(t.Comments[len(t.Comments)-1].Body, "Fixed.")
}
