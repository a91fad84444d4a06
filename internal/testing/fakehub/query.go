package fakehub

// A view is what one request sees of something in the hub. Its fields are the
// schema's, and those that lead further are functions, which run on demand.

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/graph-gophers/graphql-go"
)

// root resolves the fields of Query and Mutation.
type root struct{}

func (*root) Viewer(ctx context.Context) *actorView {
	// Only here does an app's login keep its suffix.
	viewer := viewActor(callOf(ctx).Viewer)
	viewer.Login = callOf(ctx).Viewer
	return viewer
}

func (*root) Node(ctx context.Context, args struct{ ID graphql.ID }) (*nodeView, error) {
	if view := callOf(ctx).lookUp(args.ID); view != nil {
		return view, nil
	}
	return nil, unknownID(args.ID)
}

func (*root) Nodes(ctx context.Context, args struct{ IDs []graphql.ID }) ([]*nodeView, error) {
	if len(args.IDs) > pageLimit {
		return nil, failure("ARGUMENT_LIMIT", "You may not provide more than %d node ids; you provided %d.", pageLimit, len(args.IDs))
	}
	c := callOf(ctx)
	views := make([]*nodeView, len(args.IDs))
	for i, id := range args.IDs {
		if views[i] = c.lookUp(id); views[i] == nil {
			err := unknownID(id)
			err.Path = []any{"nodes", i}
			c.missing = append(c.missing, err)
		}
	}
	return views, nil
}

func (*root) Repository(ctx context.Context, args struct {
	Owner, Name   string
	FollowRenames bool
},
) (*repoView, error) {
	c, name := callOf(ctx), args.Owner+"/"+args.Name
	repo := c.repo(name)
	if repo == nil || !args.FollowRenames && !strings.EqualFold(repo.name, name) {
		return nil, notFound("a Repository with the name '%s'.", name)
	}
	return c.viewRepo(repo), nil
}

// A node is anything with a global id.
type node interface {
	view(c *call) (view any, visible bool)
}

func (r *Repo) view(c *call) (any, bool)   { return c.viewRepo(r), true }
func (i *Issue) view(c *call) (any, bool)  { return c.viewIssue(i), true }
func (p *Pull) view(c *call) (any, bool)   { return c.viewPull(p), c.sees(p.shown) }
func (t *Thread) view(c *call) (any, bool) { return c.viewThread(t), c.seesThread(t) }
func (r *Review) view(c *call) (any, bool) { return c.viewReview(r), c.seesReview(r) }
func (r *rollup) view(c *call) (any, bool) { return c.viewRollup(r), true }

func (m *Comment) view(c *call) (any, bool) {
	if m.thread != nil {
		return c.viewReviewComment(m), c.seesComment(m)
	}
	return c.viewIssueComment(m), c.seesComment(m)
}

func (c *call) lookUp(id graphql.ID) *nodeView {
	if n, ok := c.nodes[string(id)]; ok {
		if view, visible := n.view(c); visible {
			return &nodeView{id, view}
		}
	}
	return nil
}

// sees reports whether a write has reached this request. A mutation's payload
// never lags.
func (c *call) sees(shown time.Time) bool { return c.request.Mutation || !c.now.Before(shown) }

func (c *call) seesReview(r *Review) bool {
	return c.sees(r.shown) && (r.State != Pending || c.isViewer(r.Author))
}

func (c *call) seesComment(m *Comment) bool {
	gone := m.deleted && c.sees(m.changeShown)
	return c.sees(m.shown) && !gone && (!m.pending() || c.isViewer(m.Author))
}

func (c *call) seesThread(t *Thread) bool {
	comments := t.pull.withDeleted(t)
	return len(comments) > 0 && c.seesComment(comments[0])
}

func (c *call) isViewer(login string) bool { return strings.EqualFold(login, c.Viewer) }

// A nodeView resolves Node and IssueOrPullRequest.
type nodeView struct {
	ID   graphql.ID
	view any
}

func as[View any](n *nodeView) (*View, bool) {
	view, ok := n.view.(*View)
	return view, ok
}

func (n *nodeView) ToRepository() (*repoView, bool)                { return as[repoView](n) }
func (n *nodeView) ToIssue() (*issueView, bool)                    { return as[issueView](n) }
func (n *nodeView) ToIssueComment() (*postView, bool)              { return as[postView](n) }
func (n *nodeView) ToPullRequest() (*pullView, bool)               { return as[pullView](n) }
func (n *nodeView) ToPullRequestReview() (*reviewView, bool)       { return as[reviewView](n) }
func (n *nodeView) ToPullRequestReviewThread() (*threadView, bool) { return as[threadView](n) }
func (n *nodeView) ToStatusCheckRollup() (*rollupView, bool)       { return as[rollupView](n) }
func (n *nodeView) ToPullRequestReviewComment() (*reviewCommentView, bool) {
	return as[reviewCommentView](n)
}

// An actorView resolves every kind of account, and the unions of them.
type actorView struct {
	ID                        scalar
	Login, Slug, CombinedSlug string
	kind                      string
}

func viewActor(login string) *actorView {
	if login == Ghost {
		return nil
	}
	a := &actorView{ID: scalar(fmt.Sprintf("U_%x", login)), Login: login, kind: "user"}
	if name, kind, ok := strings.Cut(login, "["); ok {
		a.Login, a.kind = name, strings.TrimSuffix(kind, "]")
	} else if _, slug, ok := strings.Cut(login, "/"); ok {
		a.Slug, a.CombinedSlug, a.kind = slug, login, "team"
	}
	return a
}

func (a *actorView) ToUser() (*actorView, bool)      { return a, a.kind == "user" }
func (a *actorView) ToBot() (*actorView, bool)       { return a, a.kind == "bot" }
func (a *actorView) ToMannequin() (*actorView, bool) { return a, a.kind == "mannequin" }
func (a *actorView) ToTeam() (*actorView, bool)      { return a, a.kind == "team" }

// A scalar is any of the schema's scalars that travel as strings.
type scalar string

func (scalar) ImplementsGraphQLType(string) bool { return true }

func (s *scalar) UnmarshalGraphQL(input any) error {
	*s = scalar(fmt.Sprint(input))
	return nil
}

func dateTime(t time.Time) scalar { return scalar(t.UTC().Format(time.RFC3339)) }

// orNull makes a zero value null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
