package fakehub

import (
	"cmp"
	"slices"
	"strings"

	"github.com/graph-gophers/graphql-go"
)

type repoView struct {
	ID, URL                       scalar
	Name, NameWithOwner           string
	Owner                         *actorView
	IsFork, IsArchived, IsPrivate bool
	Parent                        *repoView

	call *call
	repo *Repo
}

func (c *call) viewRepo(r *Repo) *repoView {
	if r == nil {
		return nil
	}
	owner, name, _ := strings.Cut(r.name, "/")
	return &repoView{
		ID: scalar(r.ID), URL: scalar(r.url()), Name: name, NameWithOwner: r.name, Owner: viewActor(owner),
		IsFork: r.Parent != nil, IsArchived: r.Archived, IsPrivate: r.Private, Parent: c.viewRepo(r.Parent), call: c, repo: r,
	}
}

func (v *repoView) DefaultBranchRef() *refView { return v.call.viewRef(v.repo, v.repo.DefaultBranch) }

func (v *repoView) Ref(args struct{ QualifiedName string }) *refView {
	return v.call.viewRef(v.repo, strings.TrimPrefix(args.QualifiedName, "refs/heads/"))
}

type numberArgs struct{ Number int32 }

func (v *repoView) numbered(args numberArgs) *Issue {
	if issue := v.repo.issues[int(args.Number)]; issue != nil && v.call.sees(issue.shown) {
		return issue
	}
	return nil
}

func (v *repoView) Issue(args numberArgs) (*issueView, error) {
	if issue := v.numbered(args); issue != nil && issue.pull == nil {
		return v.call.viewIssue(issue), nil
	}
	return nil, notFound("an Issue with the number of %d.", args.Number)
}

func (v *repoView) PullRequest(args numberArgs) (*pullView, error) {
	if issue := v.numbered(args); issue != nil && issue.pull != nil {
		return v.call.viewPull(issue.pull), nil
	}
	return nil, notFound("a PullRequest with the number of %d.", args.Number)
}

func (v *repoView) IssueOrPullRequest(args numberArgs) (*nodeView, error) {
	if issue := v.numbered(args); issue != nil {
		return v.call.lookUp(graphql.ID(issue.ID)), nil
	}
	return nil, notFound("an issue or pull request with the number of %d.", args.Number)
}

type pullsArgs struct {
	pageArgs
	HeadRefName, BaseRefName *string
	States                   *[]string
	OrderBy                  *struct{ Field, Direction string }
}

// PullRequests takes every order to be that of the numbers.
func (v *repoView) PullRequests(args pullsArgs) (*connection[pullView], error) {
	pulls := filter(v.repo.pulls, func(p *Pull) bool {
		return v.call.sees(p.shown) &&
			(args.HeadRefName == nil || *args.HeadRefName == p.Branch) &&
			(args.BaseRefName == nil || *args.BaseRefName == p.Base) &&
			(args.States == nil || slices.Contains(*args.States, p.State))
	})
	slices.SortFunc(pulls, func(a, b *Pull) int { return cmp.Compare(a.Number, b.Number) })
	if args.OrderBy != nil && args.OrderBy.Direction == "DESC" {
		slices.Reverse(pulls)
	}
	return paginate("pullRequests", args.pageArgs, pulls, v.call.viewPull)
}

type refView struct {
	Name, Prefix string
	Target       *commitView
}

func (c *call) viewRef(r *Repo, branch string) *refView {
	if r == nil {
		return nil
	}
	tip, ok := c.tips(r)[branch]
	if !ok {
		return nil
	}
	return &refView{branch, "refs/heads/", c.viewCommit(r, tip)}
}
