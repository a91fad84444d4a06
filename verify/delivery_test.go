package verify_test

import (
	"context"
	"errors"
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
	"gh-safe/verify"
)

const (
	confirmed   = verify.Confirmed
	unchanged   = verify.Unchanged
	unconfirmed = verify.Unconfirmed
	failed      = verify.Failed
	skipped     = verify.Skipped

	aReply = "ThreadReply" // in the text of a request that replies
)

func hints(err error) string {
	e, _ := errors.AsType[*exit.Error](err)
	return strings.Join(e.Hints, "\n")
}

func TestReplyAndResolveTakeFourRequestsOnOneConnection(t *testing.T) {
	for _, arg := range []string{"7", "feature"} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 10, "Missing nil check")
			receipts, err := f.session().Answer(t.Context(), verify.Name{Arg: arg}, fixAndResolve("a.go"))
			f.expect(receipts, err, exit.OK, confirmed, confirmed)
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
		err := f.answer(fixAndResolve("a.go"), exit.Unconfirmed, unconfirmed, skipped)
		if took := time.Since(began); took != 10*time.Second {
			t.Errorf("looked for %s", took)
		}
		if got := hints(err); !strings.Contains(got, "gh safe reply 7 --thread ") || !strings.Contains(got, " --resolve -b Fixed.") {
			t.Errorf("the hints do not finish the job: %s", got)
		}
		f.wrote()
		f.answer(fixAndResolve("a.go"), exit.OK, confirmed, confirmed)
	})
}

func TestAnAcceptedReplyIsNotRepeatedHoweverReadsLag(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Edit(func() { f.hub.Lag = time.Minute })
		reply := verify.Answer{Selector: verify.Selector{Path: "a.go"}, Body: &verify.Body{Text: "Why?"}}
		f.answer(reply, exit.Unconfirmed, unconfirmed)
		f.answer(reply, exit.Unconfirmed, unconfirmed)
		time.Sleep(35 * time.Second)
		f.answer(reply, exit.OK, unchanged)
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
		receipts, err := f.session().Answer(ctx, seven, fixAndResolve("a.go"))
		f.expect(receipts, err, exit.Unconfirmed, unconfirmed, skipped)
		must(os.RemoveAll(f.dir))
		must(os.CopyFS(f.dir, os.DirFS(disk)))

		f.answer(fixAndResolve("a.go"), exit.OK, unchanged, confirmed)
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
		f.answer(fixAndResolve("a.go"), exit.OK, confirmed, confirmed)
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
				if _, err := f.session().Answer(t.Context(), seven, fixAndResolve("a.go")); err != nil {
					t.Error(err)
				}
			})
		}
		copies.Wait()
		f.wrote(fakehub.OpReply, fakehub.OpResolve)
	})
}

func TestWhenTheSameReplyIsARepeat(t *testing.T) {
	for _, tt := range []struct {
		name         string
		mine         string
		age          time.Duration
		spokenSince  bool
		again        bool
		wantsOutcome verify.Outcome
	}{
		{"old but still last", "Fixed.", time.Hour, false, false, unchanged},
		{"recent but not last", "Fixed.", 9 * time.Minute, true, false, unchanged},
		{"old and not last", "Fixed.", 11 * time.Minute, true, false, confirmed},
		{"other line endings and space", " Fixed.\r\n", 0, false, false, unchanged},
		{"other text", "Fixed!", 0, false, false, confirmed},
		{"asked for again", "Fixed.", 0, false, true, confirmed},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inBubble(t, func(_ *testing.T, f *fixture) {
				thread := f.pull.AddThread("a.go", 10, "Missing nil check")
				thread.AddReply(tt.mine, fakehub.By(fakehub.Maintainer), fakehub.Ago(tt.age))
				if tt.spokenSince {
					thread.AddReply("Not yet.")
				}
				f.answer(verify.Answer{Selector: verify.Selector{Line: 10}, Body: &verify.Body{Text: "Fixed."}, Again: tt.again}, exit.OK, tt.wantsOutcome)
			})
		})
	}
}

func TestASecondRunDoesNotCloseANewFinding(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.answer(fixAndResolve("a.go"), exit.OK, confirmed, confirmed)
		f.pull.AddThread("a.go", 20, "A new finding")
		f.answer(fixAndResolve("a.go"), exit.Refused)
		time.Sleep(11 * time.Minute)
		f.answer(fixAndResolve("a.go"), exit.OK, confirmed, confirmed)
	})
}

func TestAReplyThatJoinsADraftIsNotResolved(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		f.startADraftAfterTheCapture()
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayAfter, Match: aReply})
		if err := f.answer(fixAndResolve("a.go"), exit.Unconfirmed, unconfirmed, skipped); !strings.Contains(err.Error(), "unsubmitted review") {
			t.Error(err)
		}
		if requests := len(f.hub.Requests()); requests > 4 {
			t.Errorf("%d requests", requests)
		}
		f.answer(fixAndResolve("a.go"), exit.Refused)
		f.wrote(fakehub.OpReply)
	})
}

func TestABatchStopsAtADraft(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.startADraftAfterTheCapture()
		if _, err := batchTrial(12)(f).run(t.Context(), f.session()); exit.CodeOf(err) != exit.Unconfirmed {
			t.Error(err)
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
		reply := verify.Answer{Selector: verify.Selector{Path: "a.go"}, Body: &verify.Body{Text: "Why?"}}
		f.answer(reply, exit.Unconfirmed, unconfirmed)
		f.answer(reply, exit.OK, unchanged)
		f.wrote(fakehub.OpReply)
	})
}

func TestAgainIsSafeToRunAgainAfterExit5(t *testing.T) {
	for kind, second := range map[fakehub.FaultKind]verify.Outcome{fakehub.BadGatewayBefore: confirmed, fakehub.BadGatewayAfter: unchanged} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 10, "Flaky").AddReply("/retest", fakehub.By(fakehub.Maintainer))
			retest := verify.Answer{Selector: verify.Selector{Path: "a.go"}, Body: &verify.Body{Text: "/retest"}, Again: true}
			f.hub.Inject(fakehub.Fault{Kind: kind, Match: aReply})
			f.hub.Inject(fakehub.Fault{Kind: fakehub.DropBefore, Match: "query Threads", Times: fakehub.Forever})
			if err := f.answer(retest, exit.Unconfirmed, unconfirmed); !strings.HasSuffix(hints(err), " --again") {
				t.Error(hints(err))
			}
			f.hub.Heal()
			time.Sleep(time.Minute)
			f.answer(retest, exit.OK, second)
			f.wrote(fakehub.OpReply)
			f.answer(retest, exit.OK, confirmed)
		})
	}
}

func TestALineThatAPushHandedToAnotherThreadIsAmbiguous(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		meant, other := f.pull.AddThread("a.go", 12, "Typo"), f.pull.AddThread("a.go", 10, "SQL injection")
		f.hub.Edit(func() { meant.Moved, other.Moved = 2, 2 })
		f.answer(verify.Answer{Selector: verify.Selector{Line: 10}, Then: verify.Resolve}, exit.Refused)
		f.answer(verify.Answer{Selector: verify.Selector{Line: 12}, Then: verify.Resolve}, exit.OK, confirmed)
	})
}

func TestRateLimits(t *testing.T) {
	for _, kind := range []fakehub.FaultKind{fakehub.SecondaryLimit, fakehub.PrimaryLimit} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 10, "Missing nil check")
			f.hub.Inject(fakehub.Fault{Kind: kind, Match: aReply, Wait: 90 * time.Second})
			f.answer(fixAndResolve("a.go"), exit.OK, confirmed, confirmed)
			if want := []string{"waiting 1m30s for GitHub's rate limit"}; !slices.Equal(f.notices, want) {
				t.Errorf("%s: said %q", kind, f.notices)
			}
		})
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 10, "Missing nil check")
			f.hub.Inject(fakehub.Fault{Kind: kind, Match: aReply, Wait: 20 * time.Minute})
			began := time.Now()
			err := f.answer(fixAndResolve("a.go"), exit.Failed, failed, skipped)
			if until := began.Add(20 * time.Minute).Format(time.TimeOnly); time.Since(began) > 0 || !strings.Contains(err.Error(), until) {
				t.Errorf("%s: after %s: %v", kind, time.Since(began), err)
			}
		})
	}
}

func TestALargeBatchKeepsToGitHubsLimits(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		tr := batchTrial(200)(f)
		began := time.Now()
		f.untilDone(tr, 0)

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
		if !strings.HasPrefix(f.notices[0], want) {
			t.Errorf("said %q, want %q", f.notices[0], want)
		}
	})
}

func TestAnInterruptedBatchSaysWhereItStopped(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		ctx, cancel := context.WithCancel(t.Context())
		f.hub.After(aReply, 1, cancel)
		receipts, err := batchTrial(12)(f).run(ctx, f.session())
		want := slices.Concat(slices.Repeat([]verify.Outcome{confirmed, skipped}, 5), slices.Repeat([]verify.Outcome{skipped}, 14))
		f.expect(receipts, err, exit.Unconfirmed, want...)
		if !strings.Contains(hints(err), "gh safe batch 7 --file answers.json") {
			t.Error(hints(err))
		}
	})
}

func TestABatchStopsWhenGitHubIsDown(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: aReply, Times: fakehub.Forever})
		_, err := batchTrial(50)(f).run(t.Context(), f.session())
		sent := slices.DeleteFunc(f.hub.Requests(), func(r fakehub.Request) bool { return !r.Mutation })
		if exit.CodeOf(err) != exit.Unconfirmed || len(sent) != 3 {
			t.Errorf("%d requests, then %v", len(sent), err)
		}
	})
}

func TestThreadsTakeOneRequestPerHundred(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		for line := range 2000 {
			f.pull.AddThread("a.go", line+1, "Finding")
		}
		_, threads, err := f.session().Threads(t.Context(), seven, verify.Selector{}, verify.Unresolved)
		if err != nil || len(threads) != 2000 || len(f.hub.Requests()) != 20 {
			t.Errorf("%d threads in %d requests: %v", len(threads), len(f.hub.Requests()), err)
		}
	})
}

func TestAReplyIsFoundAtTheEndOfALongThread(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		for range 250 {
			thread.AddReply("And another thing.")
		}
		f.answer(fixAndResolve("a.go"), exit.OK, confirmed, confirmed)
		f.answer(fixAndResolve("a.go"), exit.OK, unchanged, unchanged)
	})
}

func TestARecentCommentIsFoundUnderAFlood(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.pull.AddComment("Ready.", fakehub.By(fakehub.Maintainer), fakehub.Ago(time.Minute))
		for range 250 {
			f.pull.AddComment("+1")
		}
		receipts, err := f.session().Comment(t.Context(), seven, verify.CommentOptions{Body: verify.Body{Text: "Ready."}})
		f.expect(receipts, err, exit.OK, unchanged)
	})
}
