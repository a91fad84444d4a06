package verify

// A proposal is two writes: a branch of the patch's own, then its pull request.
// Each is planned from what is on GitHub, so a second run finishes the first.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/lanes/patch"
	"gh-safe/verify/protocol"
)

const otherNameHint = "give the patch another branch with --name"

var updatePullKind = &protocol.Kind{Action: "update-pull-request", Permission: pullPermission}

// planProposal plans for a branch that is at tip, which is empty for a new one.
func (p *patchPlanner) planProposal(ctx context.Context, tip string) error {
	if p.route.Branch == p.route.Target || p.route.Branch == p.Repo.DefaultBranch {
		return exit.Refused.Errorf("%s cannot be the patch's own branch: it is the target, or the default", p.route.Branch).Hint(otherNameHint)
	}
	branch, err := p.Client.Branch(ctx, p.Repo, p.route.Branch)
	if err != nil {
		return err
	}
	history, err := p.history(ctx, tip)
	if err != nil {
		return err
	}
	existing, err := p.choosePull(branch, tip, history)
	if err != nil {
		return err
	}
	if existing.Number != 0 && !existing.IsOpen() {
		reason := fmt.Sprintf("this change was proposed and %s; to propose it again, use another --name", existing.State.Word())
		p.AddUnchanged(openPullKind(p.Target, ""), p.route.Branch, existing.URL, reason).Number = existing.Number
		return nil
	}

	var push branchPush
	if history.HasChange {
		push = unchangedPush(p.Plan, git.Update{Branch: p.route.Branch, To: tip}, "the branch already has this change")
	} else {
		tree, err := p.scratch.Build(ctx, p.change, p.onto)
		if err != nil {
			return err
		}
		if tree == "" {
			return p.alreadyInTarget()
		}
		if push, err = p.replaceBranch(ctx, branch, tip, history, tree); err != nil {
			return err
		}
	}
	pull := p.planPull(branch, existing, push.Write)
	push.Number, pull.Number = existing.Number, existing.Number

	p.ReadBack = func(ctx context.Context, writes []*protocol.Write) error {
		fresh, err := p.Client.Branch(ctx, p.Repo, p.route.Branch)
		if err != nil {
			return err
		}
		if slices.Contains(writes, push.Write) {
			push.recognize(ctx, fresh.Tip)
		}
		for _, o := range fresh.Pulls {
			if slices.Contains(writes, pull) && o.IsOpen() && o.BaseBranch == p.route.Target && p.change.ProposedBy(o.Body) && !p.change.Supersedes(o.Body) {
				pull.Confirm(o.URL)
				push.Number, pull.Number = o.Number, o.Number
			}
		}
		return nil
	}
	return nil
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

// replaceBranch plans the push that makes the branch one commit on its target.
func (p *patchPlanner) replaceBranch(ctx context.Context, branch *github.Branch, tip string, history patch.History, tree string) (branchPush, error) {
	if !strings.HasPrefix(p.onto, p.ExpectHead) {
		return branchPush{}, p.moved(p.ExpectHead)
	}
	merged := slices.ContainsFunc(branch.Pulls, func(o github.BranchPull) bool { return o.State == github.Merged && o.HeadOID == tip })
	if !history.Replaceable && !merged {
		return branchPush{}, exit.Refused.Errorf("someone else has committed to %s, and a new patch would replace their work", branch.Name).
			Hint("merge or delete that branch, or %s", otherNameHint)
	}
	return p.addCommit(ctx, tree, tip)
}

// planPull plans the write that opens the pull request, or rewords the existing one.
func (p *patchPlanner) planPull(branch *github.Branch, existing github.BranchPull, push *protocol.Write) *protocol.Write {
	title, body := p.change.Headline(), p.change.Description()
	subject := p.route.Target + "..." + p.route.Branch
	var w *protocol.Write
	switch {
	case existing.Number == 0:
		w = p.Add(openPullKind(p.Target, subject), subject, branch.CreatePull(p.route.Target, title, body))
	case push.Done() && !p.change.Supersedes(existing.Body):
		w = p.AddUnchanged(updatePullKind, subject, existing.URL, "it already proposes this change")
	default:
		w = p.Add(updatePullKind, subject, existing.Reword(title, body))
	}
	w.After, w.Body = push, title+"\n\n"+body
	return w
}
