package fakehub

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/graph-gophers/graphql-go"
)

type requestInput struct {
	client
	PullRequestID                    graphql.ID
	UserLogins, BotLogins, TeamSlugs *[]string
	Union                            bool
}

// Without union, whoever is not named is no longer asked.
func (*root) RequestReviewsByLogin(ctx context.Context, args struct{ Input requestInput }) (*payload, error) {
	in := args.Input
	return mutate(ctx, in.client, in.PullRequestID, func(c *call, p *Pull) (*payload, error) {
		if err := c.permit(OpRequestReview, p.repo); err != nil {
			return nil, err
		}
		var logins []string
		for _, list := range []struct {
			kind   string
			logins *[]string
		}{{"user", in.UserLogins}, {"bot", in.BotLogins}, {"team", in.TeamSlugs}} {
			for _, login := range valueOr(list.logins, nil) {
				if actor := viewActor(login); actor == nil || actor.kind != list.kind {
					return nil, notFound("a %s with the login of '%s'.", list.kind, login)
				}
				logins = append(logins, login)
			}
		}
		if err := c.requestReviews(p, logins); err != nil {
			return nil, err
		}
		for _, request := range p.requests {
			named := slices.ContainsFunc(logins, func(login string) bool { return strings.EqualFold(login, request.Author) })
			request.settled = request.settled || !in.Union && !named
		}
		return &payload{PullRequest: c.viewPull(p)}, nil
	})
}

// requestReviews asks all of them or none. Only requestCopilotCodeReview says
// that Copilot will not come: here, nothing happens.
func (c *call) requestReviews(p *Pull, logins []string) error {
	for _, login := range logins {
		switch {
		case strings.EqualFold(login, p.Author):
			return unprocessable("Review cannot be requested from pull request author.")
		case login == Ghost || login+"[bot]" == Copilot || p.repo.roles[strings.ToLower(login)] == "none":
			return unprocessable("Reviews may only be requested from collaborators. "+
				"One or more of the users or teams you specified is not a collaborator of the %s repository.", p.repo.name)
		}
	}
	for _, login := range logins {
		if !c.IgnoreRequests && p.request(login) == nil && (login != Copilot || c.CopilotRefusal == "") {
			p.addRequest(login).shown = c.record(p.write(OpRequestReview, login))
		}
	}
	return nil
}

func (*root) RequestCopilotCodeReview(ctx context.Context, args struct{ Input requestInput }) (*payload, error) {
	return mutate(ctx, args.Input.client, args.Input.PullRequestID, func(c *call, p *Pull) (*payload, error) {
		if err := c.permit(OpRequestReview, p.repo); err != nil {
			return nil, err
		}
		refusal := c.CopilotRefusal
		if p.request(Copilot) != nil {
			refusal = "REQUEST_CONFLICT"
		}
		if err := c.requestReviews(p, []string{Copilot}); err != nil {
			return nil, err
		}
		result := &payload{Success: new(refusal == ""), FailureReason: orNull(refusal), PullRequest: c.viewPull(p)}
		if request := p.request(Copilot); request != nil && refusal == "" {
			result.ReviewRequest = viewRequest(request)
		}
		return result, nil
	})
}

type createPullInput struct {
	client
	RepositoryID                    graphql.ID
	HeadRepositoryID                *graphql.ID
	BaseRefName, HeadRefName, Title string
	Body                            *string
	Draft, MaintainerCanModify      bool
}

func (*root) CreatePullRequest(ctx context.Context, args struct{ Input createPullInput }) (*payload, error) {
	in := args.Input
	return mutate(ctx, in.client, in.RepositoryID, func(c *call, r *Repo) (*payload, error) {
		base, branch := strings.TrimPrefix(in.BaseRefName, "refs/heads/"), strings.TrimPrefix(in.HeadRefName, "refs/heads/")
		from, isRepo := c.nodes[string(valueOr(in.HeadRepositoryID, in.RepositoryID))].(*Repo)
		if !isRepo {
			return nil, unknownID(*in.HeadRepositoryID)
		}
		branch = strings.TrimPrefix(branch, from.owner()+":")
		body := valueOr(in.Body, "")
		if err := c.permitPull(OpCreatePull, r, base, in.Title, body); err != nil {
			return nil, err
		}
		switch tips := c.tips(from); {
		case tips[branch].oid == "":
			return nil, unprocessable("Head sha can't be blank, Head ref must be a branch")
		case tips[branch].oid == c.tips(r)[base].oid:
			return nil, unprocessable("No commits between %s and %s", base, branch)
		case slices.ContainsFunc(r.pulls, func(p *Pull) bool {
			return p.State == "OPEN" && p.HeadRepo == from && p.Branch == branch && p.Base == base
		}):
			return nil, unprocessable("A pull request already exists for %s:%s.", from.owner(), branch)
		}
		last := 0
		for number := range r.issues {
			last = max(last, number)
		}
		p := r.addPull(last+1, from, branch)
		p.Base, p.Title, p.Body, p.Draft = base, in.Title, body, in.Draft
		p.shown = c.record(p.edit(OpCreatePull))
		return &payload{PullRequest: c.viewPull(p)}, nil
	})
}

type updatePullInput struct {
	client
	PullRequestID            graphql.ID
	BaseRefName, Title, Body *string
}

func (*root) UpdatePullRequest(ctx context.Context, args struct{ Input updatePullInput }) (*payload, error) {
	in := args.Input
	return mutate(ctx, in.client, in.PullRequestID, func(c *call, p *Pull) (*payload, error) {
		base, title, body := valueOr(in.BaseRefName, p.Base), valueOr(in.Title, p.Title), valueOr(in.Body, p.Body)
		if err := c.permitPull(OpUpdatePull, p.repo, base, title, body); err != nil {
			return nil, err
		}
		p.Base, p.Title, p.Body = base, title, body
		c.record(p.edit(OpUpdatePull))
		return &payload{PullRequest: c.viewPull(p)}, nil
	})
}

func (c *call) permitPull(op Op, r *Repo, base, title, body string) error {
	if err := c.permit(op, r); err != nil {
		return err
	}
	switch {
	case c.tips(r)[base].oid == "":
		return unprocessable("Base sha can't be blank, Base ref must be a branch")
	case strings.TrimSpace(title) == "":
		return unprocessable("Title can't be blank")
	case utf8.RuneCountInString(title) > 256:
		return unprocessable("Title is too long (maximum is 256 characters)")
	}
	return checkLength(body)
}

func (p *Pull) edit(op Op) Write {
	w := p.write(op, p.Body)
	w.Place, w.Title = p.Base+"..."+p.Branch, p.Title
	return w
}
