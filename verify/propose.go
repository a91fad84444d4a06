package verify

// A proposal is two writes: a branch of the patch's own, then its pull request.
// Each is planned from what is on GitHub, so a second run finishes the first.

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/lanes/patch"
)

const otherNameHint = "give the patch another branch with --name"

// planProposal plans for a branch that is at tip, which is empty for a new one.
func (p *patchPlanner) planProposal(ctx context.Context, tip string) (*job, error) {
	if p.route.Branch == p.route.Target || p.route.Branch == p.Repo.DefaultBranch {
		return nil, exit.Refused.Errorf("%s cannot be the patch's own branch: it is the target, or the default", p.route.Branch).Hint(otherNameHint)
	}
	branch, err := p.Client.Branch(ctx, p.Repo, p.route.Branch)
	if err != nil {
		return nil, err
	}
	history, err := p.history(ctx, tip)
	if err != nil {
		return nil, err
	}
	existing, err := p.choosePull(branch, tip, history)
	if err != nil {
		return nil, err
	}
	p.Number = existing.Number
	if existing.Number != 0 && !existing.IsOpen() {
		w := p.alreadySo(OpenPull, p.route.Branch, existing.URL, fmt.Sprintf("this change was proposed and %s; to propose it again, use another --name", existing.State.Word()))
		return &job{writes: []*write{w}}, nil
	}

	push, commit := p.alreadySo(Push, p.route.Branch, p.commitURL(tip), "the branch already has this change"), tip
	if !history.HasChange {
		tree, err := p.scratch.Build(ctx, p.change, p.onto)
		if err != nil {
			return nil, err
		}
		if tree == "" {
			return p.alreadyInTarget(), nil
		}
		if push, commit, err = p.replacing(ctx, branch, tip, history, tree); err != nil {
			return nil, err
		}
	}
	pull := p.planPull(branch, existing, push)

	return &job{writes: []*write{push, pull}, look: func(ctx context.Context, writes []*write) error {
		fresh, err := p.Client.Branch(ctx, p.Repo, p.route.Branch)
		if err != nil {
			return err
		}
		if slices.Contains(writes, push) && fresh.Tip == commit {
			push.confirm(p.commitURL(commit))
		}
		for _, o := range fresh.Pulls {
			if slices.Contains(writes, pull) && o.IsOpen() && o.BaseBranch == p.route.Target && p.change.ProposedBy(o.Body) && !p.change.Supersedes(o.Body) {
				pull.confirm(o.URL)
				push.Number, pull.Number = o.Number, o.Number
			}
		}
		return nil
	}}, nil
}

// history reads the branch's tip and, only if that is not ours, further back.
func (p *patchPlanner) history(ctx context.Context, tip string) (patch.History, error) {
	if tip == "" {
		return patch.History{Replaceable: true}, nil
	}
	if err := p.fetchIfMissing(ctx, tip); err != nil {
		return patch.History{}, err
	}
	if h, err := p.scratch.History(ctx, p.change, p.route, tip); err != nil || h.HasChange || h.Replaceable {
		return h, err
	}
	if err := p.remote.Fetch(ctx, tip, patch.HistoryDepth); err != nil {
		return patch.History{}, explainGit(err)
	}
	return p.scratch.History(ctx, p.change, p.route, tip)
}

// choosePull returns the branch's open pull request, or else an ended one for
// this same change: a schedule must not keep opening what a person has closed.
// It returns the zero value if there is neither.
func (p *patchPlanner) choosePull(branch *github.Branch, tip string, history patch.History) (github.BranchPull, error) {
	for _, o := range branch.Pulls {
		if o.IsOpen() && o.BaseBranch != p.route.Target {
			return o, exit.Refused.Errorf("%s is already proposed for %s, not for %s, in %s", branch.Name, o.BaseBranch, p.route.Target, o.URL).Hint(otherNameHint)
		}
	}
	for _, o := range branch.Pulls {
		if o.BaseBranch == p.route.Target && (o.IsOpen() || p.change.ProposedBy(o.Body) || history.HasChange && o.HeadOID == tip) {
			return o, nil
		}
	}
	return github.BranchPull{}, nil
}

// replacing returns the push that makes the branch one commit on its target,
// and that commit.
func (p *patchPlanner) replacing(ctx context.Context, branch *github.Branch, tip string, history patch.History, tree string) (*write, string, error) {
	if !strings.HasPrefix(p.onto, p.ExpectHead) {
		return nil, "", p.moved(p.ExpectHead)
	}
	merged := slices.ContainsFunc(branch.Pulls, func(o github.BranchPull) bool { return o.State == github.Merged && o.HeadOID == tip })
	if !history.Replaceable && !merged {
		return nil, "", exit.Refused.Errorf("someone else has committed to %s, and a new patch would replace their work", branch.Name).
			Hint("merge or delete that branch, or %s", otherNameHint)
	}
	w, u, err := p.committing(ctx, tree, tip)
	return w, u.To, err
}

// planPull returns the write that opens the pull request, or rewords existing.
func (p *patchPlanner) planPull(branch *github.Branch, existing github.BranchPull, push *write) *write {
	title, body := p.change.Headline(), p.change.Description()
	subject := p.route.Target + "..." + p.route.Branch
	w := p.newWrite(UpdatePull, subject, existing.Reword(title, body))
	switch {
	case existing.Number == 0:
		w = p.newWrite(OpenPull, subject, branch.CreatePull(p.route.Target, title, body))
		w.send = func(ctx context.Context) github.Result {
			result := p.Client.Mutate(ctx, w.mutation)[0]
			result.Err = p.explainOpening(result.Err, subject)
			return result
		}
	case push.Done() && !p.change.Supersedes(existing.Body):
		w.markUnchanged(existing.URL, "it already proposes this change")
	}
	w.after, w.Body = push, title+"\n\n"+body
	return w
}

func (p *patchPlanner) explainOpening(err error, comparison string) error {
	rejection, ok := errors.AsType[*github.Rejection](err)
	if !ok {
		return err
	}
	// An earlier run opened it, and the capture did not show it yet.
	if strings.Contains(rejection.Message, "already exists") {
		return github.NewOutage(err)
	}
	failure := exit.Failed.Errorf("%w", err)
	if strings.Contains(rejection.Message, "not permitted to create") {
		failure.Hint(`a person turns on "Allow GitHub Actions to create and approve pull requests" at %s/settings/actions, and first in the organization if there is one`, p.webURL())
	} else if strings.Contains(rejection.Message, "not accessible") {
		failure.Hint("%s", permissionFor(OpenPull))
	}
	link := url.URL{Path: "/compare/" + comparison, RawQuery: "expand=1"}
	return failure.Hint("the branch is pushed, so a person can also open the pull request at %s%s", p.webURL(), link.RequestURI())
}
