package verify_test

// These tests are about answers of GitHub that do not mean what they seem to.

import (
	"strings"
	"testing"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/testing/fakehub"
)

// prints runs a command that only reads, and checks that its output holds each text.
func (f *fixture) prints(line string, texts ...string) {
	f.t.Helper()
	out := f.run(line, exit.OK).stdout
	for _, text := range texts {
		if !strings.Contains(out, text) {
			f.t.Fatalf("the output lacks %q:\n%s", text, out)
		}
	}
}

func TestAThreadOnAWholeFileIsNotOnItsFirstLine(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 0, "Split this file")
		f.pull.AddThread("a.go", 1, "Wrong package")
		f.prints("threads 7 --json line --jq 'map(.line)'", "[null,1]")
		f.batch(`{"path": "a.go", "line": null, "body": "Split."}`, exit.OK, confirmed)
		f.run("reply 7 --path a.go --line 1 -b Renamed.", exit.OK, confirmed)
	})
}

func TestAReplyFromADraftReviewIsNewWhenItIsSubmitted(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		thread := f.pull.AddThread("a.go", 10, "Missing nil check")
		draft := f.pull.AddReview(fakehub.Pending, "")
		thread.AddReply("And in the caller", fakehub.In(draft))
		f.run("reply 7 --path a.go -b Fixed.", exit.OK, confirmed)
		f.run("status 7", exit.OK)
		time.Sleep(time.Minute)
		draft.Submit(fakehub.Commented)

		const resolve = "resolve 7 --path a.go"
		f.says(f.run(resolve, exit.Refused), "And in the caller")
		f.prints("status 7", "And in the caller")
		f.run(fixAndResolve, exit.Refused, unchanged, skipped)
		f.run(resolve, exit.OK, confirmed)
	})
}

func TestAPrivateMemberWhoMayPushIsNoStranger(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		repo := f.hub.Repo("acme/widgets")
		repo.SetRole(fakehub.Reviewer, "write")
		f.hub.Edit(func() { repo.PrivateMembers = []string{fakehub.Reviewer} })
		f.pull.AddThread("a.go", 10, "Missing nil check", fakehub.In(f.pull.AddReview(fakehub.Commented, "")))
		f.pull.AddComment("Please add a test", fakehub.By(fakehub.Reviewer))
		f.prints("status 7", "Missing nil check", "Please add a test")
		f.prints("threads 7", "Missing nil check")
	})
}

func TestARefusedFieldThatCannotBeNull(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.makeReady()
		f.hub.Edit(func() { f.hub.Unreadable = []fakehub.Withheld{fakehub.Reactions} })
		f.prints("status 7", "ready: yes")
		f.hub.Edit(func() { f.hub.Unreadable = []fakehub.Withheld{fakehub.Commits} })
		f.says(f.run("status 7", exit.Failed), "not accessible by integration (repository.pullRequest.commits)")
	})
}

func TestTheStatusOfSomebodyElsesPullRequest(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		author := fakehub.By("contributor")
		pull := f.hub.Repo("acme/widgets").AddPull(8, "theirs", author)
		thread := pull.AddThread("a.go", 10, "Missing nil check", mine, fakehub.In(pull.AddReview(fakehub.ChangesRequested, "", mine)))
		f.prints("status 8", "next: wait for the author")
		thread.AddReply("Fixed.", author)
		pull.AddReview(fakehub.Approved, "", mine)
		f.prints("status 8", "reviewed:  "+fakehub.Maintainer+" (this account) (approved)\n", "next: gh safe batch 8")
	})
}

func TestTheLogKeepsLittleOfAStickyUpdate(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		for _, word := range []string{"old", "new"} {
			f.run("comment 7 --sticky tests -b '"+strings.Repeat(word+" ", 10_000)+"'", exit.OK, confirmed)
		}
		f.prints(`log --json text,newText --jq 'last | [.text, .newText] | map(.[:3], length)'`, `["old",1025,"new",1025]`)
	})
}
