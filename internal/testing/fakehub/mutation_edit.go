package fakehub

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/graph-gophers/graphql-go"
)

// Like GitHub for somebody with write access, the hub edits and deletes anybody's
// comment.

type editInput struct {
	client
	ID   graphql.ID
	Body string
}

type reviewCommentEditInput struct {
	client
	PullRequestReviewCommentID graphql.ID
	Body                       string
}

type deleteInput struct {
	client
	ID graphql.ID
}

func (*root) UpdateIssueComment(ctx context.Context, args struct{ Input editInput }) (*payload, error) {
	return editComment(ctx, args.Input, false)
}

func (*root) UpdatePullRequestReviewComment(ctx context.Context, args struct{ Input reviewCommentEditInput }) (*payload, error) {
	in := args.Input
	return editComment(ctx, editInput{in.client, in.PullRequestReviewCommentID, in.Body}, true)
}

func (*root) DeleteIssueComment(ctx context.Context, args struct{ Input deleteInput }) (*payload, error) {
	return deleteComment(ctx, args.Input, false)
}

func (*root) DeletePullRequestReviewComment(ctx context.Context, args struct{ Input deleteInput }) (*payload, error) {
	return deleteComment(ctx, args.Input, true)
}

func editComment(ctx context.Context, in editInput, inThread bool) (*payload, error) {
	return mutate(ctx, in.client, in.ID, func(c *call, m *Comment) (*payload, error) {
		if m.deleted || inThread != (m.thread != nil) {
			return nil, unknownID(in.ID)
		}
		if err := c.permitText(OpEditComment, m.issue, in.Body); err != nil {
			return nil, err
		}
		if strings.TrimSpace(in.Body) == "" {
			return nil, unprocessable("Body can't be blank")
		}
		if !c.now.Before(m.changeShown) {
			m.oldBody = m.Body
		}
		m.Body, m.Edited, m.changeShown = in.Body, c.now, c.record(m.write(OpEditComment, in.Body))
		if inThread {
			return &payload{PullRequestReviewComment: c.viewReviewComment(m)}, nil
		}
		return &payload{IssueComment: c.viewIssueComment(m)}, nil
	})
}

// It is not known whether a thread's first comment takes the replies with it.
// The hub assumes the worse, which is that it does.
func deleteComment(ctx context.Context, in deleteInput, inThread bool) (*payload, error) {
	return mutate(ctx, in.client, in.ID, func(c *call, m *Comment) (*payload, error) {
		if m.deleted || inThread != (m.thread != nil) {
			return nil, unknownID(in.ID)
		}
		if err := c.permit(OpDeleteComment, m.issue.repo); err != nil {
			return nil, err
		}
		shown := c.record(m.write(OpDeleteComment, m.Body))
		doomed := []*Comment{m}
		if inThread && m.thread.Comments[0] == m {
			doomed = slices.Clone(m.thread.Comments)
		}
		for _, each := range doomed {
			each.remove(shown)
		}
		return &payload{}, nil
	})
}

func (m *Comment) write(op Op, body string) Write {
	w := m.issue.write(op, body)
	if m.thread != nil {
		w = m.thread.write(op, body)
	}
	w.Target = m.ID
	return w
}

// remove takes the comment out of its list. Lagging queries see it until shown.
func (m *Comment) remove(shown time.Time) {
	list := &m.issue.Comments
	if m.thread != nil {
		list = &m.thread.Comments
	}
	*list = slices.DeleteFunc(slices.Clone(*list), func(other *Comment) bool { return other == m })
	m.deleted, m.oldBody, m.changeShown = true, m.Body, shown
	m.issue.deleted = append(m.issue.deleted, m)
}

// withDeleted returns the comments of a thread, or with a nil thread those of
// the conversation, together with those that have been deleted from it.
func (i *Issue) withDeleted(thread *Thread) []*Comment {
	comments := i.Comments
	if thread != nil {
		comments = thread.Comments
	}
	deleted := filter(i.deleted, func(m *Comment) bool { return m.thread == thread })
	if len(deleted) == 0 {
		return comments
	}
	all := slices.Concat(comments, deleted)
	slices.SortFunc(all, func(a, b *Comment) int { return int(a.databaseID - b.databaseID) })
	return all
}

// bodyOf returns the text that this request sees, which is the old one while an
// edit lags.
func (c *call) bodyOf(p *Post) string {
	if c.sees(p.changeShown) {
		return p.Body
	}
	return p.oldBody
}
