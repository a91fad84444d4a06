package verify_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/testing/fakehub"
)

const squash = "merge 7 --squash"

func init() {
	merging := func(op fakehub.Op, method string, prepare func(*fakehub.Pull)) func(*fixture) trial {
		return func(f *fixture) trial {
			f.makeReady()
			f.hub.Edit(func() { prepare(f.pull) })
			return trial{command: "merge feature --squash", want: []string{string(op) + " acme/widgets#7 " + method + " " + f.pull.Head()}}
		}
	}
	trials = append(trials,
		namedTrial{"merge", merging(fakehub.OpMerge, "squash", func(*fakehub.Pull) {})},
		namedTrial{"merge into a queue", merging(fakehub.OpEnqueue, "", func(p *fakehub.Pull) { p.HasQueue = true })},
		namedTrial{"merge in a stack", merging(fakehub.OpMerge, "squash", func(p *fakehub.Pull) { p.Stack = []*fakehub.Pull{p} })},
	)
}

// makeReady passes the head's checks and approves it.
func (f *fixture) makeReady() {
	f.pull.AddCheck(fakehub.Check{Name: "test", State: "SUCCESS"})
	f.pull.AddReview(fakehub.Approved, "Good.")
}

func TestMergeNamesEachBlocker(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.pull.AddCheck(fakehub.Check{Name: "test", State: "FAILURE"})
		f.pull.AddThread("a.go", 10, "Missing nil check")
		r := f.run(squash, exit.Refused)
		f.says(r, "checks-failed: 1 failed check", "threads: 1 unresolved thread")
		f.run(r.hinted("for the details: ")[0], exit.OK)
		f.says(f.run(squash+" --despite checks-failed", exit.Refused), "threads:", "next: gh safe batch 7")
		f.run("merge 7 --despite checks-failed,threads", exit.Failed)
		f.wrote()
		f.run(squash+" --despite checks-failed,threads", exit.OK, confirmed)
		f.run(squash, exit.OK, unchanged)
		f.run(squash+" --head 0000000", exit.Refused)
		f.wrote(fakehub.OpMerge)
	})
}

func TestDespiteNeverOverridesGitHubsRules(t *testing.T) {
	const all = " --despite unpushed,draft,conflict,behind,checks-failed,checks-pending,threads,findings,changes-requested,unreviewed,rules"
	for _, state := range []string{"BLOCKED", "BEHIND", "DIRTY", "UNKNOWN"} {
		inBubble(t, func(_ *testing.T, f *fixture) {
			f.pull.AddCheck(fakehub.Check{Name: "required", State: "FAILURE"})
			f.hub.Edit(func() { f.pull.MergeState = state })
			f.says(f.run(squash+all, exit.Refused), "GitHub")
			f.wrote()
		})
	}
}

func TestMergeWaitsForWhatPassesInAMoment(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.makeReady()
		f.hub.Edit(func() { f.pull.MergeState, f.pull.BaseMoves = "UNKNOWN", 2 })
		time.AfterFunc(1500*time.Millisecond, func() { f.hub.Edit(func() { f.pull.MergeState = "" }) })
		f.run(squash, exit.OK, confirmed)
	})
}

func TestAQueuedPullRequestIsNotCalledMerged(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.makeReady()
		f.hub.Edit(func() { f.pull.HasQueue = true })
		if out := f.run(squash, exit.OK, confirmed).stdout; !strings.Contains(out, "confirmed enqueue") {
			t.Error(out)
		}
		f.run(squash, exit.OK, unchanged)
		f.wrote(fakehub.OpEnqueue)
	})
}

func TestAStackIsMergedOnlyFromItsBottom(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.makeReady()
		below := f.hub.Repo("acme/widgets").AddPull(6, "part1")
		f.hub.Edit(func() { f.pull.Stack = []*fakehub.Pull{below, f.pull}; below.Stack = f.pull.Stack })
		f.says(f.run(squash, exit.Refused), below.URL())
		f.hub.Edit(func() { below.State = "MERGED" })
		f.run(squash, exit.OK, confirmed)
		f.wrote(fakehub.OpMerge)
	})
}

func TestAStackIsFollowedUntilItsMergeEnds(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.makeReady()
		f.hub.Edit(func() { f.pull.Stack, f.pull.MergeFailure = []*fakehub.Pull{f.pull}, "Squash merges are not allowed" })
		f.says(f.run(squash, exit.Failed, failed), "Squash merges are not allowed")
		f.hub.Edit(func() { f.pull.MergeFailure, f.pull.HasQueue, f.hub.Lag = "", true, time.Minute })
		f.run(squash, exit.OK, confirmed)
		f.wrote(fakehub.OpEnqueue)
	})
}

// Only the first head is ready. Pushes come after any request, and faults with them.
func TestNoInterleavingOfPushesMergesAnUncheckedCommit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			f := newFixture(t)
			f.makeReady()
			checked := f.pull.Head()
			queue, stack, lag := rapid.Bool().Draw(t, "queue"), rapid.Bool().Draw(t, "stack"), drawTime(t, "lag", 30*time.Second)
			f.hub.Edit(func() {
				if f.pull.HasQueue, f.hub.Lag = queue, lag; stack {
					f.pull.Stack = []*fakehub.Pull{f.pull}
				}
			})
			if rapid.Bool().Draw(t, "the head lags") {
				f.pull.HoldHead(time.Minute)
			}
			for _, nth := range rapid.SliceOfN(rapid.IntRange(1, 8), 1, 3).Draw(t, "pushes") {
				f.hub.After("", nth, func() { f.hub.Repo("acme/widgets").Push("feature") })
			}
			for range rapid.IntRange(0, 2).Draw(t, "faults") {
				f.hub.Inject(drawFault(t))
			}

			command := squash
			for range 4 {
				r := f.exec(t.Context(), command, "")
				if finish := r.finishers(); finish != nil {
					command = finish[0]
				}
				if r.code == exit.OK && len(f.hub.Writes()) == 0 {
					t.Fatalf("exit 0 without a merge:\n%s", r.stdout)
				}
			}
			if writes := f.hub.Writes(); len(writes) > 1 || slices.ContainsFunc(writes, func(w fakehub.Write) bool { return w.Body != checked }) {
				t.Fatalf("%s was checked, and the hub took %v", checked, writes)
			}
		})
	})
}
