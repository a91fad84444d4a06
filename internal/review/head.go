// Package review works out where a pull request stands: which commit is its
// head, who has reviewed that commit, what they said, and what still keeps the
// pull request from being merged. The result is a [Digest].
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

	// GitHub does not tell when a commit was pushed, but it queues the checks then.
	at.PushedAt = p.Head.CommittedAt
	if p.Checks.QueuedAt.After(at.PushedAt) {
		at.PushedAt = p.Checks.QueuedAt
	}
	if len(moves) > 0 && moves[0].commit == at.Head && (moves[0].pushed || at.Head != p.Head.OID) {
		at.PushedAt = moves[0].at
	}
	// Opening a pull request starts workflows too, if the commit has any.
	at.ChecksMayStart = now.Sub(at.PushedAt) < checkLag || now.Sub(p.CreatedAt) < checkLag && len(p.Checks.Runs) == 0 &&
		checkout.Git.Pipe(ctx, nil, nil, "cat-file", "-e", "--", at.Head+":.github/workflows") == nil
	return at
}

// Head returns the commit that a review must cover. See [Locate].
func Head(ctx context.Context, checkout *origin.Checkout, p *github.Pull) string {
	return headOf(ctx, checkout, p, trackedMoves(ctx, checkout, p))
}

func headOf(ctx context.Context, checkout *origin.Checkout, p *github.Pull, moves []move) string {
	if !p.IsOpen() || p.Head.Tip == "" {
		return p.Head.OID
	}
	if len(moves) == 0 || moves[0].commit == p.Head.Tip || time.Since(moves[0].at) > pushLag {
		return p.Head.Tip
	}
	superseded := slices.ContainsFunc(moves[1:], func(m move) bool { return m.commit == p.Head.Tip })
	if superseded || checkout.Git.IsAncestor(ctx, p.Head.Tip, moves[0].commit) {
		return moves[0].commit
	}
	return p.Head.Tip
}

// A move is one change of a remote-tracking branch.
type move struct {
	commit string
	at     time.Time
	pushed bool // by a push from this checkout, not by a fetch
}

// trackedMoves returns how this checkout has seen the pull request's branch
// move, the latest move first.
func trackedMoves(ctx context.Context, checkout *origin.Checkout, p *github.Pull) []move {
	remote := remoteOf(checkout, p.Head.Repo)
	if remote == "" {
		return nil
	}
	// Without a log there are no moves, which every caller can do with.
	log, _ := checkout.Git.Output(ctx, "reflog", "show", "--no-show-signature", "-n20", "--date=unix", "--format=%H %gd %gs",
		"refs/remotes/"+remote+"/"+p.Head.Branch, "--")
	var moves []move
	for entry := range strings.Lines(log) {
		commit, _, _ := strings.Cut(entry, " ")
		_, date, _ := strings.Cut(entry, "@{")
		var seconds int64
		if _, err := fmt.Sscanf(date, "%d", &seconds); err == nil {
			moves = append(moves, move{commit, time.Unix(seconds, 0), strings.Contains(date, "} update by push")})
		}
	}
	return moves
}

// remoteOf returns the name of a remote for repo, or "".
func remoteOf(checkout *origin.Checkout, repo origin.Repo) string {
	if checkout.IsOrigin(repo) {
		return "origin"
	}
	for name := range checkout.Config.Subsections("remote", "url") {
		if remote, ok := checkout.Remote(name); ok && remote.Is(repo) {
			return name
		}
	}
	return ""
}

// ParseHead reads the commit that someone names instead of the head, if any.
func ParseHead(typed string) (string, error) {
	head := strings.ToLower(typed)
	if head != "" && !git.IsID(head, git.ShortID, git.SHA256ID) {
		return "", exit.Failed.Errorf("--head %s is not a commit's name", typed).Hint("give seven or more hex digits, as from: git rev-parse HEAD")
	}
	return head, nil
}
