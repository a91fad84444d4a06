package target

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/nodeid"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

const nameOneHint = "name one by its number or URL; `gh pr list` shows them"

// byBranch captures the one open pull request of the named or current branch.
func (q Query) byBranch(ctx context.Context, parts github.Parts) (*Target, error) {
	var repo github.Repository
	var pulls []github.OpenPull
	var err error
	var local origin.Branch // the current one, if none was named
	name := q.branch
	if name != "" {
		repo, pulls, err = q.pullsOfNamed(ctx, parts)
	} else {
		var attached bool
		if name, attached = q.Checkout.Git.Branch(ctx); !attached {
			return q.byEvent(ctx, parts)
		}
		local = q.Checkout.Branch(ctx, name)
		if tracked := local.Pull; tracked.Number != 0 && tracked.Repo.Host == q.Repo.Host && (!q.Explicit || tracked.Repo.Is(q.Repo)) {
			return q.byNumber(ctx, tracked.Repo, tracked.Number, parts)
		}
		repo, pulls, err = q.pullsOf(ctx, local, parts)
	}

	switch {
	case err != nil:
		return nil, err
	case len(pulls) == 0 && nodeid.Is(q.branch):
		return nil, NodeIDError(q.branch).Hint("name the pull request by its number, URL or branch")
	case len(pulls) == 0:
		refusal := exit.Refused.Errorf("no open pull request in %s comes from your branch %s", q.Repo, name).Hint(nameOneHint)
		if q.branch == "" {
			return nil, refusal.Because(&noPull{local}).Hint("if there is none yet, open one with: gh safe create --title TITLE --body-file FILE")
		}
		return nil, refusal
	case len(pulls) > 1:
		refusal := exit.Refused.Errorf("the branch %s is the head of %s", name, text.Count(len(pulls), "open pull request"))
		for _, p := range pulls {
			refusal.List(p.URL)
		}
		return nil, refusal.Hint("name one of them by its URL")
	}
	pull, err := pulls[0].Capture(ctx)
	if err != nil {
		return nil, err
	}
	if err := q.checkNotNamesake(ctx, local, pull); err != nil {
		return nil, err
	}
	if pull.Repo.Is(repo.Repo) {
		return q.found(pull, q.Repo), nil
	}
	return q.found(pull, pull.Repo.Repo), nil
}

// checkNotNamesake refuses somebody else's pull request if only its branch's name ties
// it to the local branch. Two people can both call a branch "fix".
func (q Query) checkNotNamesake(ctx context.Context, local origin.Branch, pull *github.Pull) error {
	if local.Name != pull.Head.Branch || local.TracksOwnName || pull.Author.Is(pull.Viewer) {
		return nil
	}
	isInLocal := func(commit string) bool { return q.Checkout.Git.IsAncestor(ctx, commit, "refs/heads/"+local.Name) }
	remote := cmp.Or(q.Checkout.RemoteFor(pull.Head.Repo), "origin")
	if q.Checkout.LastPush(ctx, remote, local.Name).Commit != "" || isInLocal("refs/remotes/"+remote+"/"+local.Name) {
		return nil
	}
	withHead, err := q.Client.Pull(ctx, pull.Repo.Repo, pull.Number, github.Parts{})
	if err != nil || isInLocal(withHead.Head.OID) {
		return err
	}
	return exit.Refused.Errorf("%s by %s also has a branch called %s, but yours does not track it or have its latest commit", pull.URL, pull.Author, local.Name).
		Hint("if you mean that pull request, name it by its URL").
		Hint("if your branch is other work, give it another name: git branch --move NEW-NAME")
}

// pullsOfNamed returns the open pull requests of an argument BRANCH or OWNER:BRANCH.
func (q Query) pullsOfNamed(ctx context.Context, parts github.Parts) (github.Repository, []github.OpenPull, error) {
	owner, branch, hasOwner := strings.Cut(q.branch, ":")
	if !hasOwner {
		return q.pullsFrom(ctx, q.branch, q.headsFor(ctx, q.branch), parts)
	}
	repo, pulls, err := q.Client.OpenPulls(ctx, q.Repo, branch, parts)
	return repo, slices.DeleteFunc(pulls, func(p github.OpenPull) bool {
		return q.excludes(repo, p) || !strings.EqualFold(p.Head.Owner, owner)
	}), err
}

// headsFor returns the repositories whose branch is meant by a name without an owner.
func (q Query) headsFor(ctx context.Context, branch string) []origin.Repo {
	heads := q.Checkout.Branch(ctx, branch).PushRepos
	if q.Explicit && !q.Checkout.IsOrigin(q.Repo) {
		heads = append(heads, q.Repo)
	}
	return heads
}

// pullsOf follows a local branch as git would push it: first by its own name,
// then by the name of the branch that it tracks.
func (q Query) pullsOf(ctx context.Context, b origin.Branch, parts github.Parts) (github.Repository, []github.OpenPull, error) {
	repo, pulls, err := q.pullsFrom(ctx, b.Name, b.PushRepos, parts)
	if err != nil || len(pulls) > 0 || b.Upstream == "" || b.Upstream == repo.DefaultBranch && !b.CheckedOut {
		return repo, pulls, err
	}
	return q.pullsFrom(ctx, b.Upstream, b.PushRepos, parts)
}

// PullsOf returns the open pull requests of a local branch, in the repository
// where t was found or in that repository's parent.
func (t *Target) PullsOf(ctx context.Context, b origin.Branch) ([]github.OpenPull, error) {
	q := Query{Address: Address{Repo: t.Repo.Repo}, Checkout: t.Checkout, Client: t.Client}
	if t.Issue != nil {
		q.Repo = t.Issue.Repo.Repo
	}
	_, pulls, err := q.pullsOf(ctx, b, github.Parts{NoHead: true})
	return pulls, err
}

// pullsFrom returns the open pull requests whose head is the branch in one of
// heads. Somebody else's branch of the same name is left out.
func (q Query) pullsFrom(ctx context.Context, branch string, heads []origin.Repo, parts github.Parts) (github.Repository, []github.OpenPull, error) {
	repo, pulls, err := q.Client.OpenPulls(ctx, q.Repo, branch, parts)
	if err == nil {
		pulls, err = q.withHeadIn(ctx, repo, pulls, heads)
	}
	return repo, pulls, err
}

// withHeadIn keeps the pull requests that come from one of heads, which may be
// old names. Repo is what GitHub answered for the address's repository.
func (q Query) withHeadIn(ctx context.Context, repo github.Repository, pulls []github.OpenPull, heads []origin.Repo) ([]github.OpenPull, error) {
	pulls = slices.DeleteFunc(pulls, func(p github.OpenPull) bool { return q.excludes(repo, p) })
	var current []origin.Repo
	for _, head := range heads {
		isCurrent := slices.ContainsFunc(pulls, func(p github.OpenPull) bool { return p.Head.Is(head) })
		if head.Is(q.Repo) {
			head = repo.Repo
		} else if len(pulls) > 0 && !isCurrent && head.Host == q.Repo.Host {
			live, err := q.Client.Repository(ctx, head)
			if err != nil && !github.IsNotFound(err) {
				return nil, err
			}
			head = live.Repo
		}
		current = append(current, head)
	}
	return slices.DeleteFunc(pulls, func(p github.OpenPull) bool {
		return p.Head == (origin.Repo{}) || !slices.ContainsFunc(current, p.Head.Is)
	}), nil
}

// excludes reports whether p lives in the parent of a repository that was named.
func (q Query) excludes(repo github.Repository, p github.OpenPull) bool {
	return q.Explicit && !p.Repo.Is(repo.Repo)
}
