package verify

import (
	"context"
	"slices"
	"time"

	"gh-safe/internal/github"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// issueRound is the shortest time for which the same text counts as a repeat on an
// issue. It takes the place of a new commit, which an issue cannot have.
const issueRound = 10 * time.Minute

// A post is text for one place: a thread or a conversation.
type post struct {
	text   string
	again  bool             // post it even if it is there
	before []github.Comment // what the capture showed there, oldest first
	unread bool             // there are earlier comments than those
}

func (p post) isCopy(c github.Comment) bool { return c.Mine && github.SameText(p.text, c.Body) }

// latestCopy returns the last time that this account published the same text there.
func (p post) latestCopy() (github.Comment, bool) {
	for _, c := range slices.Backward(p.before) {
		if p.isCopy(c) && !c.Pending {
			return c, true
		}
	}
	return github.Comment{}, false
}

// needsRound reports whether the start of the round must be looked up. That is so only
// if the same text is already there and --again was not given.
func (p post) needsRound() bool {
	_, found := p.latestCopy()
	return found && !p.again
}

// prepare gives w the post's text. It marks w as unchanged if that text has been posted
// since round, the start of the present round. If round is zero, a copy of any age
// counts.
func (p post) prepare(w *protocol.Write, round time.Time) {
	w.Body, w.Again = p.text, p.again
	for _, c := range p.before {
		if p.isCopy(c) {
			w.Copies = append(w.Copies, protocol.Copy{ID: c.URL, URL: c.URL})
		}
	}
	if c, found := p.latestCopy(); found && !p.again && !c.CreatedAt.Before(round) {
		w.MarkUnchanged(c.URL, "this text is already there; --again posts it once more")
	}
}

// recognize looks for w among the comments that a fresh query shows in its place.
func (p post) recognize(w *protocol.Write, comments []github.Comment) {
	added := slices.DeleteFunc(slices.Clone(comments), func(c github.Comment) bool {
		return c.URL != w.URL && !p.isCopy(c) || p.wasThere(c)
	})
	for _, c := range added {
		if github.CommentSerial(c.URL) < github.CommentSerial(w.URL) && !c.Pending && w.Withdraw(c.URL) {
			return
		}
	}
	for _, c := range slices.Backward(added) {
		switch {
		case w.URL != "" && c.URL != w.URL:
			continue
		case c.Pending:
			w.MarkStuck(github.ErrInDraft)
		default:
			w.Confirm(c.URL)
		}
		return
	}
}

// wasThere reports whether c existed at the time of the capture. That includes a comment
// which is older than all those that the capture read.
func (p post) wasThere(c github.Comment) bool {
	return slices.ContainsFunc(p.before, func(old github.Comment) bool { return old.URL == c.URL }) ||
		p.unread && len(p.before) > 0 && github.CommentSerial(c.URL) < github.CommentSerial(p.before[0].URL)
}

// roundStart returns when the present round of review began. Text that was posted before
// then may be posted again, because it now answers something new. A round ends once the
// pull request has a new commit and somebody else has commented or reviewed.
func roundStart(ctx context.Context, t *target.Target) (time.Time, error) {
	activity, err := t.Client.Activity(ctx, t.Issue)
	moved := t.Client.Now().Add(-issueRound)
	if activity.IsPull {
		moved = headMovedAt(ctx, t, activity.Head)
	}
	return slices.MinFunc([]time.Time{moved, activity.OthersSpokeAt}, time.Time.Compare), err
}

// headMovedAt estimates when the pull request's latest commit was pushed, and errs on
// the early side. GitHub does not give that time, so it uses the commit's date and this
// checkout's record of its own pushes.
func headMovedAt(ctx context.Context, t *target.Target, head github.Head) (moved time.Time) {
	now := t.Client.Now()
	// A commit's date comes from its author's clock, so one in the future is ignored.
	if head.CommittedAt.Before(now.Add(time.Second)) {
		moved = head.CommittedAt
	}
	if remote := t.Checkout.RemoteFor(head.Repo); remote != "" {
		if push := t.Checkout.LastPush(ctx, remote, head.Branch); push.Commit != "" {
			pushed := now.Add(-time.Since(push.Time)).Truncate(time.Second) // by GitHub's clock
			moved = slices.MaxFunc([]time.Time{moved, pushed}, time.Time.Compare)
		}
	}
	return moved
}
