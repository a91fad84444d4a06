// Package review works out where a pull request's review stands: which commit
// is its head, who has reviewed that, and what they said.
//
// Reading Copilot's prose is guesswork, so it only ever leaves out what it
// knows to be boilerplate. A format that it has not seen is shown whole.
package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// pushLag is how long our own record of a push outranks GitHub's answer.
// After that, a difference means that someone has moved the branch back.
const pushLag = 2 * time.Minute

// Head returns the commit that a review must cover. After a push, a pull
// request reports its old head for a while. Its branch knows sooner, and the
// checkout that pushed knows first.
func Head(ctx context.Context, checkout *origin.Checkout, p *github.Pull) string {
	if !p.IsOpen() || p.Head.Tip == "" {
		return p.Head.OID
	}
	if !checkout.IsOrigin(p.Head.Repo) {
		return p.Head.Tip
	}
	log, err := checkout.Git.Output(ctx, "reflog", "show", "--no-show-signature", "-n20", "--date=unix", "--format=%H %gd", "refs/remotes/origin/"+p.Head.Branch, "--")
	if err != nil {
		return p.Head.Tip
	}
	entries := strings.Split(log, "\n")
	pushed, selector, _ := strings.Cut(entries[0], " ")
	var movedAt int64
	if _, err := fmt.Sscanf(selector[strings.LastIndexByte(selector, '{')+1:], "%d", &movedAt); err != nil {
		return p.Head.Tip
	}
	if pushed == p.Head.Tip || time.Since(time.Unix(movedAt, 0)) > pushLag {
		return p.Head.Tip
	}
	superseded := slices.ContainsFunc(entries[1:], func(entry string) bool { return strings.HasPrefix(entry, p.Head.Tip) })
	if superseded || checkout.Git.IsAncestor(ctx, p.Head.Tip, pushed) {
		return pushed
	}
	return p.Head.Tip
}

// ParseHead reads the commit that someone names instead of the head, if any.
func ParseHead(typed string) (string, error) {
	head := strings.ToLower(typed)
	if head != "" && !git.IsID(head, git.ShortID, git.SHA256ID) {
		return "", exit.Failed.Errorf("--head %s is not a commit's name", typed).Hint("give seven or more hex digits, as from: git rev-parse HEAD")
	}
	return head, nil
}
