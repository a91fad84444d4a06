package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/verify/protocol"
)

func (f *fixture) push() {
	time.Sleep(time.Second)
	f.hub.Repo("acme/widgets").Push("feature")
}

func TestWhenTheSameTextIsARepeat(t *testing.T) {
	speak := func(f *fixture) { time.Sleep(time.Second); f.pull.AddComment("Not yet.") }
	review := func(f *fixture) { time.Sleep(time.Second); f.pull.AddReview(fakehub.Commented, "One suggestion.") }
	sayMore := func(f *fixture) { f.pull.AddComment("Something else.", mine) }
	wait := func(*fixture) { time.Sleep(30 * 24 * time.Hour) }
	push := (*fixture).push
	for name, tt := range map[string]struct {
		between []func(*fixture)
		flags   string
		want    protocol.Outcome
	}{
		"at once":                    {nil, "", unchanged},
		"after other posts":          {[]func(*fixture){sayMore, speak, sayMore}, "", unchanged},
		"after a month":              {[]func(*fixture){speak, wait}, "", unchanged},
		"after a push alone":         {[]func(*fixture){push, sayMore, wait}, "", unchanged},
		"after a review and a push":  {[]func(*fixture){review, push}, "", confirmed},
		"after a push and a comment": {[]func(*fixture){push, speak}, "", confirmed},
		"when asked for again":       {nil, " --again", confirmed},
	} {
		for _, command := range []string{"comment 7 -b Ready.", "reply 7 --path a.go -b Ready."} {
			t.Run(name+"/"+command, func(t *testing.T) {
				inBubble(t, func(t *testing.T, f *fixture) {
					f.pull.AddThread("a.go", 10, "Missing nil check")
					f.run(command, exit.OK, confirmed)
					for _, happen := range tt.between {
						happen(f)
					}
					f.run(command+tt.flags, exit.OK, tt.want)
					if r := f.run(command, exit.OK, unchanged); !strings.Contains(r.stdout, "--again") {
						t.Error(r.stdout)
					}
				})
			})
		}
	}
}

func TestOnAnIssueANewRoundTakesACommentAndTenMinutes(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		const command = "comment 3 -b 'Still open.'"
		issue := f.hub.Repo("acme/widgets").AddIssue(3, "A bug")
		issue.AddComment(" Still open.\r\n", mine, fakehub.Ago(time.Hour))
		f.run(command, exit.OK, unchanged)
		issue.AddComment("Is it?")
		f.run(command, exit.OK, confirmed)
		time.Sleep(9 * time.Minute)
		issue.AddComment("Really?")
		f.run(command, exit.OK, unchanged)
	})
}

func TestALongConversationIsReadOnlyAsFarAsTheRoundGoes(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		requests := func(command string, want protocol.Outcome) int {
			f.hub.ResetLogs()
			f.run(command, exit.OK, want)
			return len(f.hub.Requests())
		}
		f.pull.AddComment("Ready.", mine)
		for range 1000 {
			f.pull.AddComment("+1")
		}
		requests("comment 7 -b Ready.", unchanged)
		if n := requests("comment 7 -b New.", confirmed); n != 11+3 {
			t.Errorf("%d requests for a round of 11 pages", n)
		}
		f.push()
		f.pull.AddComment("+1")
		if n := requests("comment feature -b Newer.", confirmed); n != 4 {
			t.Errorf("%d requests for a new round", n)
		}
	})
}

func (f *fixture) bodies() []string {
	var bodies []string
	f.hub.Edit(func() {
		for _, c := range f.pull.Comments {
			bodies = append(bodies, c.Body)
		}
	})
	return bodies
}

func TestMachinesThatRaceLeaveOnePost(t *testing.T) {
	for _, command := range []string{"comment 7 -b Ready.", "reply 7 --path a.go -b Ready."} {
		inBubble(t, func(t *testing.T, f *fixture) {
			thread := f.pull.AddThread("a.go", 10, "Missing nil check")
			f.hub.Edit(func() { f.hub.Delay.Request, f.hub.Lag = 100*time.Millisecond, 2*time.Second })
			runs := make([]ran, 3)
			var machines sync.WaitGroup
			for i := range runs {
				f.moveToNewMachine()
				machines.Go(func() { runs[i] = f.exec(t.Context(), command, "") })
				time.Sleep(150 * time.Millisecond) // By then it has opened its own journal.
			}
			machines.Wait()

			f.expect(runs[0], exit.OK, confirmed)
			first := slices.Concat(f.pull.Comments, thread.Comments[1:])
			for _, r := range runs[1:] {
				if f.expect(r, exit.OK, unchanged); len(first) != 1 || !strings.Contains(r.stdout, first[0].URL()+" (another run") {
					t.Errorf("%d posts are left after:\n%s", len(first), r.stdout)
				}
			}
		})
	}
}

func TestALostRaceDeletesOnlyTheRunsOwnPost(t *testing.T) {
	for name, tt := range map[string]struct {
		flags  string
		author string
		fault  fakehub.Fault
		want   protocol.Outcome
		left   int
	}{
		"lost":                     {"", fakehub.Maintainer, fakehub.Fault{}, unchanged, 1},
		"the deletion meets a 502": {"", fakehub.Maintainer, fakehub.Fault{Kind: fakehub.BadGatewayAfter, Match: "deleteIssueComment"}, unchanged, 1},
		"the deletion fails":       {"", fakehub.Maintainer, fakehub.Fault{Kind: fakehub.DropBefore, Match: "deleteIssueComment", Times: 9}, confirmed, 2},
		"no id came back":          {"", fakehub.Maintainer, fakehub.Fault{Kind: fakehub.BadGatewayAfter, Match: "addComment"}, confirmed, 2},
		"with --again":             {" --again", fakehub.Maintainer, fakehub.Fault{}, confirmed, 2},
		"somebody else's text":     {"", fakehub.Reviewer, fakehub.Fault{}, confirmed, 2},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				var rival *fakehub.Comment
				f.hub.After("query Issue", 1, func() { rival = f.pull.AddComment("Ready.", fakehub.By(tt.author)) })
				if tt.fault.Kind != "" {
					f.hub.Inject(tt.fault)
				}
				f.run("comment 7 -b Ready."+tt.flags, exit.OK, tt.want)
				if len(f.pull.Comments) != tt.left || f.pull.Comments[0] != rival {
					t.Errorf("left %q", f.bodies())
				}
			})
		})
	}
}

func TestASecondSendingIsTakenBackWhenTheFirstShowsUpLate(t *testing.T) {
	for _, lag := range []time.Duration{25 * time.Second, 90 * time.Second} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.hub.Edit(func() { f.hub.Lag = lag })
			f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayAfter, Match: "addComment"})
			f.run(f.run("comment 7 -b Ready.", exit.Unconfirmed, unconfirmed).finishers()[0], exit.OK, unchanged)
			if len(f.bodies()) != 1 {
				t.Errorf("with a lag of %s: %q", lag, f.bodies())
			}
		})
	}
}

func TestASecondRunDoesNotCloseANewFinding(t *testing.T) {
	for _, entry := range []string{`{"match":"typo","resolve":true}`, `{"path":"a.go","body":"Fixed.","resolve":true}`, `{"path":"a.go","line":null,"resolve":true}`} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.pull.AddThread("a.go", 0, "A typo in a comment")
			if r := f.exec(t.Context(), "batch 7 --file -", entry); r.code != exit.OK {
				t.Fatal(r.stderr)
			}
			time.Sleep(24 * time.Hour)
			f.pull.AddThread("a.go", 0, "A typo lets anyone in")
			r := f.batch(entry, exit.Refused)
			f.says(r, "may be a second run")
			f.run(r.hinted("to list the handles: ")[0], exit.OK)
			f.run("resolve 7 --match typo --all", exit.OK, confirmed)
		})
	}
}

func TestANullLineSelectsOnlyAThreadOnTheWholeFile(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		const entry = `{"path":"a.go","line":null,"resolve":true}`
		f.pull.AddThread("a.go", 10, "On a line")
		f.batch(entry, exit.Refused)
		f.pull.AddThread("a.go", 0, "On the file")
		f.batch(entry, exit.OK, confirmed)
	})
}

func TestWordsThatWereNotShownAreNotResolvedAway(t *testing.T) {
	for _, read := range []string{"status 7", "status 7 --json threads", "threads 7", "threads 7 --json comments"} {
		inBubble(t, func(_ *testing.T, f *fixture) {
			thread := f.pull.AddThread("a.go", 10, "Missing nil check")
			f.run(read, exit.OK)
			thread.AddReply("A note to myself.", mine)
			thread.AddReply("This also leaks the token.<!-- hidden -->")
			r := f.run(fixAndResolve, exit.Refused)
			if f.says(r, "This also leaks the token."); strings.Contains(r.stderr, "hidden") || strings.Contains(r.stderr, "myself") {
				t.Error(r.stderr)
			}
			f.wrote()
			f.run(fixAndResolve, exit.OK, confirmed, confirmed)
		})
	}
}

func TestTheRefusalForUnseenWordsPassesWhereTheNoteCannotBeWritten(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	inBubble(t, func(t *testing.T, f *fixture) {
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		f.run("status 7", exit.OK)
		thread.AddReply("And this.")
		cache, _ := os.UserCacheDir()
		notes, _ := filepath.Glob(filepath.Join(cache, "gh-safe", "*.seen"))
		if len(notes) != 1 {
			t.Fatalf("notes: %v", notes)
		}
		// Even root cannot put a file in the place of a directory. The note itself moves
		// to the second place, where a run in a sandbox would have left it.
		second := filepath.Join(temporary, fmt.Sprint("gh-safe-", os.Getuid()))
		must(os.MkdirAll(second, 0o700))
		must(os.Rename(notes[0], filepath.Join(second, filepath.Base(notes[0]))))
		must(os.MkdirAll(filepath.Join(notes[0], "blocked"), 0o700))
		f.run("resolve 7 --path a.go", exit.Refused)
		f.run("resolve 7 --path a.go", exit.OK, confirmed)
	})
}

func TestAnObjectionKeepsTheThreadOpen(t *testing.T) {
	for name, object := range map[string]func(*fixture, *fakehub.Thread){
		"words":    func(_ *fixture, thread *fakehub.Thread) { thread.AddReply("It is not fixed.") },
		"no words": func(*fixture, *fakehub.Thread) {},
		"words, on another machine": func(f *fixture, thread *fakehub.Thread) {
			thread.AddReply("It is not fixed.")
			f.moveToNewMachine()
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(_ *testing.T, f *fixture) {
				thread := f.pull.AddThread("a.go", 10, "Missing nil check")
				f.run(fixAndResolve, exit.OK, confirmed, confirmed)
				time.Sleep(time.Hour)
				f.hub.Edit(func() { thread.Resolved = false })
				object(f, thread)
				r := f.run(fixAndResolve, exit.Refused, unchanged, skipped)
				f.run(fixAndResolve, exit.Refused, unchanged, skipped)

				f.pull.AddThread("b.go", 1, "Typo")
				const both = `{"path":"a.go","body":"Fixed.","resolve":true} {"path":"b.go","resolve":true}`
				if finish := f.batch(both, exit.Unconfirmed, unchanged, skipped, confirmed).finishers(); finish != nil {
					f.t.Fatalf("%q would close the thread", finish)
				}
				f.run(r.hinted("to answer the objection: ")[0], exit.OK, confirmed)
				f.run(r.hinted("only if it is settled: ")[0], exit.OK, confirmed)
			})
		})
	}
}

func TestAnObjectionIsShownWhenAnotherEntryFails(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.pull.AddThread("b.go", 1, "Typo")
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		thread.AddReply("Fixed.", mine)
		thread.AddReply("It is not fixed.")
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: "resolveReviewThread"})
		const both = `{"path":"b.go","resolve":true} {"path":"a.go","body":"Fixed.","resolve":true}`
		f.says(f.batch(both, exit.Unconfirmed, unconfirmed, unchanged, skipped), "It is not fixed.")
	})
}

func TestABotsThanksAreNoObjection(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		f.run("reply 7 --path a.go -b Fixed.", exit.OK, confirmed)
		thread.AddReply("Thanks!", fakehub.By("helper[bot]"))
		f.run(fixAndResolve, exit.OK, unchanged, confirmed)
	})
}

func TestTheFinishingResolveDoesNotCloseWhatWasWrittenMeanwhile(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: "resolveReviewThread"})
		finish := f.run(fixAndResolve, exit.Unconfirmed, confirmed, unconfirmed).finishers()
		thread.AddReply("It is not fixed.")
		f.says(f.run(finish[0], exit.Refused), "It is not fixed.")
	})
}

func TestAThreadThatItsReviewerResolvedStillGetsItsAnswer(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		entry := `{"thread":"` + f.handle("") + `","body":"Fixed.","resolve":true}`
		f.hub.Edit(func() { thread.Resolved, thread.Resolver = true, fakehub.Copilot })
		f.run(fixAndResolve, exit.Refused)
		f.batch(entry, exit.OK, confirmed, unchanged)
		f.pull.AddComment("Next round.")
		f.push()
		f.pull.AddComment("Next round.")
		f.batch(entry, exit.OK, unchanged, unchanged)

		f.hub.Edit(func() { thread.Resolver = fakehub.Maintainer })
		f.batch(strings.Replace(entry, "Fixed.", "Other words.", 1), exit.Refused)
	})
}
