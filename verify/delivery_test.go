package verify_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/verify/protocol"
)

func TestReplyAndResolveTakeFourRequestsOnOneConnection(t *testing.T) {
	for _, arg := range []string{"7", "feature"} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 10, "Missing nil check")
			f.run("reply "+arg+" --path a.go -b Fixed. --resolve", exit.OK, confirmed, confirmed)
			if requests, connections := len(f.hub.Requests()), f.hub.Connections(); requests != 4 || connections != 1 {
				t.Errorf("%s: %d requests on %d connections", arg, requests, connections)
			}
		})
	}
}

func TestALostReplyIsNotSentAgainInOneRun(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: aReply})
		began := time.Now()
		r := f.run(fixAndResolve, exit.Unconfirmed, unconfirmed, skipped)
		if took := time.Since(began); took != 10*time.Second {
			t.Errorf("looked for %s", took)
		}
		f.wrote()
		f.run(r.finishers()[0], exit.OK, confirmed, confirmed)
	})
}

func TestAnAcceptedReplyIsNotRepeatedHoweverReadsLag(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { f.hub.Lag = time.Minute })
		const reply = "reply 7 --path a.go -b Why?"
		f.run(reply, exit.Unconfirmed, unconfirmed)
		f.run(reply, exit.Unconfirmed, unconfirmed)
		time.Sleep(35 * time.Second)
		f.run(reply, exit.OK, unchanged)
		f.wrote(fakehub.OpReply)
	})
}

func TestARunKilledWithItsRequestInFlightIsNotRepeated(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it copies a locked file, which Windows forbids")
	}
	inBubble(t, func(t *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { f.hub.Lag = 8 * time.Second })
		// A kill leaves on disk what was there while GitHub did the write.
		disk := filepath.Join(t.TempDir(), "disk")
		f.hub.After(aReply, 1, func() { must(os.CopyFS(disk, os.DirFS(f.dir))) })
		f.hub.Inject(fakehub.Fault{Kind: fakehub.DropAfter, Match: aReply})
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		f.expect(f.exec(ctx, fixAndResolve, ""), exit.Unconfirmed, unconfirmed, skipped)
		must(os.RemoveAll(f.dir))
		must(os.CopyFS(f.dir, os.DirFS(disk)))

		f.run(fixAndResolve, exit.OK, unchanged, confirmed)
		f.wrote(fakehub.OpReply, fakehub.OpResolve)
	})
}

func TestASandboxMayLeaveOnlyTheTemporaryDirectory(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	inBubble(t, func(t *testing.T, f *fixture) {
		must(os.Remove(f.dir))
		must(os.WriteFile(f.dir, nil, 0o600)) // no directory can be made under the home
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.run(fixAndResolve, exit.OK, confirmed, confirmed)
		if locks, _ := filepath.Glob(filepath.Join(temporary, "gh-safe-*", "*.lock")); len(locks) != 1 {
			t.Errorf("locks: %v", locks)
		}
	})
}

func TestCopiesThatRaceWriteOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { f.hub.Delay.Request, f.hub.Lag = 100*time.Millisecond, time.Second })
		var copies sync.WaitGroup
		for i := range 6 {
			copies.Go(func() {
				time.Sleep(time.Duration(i) * 70 * time.Millisecond)
				if r := f.exec(t.Context(), fixAndResolve, ""); r.code != exit.OK {
					t.Error(r.stderr)
				}
			})
		}
		copies.Wait()
		f.wrote(fakehub.OpReply, fakehub.OpResolve)
	})
}

func TestAReplyThatJoinsADraftIsNotResolved(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.startADraftAfterTheCapture()
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayAfter, Match: aReply})
		f.says(f.run(fixAndResolve, exit.Unconfirmed, unconfirmed, skipped), "unsubmitted review")
		if requests := len(f.hub.Requests()); requests > 4 {
			t.Errorf("%d requests", requests)
		}
		f.run(fixAndResolve, exit.Refused)
		f.wrote(fakehub.OpReply)
	})
}

func TestABatchStopsAtADraft(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.startADraftAfterTheCapture()
		if r := f.start(t.Context(), batchTrial(12)(f)); r.code != exit.Unconfirmed {
			t.Error(r.stderr)
		}
		f.wrote(slices.Repeat([]fakehub.Op{fakehub.OpReply}, 5)...)
	})
}

func (f *fixture) startADraftAfterTheCapture() {
	f.hub.Edit(func() { f.hub.Delay.Request = time.Millisecond })
	f.hub.After("query Pull", 1, func() { f.pull.AddReview(fakehub.Pending, "", fakehub.By(fakehub.Maintainer)) })
}

func TestARunRightAfterExit5LooksAgain(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { f.hub.Lag = 15 * time.Second })
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayAfter, Match: aReply})
		const reply = "reply 7 --path a.go -b Why?"
		f.run(reply, exit.Unconfirmed, unconfirmed)
		f.run(reply, exit.OK, unchanged)
		f.wrote(fakehub.OpReply)
	})
}

func TestAgainIsSafeToRunAgainAfterExit5(t *testing.T) {
	for kind, second := range map[fakehub.FaultKind]protocol.Outcome{fakehub.BadGatewayBefore: confirmed, fakehub.BadGatewayAfter: unchanged} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 10, "Flaky").AddReply("/retest", fakehub.By(fakehub.Maintainer))
			const retest = "reply 7 --path a.go -b /retest --again"
			f.hub.Inject(fakehub.Fault{Kind: kind, Match: aReply})
			f.hub.Inject(fakehub.Fault{Kind: fakehub.DropBefore, Match: "query Threads", Times: fakehub.Forever})
			if r := f.run(retest, exit.Unconfirmed, unconfirmed); !strings.HasSuffix(r.finishers()[0], " --again") {
				t.Error(r.stderr)
			}
			f.hub.Heal()
			time.Sleep(time.Minute)
			f.run(retest, exit.OK, second)
			f.wrote(fakehub.OpReply)
			f.run(retest, exit.OK, confirmed)
		})
	}
}

func TestALineThatAPushHandedToAnotherThreadIsAmbiguous(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		meant, other := f.pull.AddThread("a.go", 12, "Typo"), f.pull.AddThread("a.go", 10, "SQL injection")
		f.hub.Edit(func() { meant.Moved, other.Moved = 2, 2 })
		f.run("resolve 7 --line 10", exit.Refused)
		f.run("resolve 7 --line 12", exit.OK, confirmed)
	})
}

func TestRateLimits(t *testing.T) {
	for _, kind := range []fakehub.FaultKind{fakehub.SecondaryLimit, fakehub.PrimaryLimit} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 10, "Missing nil check")
			f.hub.Inject(fakehub.Fault{Kind: kind, Match: aReply, Wait: 90 * time.Second})
			if r := f.run(fixAndResolve, exit.OK, confirmed, confirmed); r.stderr != "gh safe: waiting 1m30s for GitHub's rate limit\n" {
				t.Errorf("%s: said %q", kind, r.stderr)
			}
		})
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 10, "Missing nil check")
			f.hub.Inject(fakehub.Fault{Kind: kind, Match: aReply, Wait: 20 * time.Minute})
			began := time.Now()
			r := f.run(fixAndResolve, exit.Failed, failed, skipped)
			if until := began.Add(20 * time.Minute).Format(time.TimeOnly); time.Since(began) > 0 || !strings.Contains(r.stderr, until) {
				t.Errorf("%s: after %s: %v", kind, time.Since(began), r.stderr)
			}
		})
	}
}

func TestALargeBatchKeepsToGitHubsLimits(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		tr := batchTrial(200)(f)
		began := time.Now()
		r := f.expect(f.start(t.Context(), tr), exit.OK, slices.Repeat([]protocol.Outcome{confirmed}, 400)...)

		var last time.Time
		for _, r := range f.hub.Requests() {
			if !r.Mutation {
				continue
			}
			if most := map[string]int{"addPullRequestReviewThreadReply": 5, "resolveReviewThread": 10}[r.Fields[0]]; len(r.Fields) > most || r.Time.Sub(last) < time.Second {
				t.Errorf("%d of %s, %s after the request before", len(r.Fields), r.Fields[0], r.Time.Sub(last))
			}
			last = r.Time
		}
		replies := slices.DeleteFunc(f.hub.Writes(), func(w fakehub.Write) bool { return w.Op != fakehub.OpReply })
		for i, first := range replies[:len(replies)-79] {
			if span := replies[i+79].Time.Sub(first.Time); span <= time.Minute {
				t.Fatalf("80 replies in %s", span)
			}
		}
		want := "400 writes in 60 requests take about " + (time.Since(began) + time.Second).Round(time.Second).String()
		f.says(r, want)
	})
}

func TestAnInterruptedBatchSaysWhereItStopped(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		ctx, cancel := context.WithCancel(t.Context())
		f.hub.After(aReply, 1, cancel)
		r := f.start(ctx, batchTrial(12)(f))
		want := slices.Concat(slices.Repeat([]protocol.Outcome{confirmed, skipped}, 5), slices.Repeat([]protocol.Outcome{skipped}, 14))
		f.says(f.expect(r, exit.Unconfirmed, want...), "to finish, run: gh safe batch 7 --file ")
		f.run(r.finishers()[0], exit.OK, slices.Repeat([]protocol.Outcome{confirmed}, 5+14)...)
	})
}

func TestABatchStopsWhenGitHubIsDown(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: aReply, Times: fakehub.Forever})
		r := f.start(t.Context(), batchTrial(50)(f))
		sent := slices.DeleteFunc(f.hub.Requests(), func(r fakehub.Request) bool { return !r.Mutation })
		if r.code != exit.Unconfirmed || len(sent) != 3 {
			t.Errorf("%d requests, then %v", len(sent), r.stderr)
		}
	})
}

func TestThreadsTakeOneRequestPerHundred(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		for line := range 2000 {
			f.pull.AddThread("a.go", line+1, "Finding")
		}
		if threads := strings.Count(f.run("threads 7", exit.OK).stdout, "\n"); threads != 2000 || len(f.hub.Requests()) != 20 {
			t.Errorf("%d threads in %d requests", threads, len(f.hub.Requests()))
		}
	})
}

func TestAReplyIsFoundAtTheEndOfALongThread(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		for range 250 {
			thread.AddReply("And another thing.")
		}
		f.run(fixAndResolve, exit.OK, confirmed, confirmed)
		f.run(fixAndResolve, exit.OK, unchanged, unchanged)
	})
}

func TestARateLimitThatLastsIsMetWithLongerAndLongerWaits(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.hub.Inject(fakehub.Fault{Kind: fakehub.SecondaryLimit, Match: "addComment", Times: fakehub.Forever})
		f.says(f.run("comment 7 -b Ready.", exit.Failed, failed), "waiting 32s", "rate limit lasts until")
		if sent := slices.DeleteFunc(f.hub.Requests(), func(r fakehub.Request) bool { return !r.Mutation }); len(sent) != 7 {
			t.Errorf("%d mutations", len(sent))
		}
	})
}

func TestUnresolveDoesNotTrustAReadFromBeforeTheResolve(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { f.hub.Lag = time.Minute })
		f.run("resolve 7 --path a.go", exit.Unconfirmed, unconfirmed)
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: "unresolveReviewThread"})
		finish := f.run("unresolve 7 --path a.go", exit.Unconfirmed, unconfirmed).finishers()
		f.run(finish[0], exit.OK, confirmed)
		if thread.Resolved {
			t.Error("the thread is resolved")
		}
	})
}

func TestARequestAgainIsNotConfirmedByTheOldRequest(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.pull.AddRequest(fakehub.Reviewer)
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: "requestReviewsByLogin"})
		finish := f.run("request-review 7 --again --reviewer reviewer,@copilot", exit.Unconfirmed, unconfirmed, confirmed).finishers()
		if want := []string{"gh safe request-review 7 --again --reviewer reviewer"}; !slices.Equal(finish, want) {
			t.Fatalf("to finish: %q", finish)
		}
		f.run(finish[0], exit.OK, confirmed)
	})
}

func TestAnAppMayResolveWhateverGitHubTellsIt(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { f.hub.Viewer = "helper[bot]" })
		f.run(fixAndResolve, exit.OK, confirmed, confirmed)
	})
}

func TestTheFinishingCommandSendsTheSameText(t *testing.T) {
	for _, body := range []string{"Plain.", "It's\n  two lines.", "\x1b[1m and \u202e", `a\nb\nc`, "@notes.md", strings.Repeat("Long. ", 500) + "End."} {
		for _, command := range []string{"comment feature -F -", "reply feature --path a.go -F -"} {
			inBubble(t, func(t *testing.T, f *fixture) {
				f.pull.AddThread("a.go", 10, "Missing nil check")
				f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: "mutation"})
				first := f.expect(f.exec(t.Context(), command, body), exit.Unconfirmed, unconfirmed)
				f.run(first.finishers()[0], exit.OK, confirmed)
				if got := f.hub.Writes()[0].Body; got != body {
					t.Errorf("%s posted %q, want %q", first.finishers()[0], got, body)
				}
			})
		}
	}
}

func TestThousandsOfProblemsMakeAShortRefusal(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		for line := range 40 {
			f.pull.AddThread("a.go", line+1, "Finding")
		}
		for content, code := range map[string]exit.Code{`{"path":"a.go","resolve":true}`: exit.Refused, `{"file":"a.go"}`: exit.Failed} {
			r := f.batch(strings.Repeat(content+"\n", 5000), code)
			count := map[exit.Code]string{exit.Refused: "at least 100 problems", exit.Failed: "5000 problems"}[code]
			if f.says(r, count); len(r.stderr) > 10_000 {
				t.Errorf("%d bytes", len(r.stderr))
			}
		}
	})
}
