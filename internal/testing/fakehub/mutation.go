package fakehub

import (
	"context"
	"slices"
	"strings"

	"github.com/graph-gophers/graphql-go"
)

// GitHub's message speaks of 65,536 characters, but this is what it measures.
const bodyLimit = 262_144

// A payload resolves every mutation's payload.
type payload struct {
	ClientMutationID *string
	Comment          *reviewCommentView
	CommentEdge      *commentEdgeView
	Thread           *threadView
	PullRequest      *pullView
	ReviewRequest    *requestView
	Success          *bool
	FailureReason    *string
	MergeQueueEntry  *queueEntryView

	IssueComment             *postView
	PullRequestReviewComment *reviewCommentView
	PullRequestReview        *reviewView
}

type commentEdgeView struct{ Node *postView }

type client struct{ ClientMutationID *string }

// mutate runs one field of a mutation on the node that id names, unless a
// fault strikes it.
func mutate[Target node](ctx context.Context, from client, id graphql.ID, run func(*call, Target) (*payload, error)) (*payload, error) {
	c := callOf(ctx)
	turn, struck := c.fields, min(c.fault.Alias, len(c.request.Fields)-1)
	c.fields++
	exceeded := failure("RESOURCE_LIMITS_EXCEEDED", "Resource limits for this query exceeded.")
	switch kind := c.fault.Kind; {
	case kind == AliasFails && turn == struck:
		return nil, unprocessable("The change could not be saved.")
	case kind == TooQuickly && turn >= struck:
		return nil, unprocessable("was submitted too quickly")
	case kind == ResourceLimit && turn > struck:
		return nil, exceeded
	}

	target, ok := c.nodes[string(id)].(Target)
	if !ok {
		return nil, unknownID(id)
	}
	p, err := run(c, target)
	if err != nil {
		return nil, err
	}
	if c.fault.Kind == ResourceLimit && turn == struck {
		exceeded.Path = []any{append(graphql.SelectedFieldNames(ctx), "__typename")[0]}
		return nil, exceeded
	}
	p.ClientMutationID = from.ClientMutationID
	return p, nil
}

func (c *call) permit(op Op, repo *Repo) error {
	switch {
	case repo.Archived:
		return failure("FORBIDDEN", "Repository was archived so is read-only.")
	case c.denies(op) && op == OpCreatePull:
		return failure("FORBIDDEN", "GitHub Actions is not permitted to create or approve pull requests")
	case c.denies(op):
		return failure("FORBIDDEN", "Resource not accessible by integration")
	}
	return nil
}

func (c *call) permitText(op Op, issue *Issue, body string) error {
	if issue.Locked {
		return unprocessable("Unable to create comment because issue is locked.")
	}
	if err := checkLength(body); err != nil {
		return err
	}
	return c.permit(op, issue.repo)
}

func checkLength(body string) error {
	if len(body) > bodyLimit {
		return unprocessable("Body is too long (maximum is 65536 characters)")
	}
	return nil
}

func (i *Issue) write(op Op, body string) Write {
	return Write{Op: op, Repo: i.repo.name, Number: i.Number, Target: i.ID, Body: body}
}

func (t *Thread) write(op Op, body string) Write {
	w := t.pull.write(op, body)
	w.Target, w.Place = t.ID, t.Place()
	return w
}

type replyInput struct {
	client
	PullRequestReviewThreadID graphql.ID
	Body                      string
}

// A reply joins the viewer's pending review, where nobody else sees it.
// Without one, it comes in an empty review of its own.
func (*root) AddPullRequestReviewThreadReply(ctx context.Context, args struct{ Input replyInput }) (*payload, error) {
	in := args.Input
	return mutate(ctx, in.client, in.PullRequestReviewThreadID, func(c *call, t *Thread) (*payload, error) {
		p := t.pull
		if err := c.permitText(OpReply, &p.Issue, in.Body); err != nil {
			return nil, err
		}
		shown := c.record(t.write(OpReply, in.Body))
		i := slices.IndexFunc(p.Reviews, func(r *Review) bool { return r.State == Pending && c.isViewer(r.Author) })
		if i < 0 {
			i = len(p.Reviews)
			p.addReview(Commented, "", p.follow(c.tips), By(c.Viewer)).shown = shown
		}
		reply := t.addReply(in.Body, In(p.Reviews[i]))
		reply.shown = shown
		return &payload{Comment: c.viewReviewComment(reply)}, nil
	})
}

type resolveInput struct {
	client
	ThreadID         graphql.ID
	ResolutionReason *string
}

func (*root) ResolveReviewThread(ctx context.Context, args struct{ Input resolveInput }) (*payload, error) {
	return setResolved(ctx, OpResolve, args.Input)
}

func (*root) UnresolveReviewThread(ctx context.Context, args struct{ Input resolveInput }) (*payload, error) {
	return setResolved(ctx, OpUnresolve, args.Input)
}

func setResolved(ctx context.Context, op Op, in resolveInput) (*payload, error) {
	return mutate(ctx, in.client, in.ThreadID, func(c *call, t *Thread) (*payload, error) {
		if err := c.permit(op, t.pull.repo); err != nil {
			return nil, err
		}
		if !c.now.Before(t.shown) {
			t.wasResolved = t.Resolved
		}
		t.Resolved, t.shown = op == OpResolve, c.record(t.write(op, valueOr(in.ResolutionReason, "")))
		t.Resolver = c.Viewer
		return &payload{Thread: c.viewThread(t)}, nil
	})
}

type commentInput struct {
	client
	SubjectID graphql.ID
	Body      string
}

// A subject is an issue or a pull request.
type subject interface {
	node
	subject() *Issue
}

func (i *Issue) subject() *Issue { return i }

func (*root) AddComment(ctx context.Context, args struct{ Input commentInput }) (*payload, error) {
	in := args.Input
	return mutate(ctx, in.client, in.SubjectID, func(c *call, s subject) (*payload, error) {
		issue := s.subject()
		if err := c.permitText(OpComment, issue, in.Body); err != nil {
			return nil, err
		}
		if strings.TrimSpace(in.Body) == "" {
			return nil, unprocessable("Body can't be blank")
		}
		comment := issue.addComment(in.Body, By(c.Viewer))
		comment.shown = c.record(issue.write(OpComment, in.Body))
		return &payload{CommentEdge: &commentEdgeView{c.viewIssueComment(comment)}}, nil
	})
}

func valueOr[T any](optional *T, fallback T) T {
	if optional == nil {
		return fallback
	}
	return *optional
}
