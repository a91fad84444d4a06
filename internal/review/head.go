// Package review works out where a pull request stands: which commit is its
// head, who has reviewed that commit, what they said, and what still keeps the
// pull request from being merged. The result is a [Digest].
package review

import (
	"context"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// pushLag is how long this checkout's record of a push outranks GitHub's
// answer. After that, a difference means that someone has moved the branch back.
const pushLag = 2 * time.Minute

// checkLag is how long GitHub may take to start the checks of a commit.
const checkLag = 2 * time.Minute

// A Position is what GitHub and the checkout together know of a pull request's head.
type Position struct {
	Head     string    // the commit that a review must cover
	PushedAt time.Time // when it became the head, as near as is known
	Unpushed int       // how many local commits the pull request lacks
	Now      time.Time // by GitHub's clock

	ChecksMayStart bool // it is too early to say that there are no checks
}

// Locate returns the position of a pull request that was captured with its reviews.
//
// After a push, a pull request reports its old head for a while. Its branch
// knows the new head sooner, and the checkout that pushed knows it first.
func Locate(ctx context.Context, checkout *origin.Checkout, p *github.Pull, now time.Time) Position {
	moves := trackedMoves(ctx, checkout, p)
	at := Position{Head: headOf(ctx, checkout, p, moves), Now: now, Unpushed: unpushed(ctx, checkout, p, moves)}

	at.PushedAt = pushTime(p, at.Head, moves, now)
	// Opening a pull request starts workflows too, if the commit has any.
	at.ChecksMayStart = now.Sub(at.PushedAt) < checkLag || now.Sub(p.CreatedAt) < checkLag && len(p.Checks.Runs) == 0 &&
		checkout.Git.Pipe(ctx, nil, nil, "cat-file", "-e", "--", at.Head+":.github/workflows") == nil
	return at
}

// pushTime returns when head was pushed, by GitHub's clock. GitHub does not
// tell, but it queues a commit's checks then, and the checkout that pushed knows.
func pushTime(p *github.Pull, head string, moves []git.Move, now time.Time) time.Time {
	// GitHub's clock is read to the second, so a smaller difference is only noise.
	const noise = 2 * time.Second
	if len(moves) > 0 && moves[0].Commit == head && (moves[0].Pushed || head != p.Head.OID) {
		if skew := time.Until(now); skew.Abs() > noise {
			return moves[0].Time.Add(skew).Truncate(time.Second)
		}
		return moves[0].Time
	}
	// A commit's date is whatever its author's clock said.
	if p.Head.CommittedAt.After(p.Checks.QueuedAt) && p.Head.CommittedAt.Before(now.Add(noise)) {
		return p.Head.CommittedAt
	}
	return p.Checks.QueuedAt
}

func headOf(ctx context.Context, checkout *origin.Checkout, p *github.Pull, moves []git.Move) string {
	if !p.IsOpen() || p.Head.Tip == "" {
		return p.Head.OID
	}
	if len(moves) == 0 || moves[0].Commit == p.Head.Tip || time.Since(moves[0].Time) > pushLag {
		return p.Head.Tip
	}
	superseded := slices.ContainsFunc(moves[1:], func(m git.Move) bool { return m.Commit == p.Head.Tip })
	if superseded || checkout.Git.IsAncestor(ctx, p.Head.Tip, moves[0].Commit) {
		return moves[0].Commit
	}
	return p.Head.Tip
}

// trackedMoves returns how this checkout has seen the pull request's branch
// move, the latest move first.
func trackedMoves(ctx context.Context, checkout *origin.Checkout, p *github.Pull) []git.Move {
	remote := checkout.RemoteFor(p.Head.Repo)
	if remote == "" {
		return nil
	}
	return checkout.Git.Reflog(ctx, "refs/remotes/"+remote+"/"+p.Head.Branch)
}

// ParseHead reads the commit that someone names instead of the head, if any.
func ParseHead(typed string) (string, error) {
	head := strings.ToLower(typed)
	if head != "" && !git.IsID(head, git.ShortID, git.SHA256ID) {
		return "", exit.Failed.Errorf("--head %s is not a commit's name", typed).Hint("give seven or more hex digits, as from: git rev-parse HEAD")
	}
	return head, nil
}
