package verify

import (
	"context"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

var editKind = &protocol.Kind{Action: "edit-comment", Sets: "comment text", Permission: postPermission}

// EditOptions describe the new text of a comment.
type EditOptions struct {
	Comment target.CommentURL
	Body    protocol.Body
}

// Validate implements [protocol.Input].
func (EditOptions) Validate() error { return nil }

// Bodies implements [protocol.Input].
func (o EditOptions) Bodies() []protocol.Body { return []protocol.Body{o.Body} }

// EditComment replaces the text of one of this account's comments. A sticky
// comment stays sticky.
func EditComment(ctx context.Context, s *protocol.Session, o EditOptions) (protocol.Result, error) {
	plan := func(_ context.Context, p *protocol.Plan) (err error) {
		comment, found := o.Comment.Find(p.Target)
		if !found {
			return noSuchComment(p.Target, o.Comment)
		}
		if err := checkOwnComment(comment.Comment); err != nil {
			return err
		}
		content := o.Body.Final()
		if name := stickyNameOf(comment.Body); name != "" {
			if content, err = markSticky(o.Body, name); err != nil {
				return err
			}
		}
		if leak := p.Secrets.Check("the old text", comment.Body); leak != nil {
			s.Report.Notice(leak.Error() + ", and the comment's edit history will still show it; delete the comment, and have the secret replaced")
		}
		addEdit(p, editKind, o.Comment.String(), comment.Comment, content, false)
		return nil
	}
	return s.Run(ctx, target.Name{Arg: o.Comment.URL}, protocol.Job{Action: editKind.Action, Input: o, Capture: o.Comment.Capture, Plan: plan})
}

func noSuchComment(t *target.Target, comment target.CommentURL) error {
	return exit.Refused.Errorf("%s has no comment %s: the link is wrong, or the comment is deleted already", t, comment).
		Hint("copy the link from a receipt, from `gh safe log` or from GitHub, and never make one up")
}

// checkOwnComment refuses a comment that this account has not published. It goes by
// authorship, because GitHub lets anybody with write access change other
// people's comments.
func checkOwnComment(c github.Comment) error {
	switch {
	case !c.Mine:
		return exit.Refused.Errorf("%s is a comment of %s, not of this account", c.URL, c.Author).Hint("answer it instead, with a reply or a comment")
	case c.Pending:
		return exit.Refused.Errorf("%s is part of this account's draft review", c.URL).Hint("a person changes, submits or discards the draft on GitHub")
	}
	return nil
}

// addEdit plans to give a comment the text, unless it has that text and again is false.
func addEdit(p *protocol.Plan, kind *protocol.Kind, subject string, comment github.Comment, content string, again bool) {
	w := p.Add(kind, subject, comment.Edit(content))
	w.URL, w.Body, w.Replaces, w.Again = comment.URL, content, comment.Body, again
	if github.SameText(content, comment.Body) && !again {
		w.MarkUnchanged(comment.URL, "the comment already has this text")
	}
	p.ReadBack = func(ctx context.Context, _ []*protocol.Write) error {
		body, err := p.Client.CommentText(ctx, comment)
		if err == nil && github.SameText(content, body) {
			w.Confirm(comment.URL)
		}
		return err
	}
}
