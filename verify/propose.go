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

var (
	updatePullKind = &protocol.Kind{Action: "update-pull-request", Permission: pullPermission}
	toDraftKind    = &protocol.Kind{Action: "convert-to-draft", Permission: "an App or an Actions job needs contents: write and pull-requests: write"}
)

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

	if history.HasChange {
		toDraft := p.planDraft(existing, p.change.Supersedes(existing.Body))
		push := unchangedPush(p.Plan, git.Update{Branch: p.route.Branch, To: tip}, "the branch already has this change")
		p.planPull(branch, existing, proposal{toDraft: toDraft, push: &push})
		return nil
	}

	tree, err := p.scratch.Build(ctx, p.change, p.onto)
	if err != nil {
		return err
	}
	if tree == "" {
		return p.alreadyInTarget()
	}
	if err := p.checkReplaceable(branch, tip, history); err != nil {
		return err
	}
	// A commit that failed its check never sits in a pull request that could merge by itself.
	writes := proposal{toDraft: p.planDraft(existing, true)}
	if writes.push, err = p.addCommit(ctx, tree, tip); err != nil {
		return err
	}
	writes.push.After = writes.toDraft
	if tip != "" {
		writes.push.Reason = "replaces the earlier proposal " + tip
	}
	p.planPull(branch, existing, writes)
	return nil
}

// A proposal holds the writes that put a change into a pull request of its own.
type proposal struct {
	toDraft *protocol.Write // nil unless an open pull request has to become a draft
	push    *branchPush
	pull    *protocol.Write
}

// readBack returns the proposal's ReadBack. A receipt keeps the reason that it was
// planned with, which says what the write replaces or leaves.
func (p *patchPlanner) readBack(w proposal) func(context.Context, []*protocol.Write) error {
	pushReason, pullReason := w.push.Reason, w.pull.Reason
	return func(ctx context.Context, writes []*protocol.Write) error {
		fresh, err := p.Client.Branch(ctx, p.Repo, p.route.Branch)
		if err != nil {
			return err
		}
		if slices.Contains(writes, w.push.Write) {
			if w.push.recognize(ctx, fresh.Tip); w.push.Done() {
				w.push.Reason = pushReason
			}
		}
		for _, o := range fresh.Pulls {
			if !o.IsOpen() || o.BaseBranch != p.route.Target {
				continue
			}
			if slices.Contains(writes, w.toDraft) && o.IsDraft {
				w.toDraft.Confirm(o.URL)
			}
			if slices.Contains(writes, w.pull) && p.change.ProposedBy(o.Body) && !p.change.Supersedes(o.Body) {
				w.pull.Confirm(o.URL)
				w.push.Number, w.pull.Number, w.pull.Reason = o.Number, o.Number, pullReason
			}
		}
		return nil
	}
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

// checkReplaceable refuses to make the branch one new commit on its target, if
// that would lose somebody's work.
func (p *patchPlanner) checkReplaceable(branch *github.Branch, tip string, history patch.History) error {
	if !strings.HasPrefix(p.onto, p.ExpectHead) {
		return p.moved(p.ExpectHead)
	}
	merged := slices.ContainsFunc(branch.Pulls, func(o github.BranchPull) bool { return o.State == github.Merged && o.HeadOID == tip })
	if !history.Replaceable && !merged {
		return exit.Refused.Errorf("someone else has committed to %s, and a new patch would replace their work", branch.Name).
			Hint("merge or delete that branch, or %s", otherNameHint)
	}
	return nil
}

// planDraft makes an open pull request a draft after a failed check. If the failure
// is not news, a person who has marked it as ready since then knows best.
func (p *patchPlanner) planDraft(existing github.BranchPull, isNews bool) *protocol.Write {
	if p.FailedCheck == "" || existing.Number == 0 || existing.IsDraft || !isNews {
		return nil
	}
	w := p.Add(toDraftKind, p.comparison(), existing.ConvertToDraft())
	w.Number = existing.Number
	return w
}

func (p *patchPlanner) comparison() string { return p.route.Target + "..." + p.route.Branch }

// planPull completes a proposal with the write that opens the pull request, or
// rewords the existing one.
func (p *patchPlanner) planPull(branch *github.Branch, existing github.BranchPull, w proposal) {
	old := patch.Wording{Title: existing.Title, Body: existing.Body}
	words, kept := p.change.Reword(old)
	reason := ""
	if len(kept) > 0 {
		reason = "keeps the edited " + strings.Join(kept, " and ")
	}
	switch subject := p.comparison(); {
	case existing.Number == 0:
		words = p.change.Wording()
		w.pull = p.Add(openPullKind(p.Target, subject), subject, branch.CreatePull(p.route.Target, words.Title, words.Body, p.FailedCheck != ""))
	case w.push.Done() && !p.change.Supersedes(existing.Body):
		w.pull = p.AddUnchanged(updatePullKind, subject, existing.URL, "it already proposes this change")
	case words == old:
		w.pull = p.AddUnchanged(updatePullKind, subject, existing.URL, reason)
	default:
		w.pull = p.Add(updatePullKind, subject, existing.Reword(words.Title, words.Body))
		w.pull.Reason, w.pull.Replaces = reason, old.Title+"\n\n"+old.Body
	}
	w.pull.After, w.pull.Body = w.push.Write, words.Title+"\n\n"+words.Body
	if w.push.Done() && w.toDraft != nil {
		w.pull.After = w.toDraft // The new words would tell a second run that the failure is no news.
	}
	w.push.Number, w.pull.Number = existing.Number, existing.Number
	p.ReadBack = p.readBack(w)
}
