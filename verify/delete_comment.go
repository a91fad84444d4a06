package verify

import (
	"context"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
	"gh-safe/internal/writelog"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

var deleteKind = &protocol.Kind{Action: "delete-comment", Permission: postPermission, Explain: doubtNotFound}

// doubtNotFound treats GitHub's "not found" as an unknown outcome, so that the protocol
// checks whether the comment is gone. It may have been deleted since the capture, or it
// may be hidden from this token.
func doubtNotFound(err error) error {
	if github.IsNotFound(err) {
		return github.NewOutage(err)
	}
	return err
}

// DeleteOptions name the comment to delete.
type DeleteOptions struct{ Comment target.CommentURL }

// Validate implements [protocol.Input].
func (DeleteOptions) Validate() error { return nil }

// Bodies implements [protocol.Input].
func (DeleteOptions) Bodies() []protocol.Body { return nil }

// DeleteComment deletes one of this account's comments. If the comment is not there and
// this machine has deleted it, the outcome is unchanged, so the command can be run
// twice. Any other missing comment is refused, because the link may be wrong and the
// real comment still published.
func DeleteComment(ctx context.Context, s *protocol.Session, o DeleteOptions) (protocol.Result, error) {
	return s.Run(ctx, target.Name{Arg: o.Comment.URL}, protocol.Job{Action: deleteKind.Action, Input: o, Capture: o.Comment.Capture, Plan: o.plan})
}

func (o DeleteOptions) plan(_ context.Context, p *protocol.Plan) error {
	comment, found := o.Comment.Find(p.Target)
	if !found && o.wasSent(p.Target) {
		p.AddUnchanged(deleteKind, o.Comment.String(), "", "an earlier run deleted it")
		return nil
	} else if !found {
		return noSuchComment(p.Target, o.Comment)
	}
	if err := checkOwnComment(comment.Comment); err != nil {
		return err
	}
	// GitHub does not document whether deleting a thread's first comment deletes the replies.
	if thread := comment.Thread; thread != nil && thread.First().URL == comment.URL && len(thread.Comments) > 1 {
		return exit.Refused.Errorf("%s starts a thread with %s, which could be lost with it", comment.URL, text.Count(len(thread.Comments)-1, "reply")).
			Hint("change its text with edit-comment, or take it back in a reply")
	}

	// The protocol refuses a Body that holds a secret. The old text stays out of Body,
	// so that a comment which leaked one can be deleted.
	w := p.Add(deleteKind, o.Comment.String(), comment.Delete())
	w.URL, w.Replaces, w.Reason = comment.URL, comment.Body, "it says: "+text.Excerpt(p.Secrets.Redact(comment.Body), 100)
	p.ReadBack = func(ctx context.Context, _ []*protocol.Write) error {
		gone, err := o.Comment.IsGone(ctx, p.Target)
		if gone {
			w.Confirm(comment.URL)
		}
		return err
	}
	return nil
}

// wasSent reports whether the log shows an earlier run sending this deletion to t.
func (o DeleteOptions) wasSent(t *target.Target) bool {
	logged, _ := writelog.Read(writelog.Filter{Repository: t.Repo.FullName()}) // A log that cannot be read shows nothing.
	return slices.ContainsFunc(logged.Entries, func(e writelog.Entry) bool {
		page, _, _ := strings.Cut(e.URL, "#")
		return e.Action == string(deleteKind.Action) && e.Subject == o.Comment.String() && page == t.Issue.URL &&
			(e.Outcome == writelog.Confirmed || e.Outcome == writelog.Unconfirmed)
	})
}
