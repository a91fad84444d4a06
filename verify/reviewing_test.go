package verify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/verify/protocol"
)

func init() {
	trials = append(trials,
		namedTrial{"review", reviewTrial},
		namedTrial{"sticky, first", func(*fixture) trial {
			return trial{command: "comment 7 --sticky ci -b Passed.", want: []string{"comment acme/widgets#7  " + sticky("Passed.")}}
		}},
		namedTrial{"sticky, later", func(f *fixture) trial {
			f.pull.AddComment(sticky("Running."), mine)
			return trial{command: "comment 7 --sticky ci -b Passed.", want: []string{"edit-comment acme/widgets#7  " + sticky("Passed.")}}
		}},
		namedTrial{"edit-comment", func(f *fixture) trial {
			url := f.pull.AddThread("a.go", 10, "Tha check.", mine).Comments[0].URL()
			return trial{command: "edit-comment " + url + " -F -", stdin: "The check.", want: []string{"edit-comment acme/widgets#7 a.go:10 The check."}}
		}},
		namedTrial{"delete-comment", func(f *fixture) trial {
			f.pull.AddComment("Oops.", mine)
			url := f.pull.AddComment("Oops.", mine).URL()
			return trial{command: "delete-comment " + url, want: []string{"delete-comment acme/widgets#7  Oops."}}
		}},
	)
}

func sticky(text string) string { return text + "\n\n<!-- gh-safe:sticky ci -->" }

// changeFiles gives the pull request that many files, f0.go and so on, with two lines each.
func (f *fixture) changeFiles(count int) {
	f.hub.Edit(func() {
		for i := range count {
			f.pull.Files = append(f.pull.Files, fakehub.File{Path: fmt.Sprintf("f%d.go", i), Patch: "@@ -0,0 +1,2 @@\n+a\n+b"})
		}
	})
}

const (
	reviewCommand = "review 7 --comment -b Two. --file -"
	twoFindings   = `{"path": "f0.go", "line": 1, "body": "One."} {"path": "f1.go", "line": 2, "body": "Two."}`
)

func reviewTrial(f *fixture) trial {
	f.changeFiles(2)
	f.t.Cleanup(func() {
		var reviews, threads int
		for _, w := range f.hub.Writes() {
			if w.Op == fakehub.OpReview {
				reviews++
			}
		}
		for _, thread := range f.pull.Threads {
			if thread.Comments[0].Author == fakehub.Maintainer {
				threads++
			}
		}
		if threads != 2*reviews {
			f.t.Fatalf("%d reviews have %d threads, so one is not whole", reviews, threads)
		}
	})
	return trial{command: reviewCommand, stdin: twoFindings, irrevocable: true, want: []string{"review acme/widgets#7 COMMENTED Two."}}
}

func TestAReviewThatLostAThreadIsNotConfirmed(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.changeFiles(2)
		f.hub.After("addPullRequestReview", 1, func() { f.hub.Edit(func() { f.pull.Threads = f.pull.Threads[:1] }) })
		first := f.expect(f.exec(t.Context(), reviewCommand, twoFindings), exit.Unconfirmed, unconfirmed)
		if !strings.Contains(first.stdout, "does not show 1 of its 2 threads") {
			t.Error(first.stdout)
		}
		f.says(f.run(first.finishers()[0], exit.OK, confirmed), "left out 1 finding")
		if len(f.pull.Threads) != 2 {
			t.Errorf("there are %d threads", len(f.pull.Threads))
		}
	})
}

func TestTheCommandThatFinishesAReviewKeepsToItsCommit(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.hub.Edit(func() { f.pull.Author = fakehub.Reviewer })
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: "addPullRequestReview"})
		first := f.run("review 7 --approve", exit.Unconfirmed, unconfirmed)
		f.push()
		f.says(f.run(first.finishers()[0], exit.Refused), "the head has moved")
		f.wrote()
	})
}

func TestTheDiffIsReadAsFarAsTheFindingsNeed(t *testing.T) {
	for _, c := range []struct {
		file, pages int
		code        exit.Code
	}{{99, 1, exit.OK}, {100, 11, exit.OK}, {2999, 30, exit.OK}, {3000, 30, exit.Refused}} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.changeFiles(3100)
			f.hub.Inject(fakehub.Fault{Kind: fakehub.SecondaryLimit, Match: "/files", Nth: 5})
			r := f.exec(t.Context(), "review 7 --comment --file - --dry-run", fmt.Sprintf(`{"path": "f%d.go", "line": 1, "body": "Odd."}`, c.file))
			pages := 0
			for _, request := range f.hub.Requests() {
				if strings.HasSuffix(request.Path, "/files") && request.Fault == "" {
					pages++
				}
			}
			if r.code != c.code || pages != c.pages {
				t.Errorf("f%d.go: exit %d after %d pages\n%s", c.file, r.code, pages, r.stderr)
			}
		})
	}
}

func TestTwoMachinesLeaveOneStickyComment(t *testing.T) {
	for _, theirs := range []string{"Passed.", "Running."} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.hub.After("query Issue", 1, func() { f.pull.AddComment(sticky(theirs), mine) })
			r := f.exec(t.Context(), "comment 7 --sticky ci -b Passed.", "")
			if r.code != exit.OK || len(f.pull.Comments) != 1 || f.pull.Comments[0].Body != sticky("Passed.") {
				t.Errorf("against %s: exit %d after %v\n%s", theirs, r.code, f.hub.Writes(), r.stderr)
			}
		})
	}
}

func TestAStaleReadDoesNotHideAnEarlierEdit(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		comment := f.pull.AddComment(sticky("Running."), mine)
		f.hub.Edit(func() { f.hub.Lag = 15 * time.Second })
		f.run("comment 7 --sticky ci -b Passed.", exit.Unconfirmed, unconfirmed)
		f.exec(t.Context(), "comment 7 --sticky ci -b Running.", "")
		if comment.Body != sticky("Running.") {
			t.Errorf("the comment says %q", comment.Body)
		}
	})
}

func TestCommentsAreFoundBehindManyOthers(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		url := f.pull.AddComment(sticky("Running."), mine).URL()
		for range 250 {
			f.pull.AddComment("Any news?")
		}
		f.run("comment 7 --sticky ci -b Passed.", exit.OK, confirmed)
		f.run("delete-comment "+url, exit.OK, confirmed)
		f.wrote(fakehub.OpEditComment, fakehub.OpDeleteComment)
	})
}

func TestAWrongLinkIsNotTakenForADeletedComment(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.hub.Repo("acme/widgets").AddPull(8, "other")
		url := f.pull.AddComment("Oops.", mine).URL()
		f.hub.Inject(fakehub.Fault{Kind: fakehub.BadGatewayBefore, Match: "deleteIssueComment"})
		f.run("delete-comment "+url, exit.Unconfirmed, unconfirmed)
		for _, wrong := range []string{url[:len(url)-1], strings.Replace(url, "/7#", "/8#", 1)} {
			f.says(f.run("delete-comment "+wrong, exit.Refused), "has no comment")
		}
		f.run("delete-comment "+url, exit.OK, confirmed)
		f.run("delete-comment "+url, exit.OK, unchanged)
		f.wrote(fakehub.OpDeleteComment)
	})
}

func TestOnlyACommandThatHasAgainOffersIt(t *testing.T) {
	for command, offers := range map[string]bool{"comment 7 -b Ready.": true, "review 7 --comment -b Ready.": false} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.hub.Edit(func() { f.hub.Lag = 5 * time.Minute })
			f.run(command, exit.Unconfirmed, unconfirmed)
			r := f.run(command, exit.Unconfirmed, unconfirmed)
			f.says(r, "it is not sent again before")
			if strings.Contains(r.stdout+r.stderr, "--again") != offers || len(f.hub.Writes()) != 1 {
				t.Errorf("%s: after %v\n%s", command, f.hub.Writes(), r.stderr)
			}
		})
	}
}

func TestOpenCodeDoesNotLayBareTheStickyMark(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		for _, outcome := range []protocol.Outcome{confirmed, unchanged} {
			f.expect(f.exec(t.Context(), "comment 7 --sticky ci -F -", "```\nFAIL"), exit.OK, outcome)
		}
		if got := f.pull.Comments[0].Body; got != sticky("```\nFAIL\n```") {
			t.Errorf("the comment says %q", got)
		}
	})
}
