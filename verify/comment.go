package verify

import (
	"context"
	"time"

	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

const postPermission = "posting takes a conversation that is not locked; an App or fine-grained token needs pull-requests: write (issues: write on an issue)"

var commentKind = &protocol.Kind{Action: "comment", Posts: true, Permission: postPermission}

// CommentOptions describe a comment for the conversation of a pull request or an issue.
type CommentOptions struct {
	Body  protocol.Body
	Again bool
}

// Validate implements [protocol.Input].
func (CommentOptions) Validate() error { return nil }

// Bodies implements [protocol.Input].
func (o CommentOptions) Bodies() []protocol.Body { return []protocol.Body{o.Body} }

// Comment posts the comment, unless this account has posted it in this round.
func Comment(ctx context.Context, s *protocol.Session, name target.Name, o CommentOptions) (protocol.Result, error) {
	return s.Run(ctx, name, protocol.Job{Action: commentKind.Action, Input: o, Capture: target.Conversation, Plan: o.plan})
}

func (o CommentOptions) plan(ctx context.Context, p *protocol.Plan) (err error) {
	comment := post{text: o.Body.Final(), again: o.Again, before: p.Issue.Comments}
	var round time.Time
	if comment.needsRound() || p.Issue.HasEarlierComments() && !o.Again {
		if round, err = roundStart(ctx, p.Target); err != nil {
			return err
		}
	}
	if _, found := comment.latestCopy(); !found && !o.Again {
		if err := p.Client.ReadCommentsSince(ctx, p.Issue, round); err != nil {
			return err
		}
	}
	comment.before, comment.unread = p.Issue.Comments, p.Issue.HasEarlierComments()

	w := p.Add(commentKind, "", p.Issue.AddComment(comment.text))
	comment.prepare(w, round)
	p.ReadBack = func(ctx context.Context, _ []*protocol.Write) error {
		comments, err := p.Client.LatestComments(ctx, p.Issue)
		comment.recognize(w, comments)
		return err
	}
	return nil
}
