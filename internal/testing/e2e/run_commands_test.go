//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/testing/fakehub"
)

// These are all the writing commands of gh that the hub can serve.
func TestRunWithGHsOwnCommands(t *testing.T) {
	u := newOfficeUser(t, "github.com")
	u.Hub.Edit(func() { u.Pull.Author = fakehub.Reviewer })
	u.Stranger.AddComment("Mine", fakehub.By(fakehub.Maintainer))
	for _, remote := range []string{"acme/widgets", "stranger/jobs"} {
		u.run("git", "push", "-q", "../remotes/"+remote+".git", "HEAD:refs/heads/other")
	}
	for _, command := range []string{
		"pr comment N -b hi",
		"pr comment N --edit-last -b hello",
		"pr comment N --delete-last --yes",
		"issue comment N -b hi",
		"issue comment N --edit-last -b hello",
		"issue comment N --delete-last --yes",
		"pr review N --comment -b hi",
		"pr review N --request-changes -b no",
		"pr review N --approve",
		"pr edit N --title New --body Text",
		"pr edit N --add-reviewer acme/team",
		"pr create --head other --base main --title New --body Text",
		"pr ready N --undo",
		"pr merge N --squash",
	} {
		u.Hub.Edit(func() { u.Pull.Draft = false })
		line := func(number string) string { return "gh " + strings.Replace(command, " N ", " "+number+" ", 1) }
		expect(t, u.under(1, line("15")+" -R stranger/jobs"), "gh safe: refused: stranger/jobs is not")
		u.expectWrites()
		u.under(0, line("7")+" -R acme/widgets")
		// Some of them make more than one write.
		u.expectWrites(slices.Repeat([]string{"acme/widgets"}, max(1, len(u.Hub.Writes())))...)
	}
}

func TestRunWithGHSafesOwnCommands(t *testing.T) {
	u := newInstalledUser(t)
	u.Pull.AddThread("a.go", 1, "A finding")
	out := u.under(0, `set -e
		git commit -q --allow-empty -m More && gh safe push
		gh safe reply --path a.go -b Done. --resolve
		gh safe request-review --reviewer reviewer
		gh safe review --comment -b Checked.
		url=$(gh safe comment -b One --json url --jq '.[0].url')
		gh safe edit-comment "$url" -b Two
		gh safe delete-comment "$url"
		gh safe merge --squash --despite checks-pending,unreviewed
		git switch -qc next && git commit -q --allow-empty -m Next
		gh safe create --title Next -b Text`)
	if strings.Contains(out, "gh safe run:") || strings.Count(out, "\nconfirmed ") != 10 {
		t.Errorf("want 10 confirmed writes, and no word from run:\n%s", out)
	}
}

// The grant covers the deletion of a comment that lost a race, but no push.
func TestRunAndGHSafeAgreeOnAGrantOfOneNumber(t *testing.T) {
	u := newInstalledUser(t)
	const grant = "--allow=stranger/jobs#15"
	u.Hub.After("GhSafeLocate", 1, func() { u.Stranger.AddComment("Ready.", fakehub.By(fakehub.Maintainer)) })
	u.under(0, "gh safe comment 15 -R stranger/jobs -b Ready.", grant)
	if writes := u.Hub.Writes(); len(writes) != 2 || writes[1].Op != fakehub.OpDeleteComment {
		t.Errorf("got %v", writes)
	}
	if out := u.under(3, "gh safe push 15 -R stranger/jobs", grant); strings.Contains(out, "gh safe run:") {
		t.Errorf("gh safe tried a push that run refuses:\n%s", out)
	}
	u.under(128, "git push git@github.com:stranger/jobs.git HEAD:feature", grant)
}
