package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/origin"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// maxTitle is the most characters that GitHub takes in a title.
const maxTitle = 256

// CreateOptions describe a pull request for the current branch.
type CreateOptions struct {
	Title string
	Body  protocol.Body
	Base  string // empty for the default branch
	Draft bool
}

// Validate implements [protocol.Input].
func (o CreateOptions) Validate() error {
	if title := strings.TrimSpace(o.Title); strings.ContainsAny(title, "\r\n") || utf8.RuneCountInString(title) > maxTitle {
		return exit.Failed.Errorf("the title must be one line of at most %d characters", maxTitle).Hint("move the rest into the body")
	}
	return nil
}

// Bodies implements [protocol.Input].
func (o CreateOptions) Bodies() []protocol.Body {
	return []protocol.Body{{Text: o.Title, Name: "the title"}, o.Body}
}

// A CreateResult says what became of a new pull request.
type CreateResult struct {
	protocol.Result
	InFork bool // it was opened in an origin that is a fork, and not in the parent
}

// Create pushes the current branch under its own name, and opens its pull request in
// the named repository.
func Create(ctx context.Context, s *protocol.Session, name target.Name, o CreateOptions) (CreateResult, error) {
	j := &createJob{CreateOptions: o, named: name.Repo != ""}
	result, err := s.Run(ctx, name, protocol.Job{Action: OpenPullAction, Input: o, Capture: target.Repository, Lock: protocol.NoLock, Plan: j.plan})
	return CreateResult{result, j.inFork}, err
}

type createJob struct {
	CreateOptions
	named, inFork bool
}

func (j *createJob) plan(ctx context.Context, p *protocol.Plan) error {
	name, attached := p.Checkout.Git.Branch(ctx)
	if !attached {
		return exit.Refused.Errorf("no branch is checked out").Hint("put the commits on a branch first: git switch --create NAME")
	}
	local := p.Checkout.Branch(ctx, name)
	if tracked := local.Pull; tracked.Number != 0 { // Later commands would go to the tracked pull request, not to the new one.
		return exit.Refused.Errorf("%s is a checkout of %s#%d", name, tracked.Repo, tracked.Number).
			Hint("to propose these commits separately, put them on a new branch: git switch --no-track --create NAME")
	}
	local.Upstream = "" // The pull request of the branch that this one started from is not ours.
	head, err := headPlan(ctx, p, local)
	if err != nil {
		return err
	}
	if err := checkNotDefault(head.Repo, name); err != nil {
		return err
	}
	remote, err := remoteFor(ctx, head.Target, p.Checkout.Git)
	if err != nil {
		return err
	}
	u, err := readUpdate(ctx, remote, name)
	if err != nil {
		return err
	}
	branch, err := p.Client.BranchFrom(ctx, p.Repo, head.Repo, name)
	if err != nil {
		return err
	}
	existing, err := j.findExisting(ctx, p.Target, local, branch, u.To)
	if err != nil {
		return err
	}

	base := cmp.Or(j.Base, p.Repo.DefaultBranch)
	comparison := base + "..." + branch.QualifiedName()
	kind := openPullKind(p.Target, comparison)
	if existing.State == github.Merged {
		p.AddUnchanged(kind, name, existing.URL, "this commit has been proposed and merged").Number = existing.Number
		return nil
	}
	if existing.Number == 0 {
		if branch.QualifiedName() == base {
			return exit.Failed.Errorf("%s cannot be proposed for itself", base).Hint("give --base the branch that is to get the change")
		}
		if err := checkBase(ctx, p.Target, base, u.To); err != nil {
			return err
		}
	}
	push, err := headPush{remote: remote, update: u, local: local, base: cmp.Or(existing.BaseBranch, base)}.plan(ctx, head)
	if diverged, ok := errors.AsType[*Diverged](err); ok {
		diverged.Pull = existing.URL
	}
	if err != nil {
		return err
	}
	if existing.Number != 0 {
		pull := p.AddUnchanged(kind, name, existing.URL, "it is open already; its title, body and base stay as they are")
		push.Number, pull.Number, p.ReadBack = existing.Number, existing.Number, push.readBack
		return nil
	}

	// Right after a push, GitHub may not see the branch's commits yet.
	title, body := strings.TrimSpace(j.Title), j.Body.Final()
	send := sendPatiently(p.Client, branch.CreatePull(base, title, body, j.Draft), "No commits between", "Head sha can't be blank")
	pull := p.AddFunc(kind, comparison, send)
	pull.After, pull.Body, j.inFork = push.Write, title+"\n\n"+body, p.Repo.IsFork && !j.named
	p.ReadBack = func(ctx context.Context, writes []*protocol.Write) error {
		fresh, err := p.Client.BranchFrom(ctx, p.Repo, head.Repo, name)
		if err != nil {
			return err
		}
		if slices.Contains(writes, push.Write) {
			push.recognize(ctx, fresh.Tip)
		}
		if i := slices.IndexFunc(fresh.Pulls, github.BranchPull.IsOpen); i >= 0 && slices.Contains(writes, pull) {
			pull.Confirm(fresh.Pulls[i].URL)
			push.Number, pull.Number = fresh.Pulls[i].Number, fresh.Pulls[i].Number
			p.Checkout.TrackIfUntracked(ctx, name, head.RemoteName(ctx))
		}
		return nil
	}
	return nil
}

// headPlan returns the plan for the repository that git would push the branch to.
func headPlan(ctx context.Context, p *protocol.Plan, local origin.Branch) (*protocol.Plan, error) {
	if len(local.PushRepos) == 0 || slices.ContainsFunc(local.PushRepos, func(repo origin.Repo) bool { return p.IsCalled(ctx, repo) }) {
		return p, nil
	}
	head, err := p.In(ctx, local.PushRepos[0])
	if err == nil && (head.Repo.Host != p.Repo.Host || !head.Repo.IsFork && !p.Repo.IsFork) {
		return nil, exit.Refused.Errorf("the branch goes to %s, which is no fork of %s", head.Repo.Repo, p.Repo.Repo).
			Hint("run this in a checkout of that repository, or of a fork of it")
	}
	return head, err
}

// findExisting returns the branch's open pull request, or else one that was merged at
// this very commit. It returns the zero value if there is neither.
func (j *createJob) findExisting(ctx context.Context, t *target.Target, local origin.Branch, branch *github.Branch, commit string) (github.BranchPull, error) {
	if i := slices.IndexFunc(branch.Pulls, github.BranchPull.IsOpen); i >= 0 {
		return branch.Pulls[i], nil
	}
	if t.Repo.IsFork && !j.named { // Its pull requests usually live in the parent.
		open, err := t.PullsOf(ctx, local)
		if err != nil {
			return github.BranchPull{}, err
		}
		for _, p := range open {
			return github.BranchPull{Number: p.Number, URL: p.URL, State: github.Open}, nil
		}
	}
	for _, p := range branch.Pulls {
		switch {
		case p.HeadOID != commit || p.BaseBranch != cmp.Or(j.Base, t.Repo.DefaultBranch):
		case p.State == github.Merged:
			return p, nil
		default:
			return p, exit.Refused.Errorf("this commit was proposed in %s, and that was closed", p.URL).
				Hint("a person can reopen it; otherwise commit what was missing, and run this again")
		}
	}
	return github.BranchPull{}, nil
}

// checkBase refuses a pull request that GitHub would refuse only after the push.
func checkBase(ctx context.Context, t *target.Target, base, commit string) error {
	branch, err := t.Client.Branch(ctx, t.Repo, base)
	switch {
	case err != nil:
		return err
	case branch.Tip == "":
		return exit.Failed.Errorf("%s has no branch %s", t.Repo.Repo, base).Hint("name one that exists with --base")
	}
	// If the base has moved since the last fetch, its tip is not here, so the fetched
	// commit is compared instead.
	tip := branch.Tip
	if !t.Checkout.Git.Has(ctx, tip) {
		tip = "refs/remotes/" + t.RemoteName(ctx) + "/" + base
	}
	if t.Checkout.Git.IsAncestor(ctx, commit, tip) {
		return exit.Failed.Errorf("%s has %s already, so there is nothing to propose", base, git.Short(commit)).Hint("commit the change first")
	}
	return nil
}
