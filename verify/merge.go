package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

const mergePermission = "merging takes write access; an App or fine-grained token needs contents: write and pull-requests: write"

var (
	mergeKind   = &protocol.Kind{Action: "merge", Sets: "merged", Permission: mergePermission, Explain: explainMerge}
	enqueueKind = &protocol.Kind{Action: "enqueue", Sets: "merged", Permission: mergePermission, Explain: explainMerge}
)

// MergeOptions say how a pull request is to be merged.
type MergeOptions struct {
	Method  github.MergeMethod
	Head    string           // if not empty, the start of the commit that the head must be
	Despite []review.Blocker // are accepted, unless GitHub's rules block on them too
}

// Validate implements [protocol.Input].
func (o MergeOptions) Validate() error {
	_, err := review.ParseHead(o.Head)
	return err
}

// Bodies implements [protocol.Input].
func (MergeOptions) Bodies() []protocol.Body { return nil }

// A MergeResult says what became of a merge.
type MergeResult struct {
	protocol.Result
	Head string // the commit that was checked
}

// A Blocked is the cause of refusing a merge for its blockers.
type Blocked struct {
	Digest review.Digest // with only the blockers that were not accepted
}

func (*Blocked) Error() string { return "the pull request has blockers" }

// Merge merges the pull request at the commit that it has checked, or puts it into
// the merge queue.
func Merge(ctx context.Context, s *protocol.Session, name target.Name, o MergeOptions) (MergeResult, error) {
	j := &mergeJob{MergeOptions: o}
	result, err := s.Run(ctx, name, protocol.Job{Action: mergeKind.Action, Input: o, Capture: captureMergeable, Plan: j.plan})
	return MergeResult{result, j.checked}, err
}

// captureMergeable waits for GitHub's opinion even if there are blockers, because
// --despite may accept them.
func captureMergeable(ctx context.Context, q target.Query) (*target.Target, error) {
	t, err := target.PullOrMerged(review.Everything)(ctx, q)
	if err != nil {
		return t, err
	}
	subject := review.Subject{Client: q.Client, Pull: t.Pull}
	err = subject.AwaitMergeability(ctx)
	t.Pull, t.Issue = subject.Pull, subject.Pull.Issue
	return t, err
}

type mergeJob struct {
	MergeOptions
	checked string
}

func (j *mergeJob) plan(ctx context.Context, p *protocol.Plan) error {
	progress, err := p.Client.MergeProgress(ctx, p.Pull)
	if err != nil {
		return err
	}
	digest := review.Summarize(p.Pull, review.Locate(ctx, p.Checkout, p.Pull, p.Client.Now()))
	head := digest.Head
	if progress.State == github.Merged {
		head = progress.Head
	}
	if !strings.HasPrefix(head, strings.ToLower(j.Head)) {
		return exit.Refused.Errorf("the head of %s is %s, not %s", p.Target, git.Short(head), git.Short(j.Head)).
			Hint("somebody has pushed; read the new commits and their review before you merge")
	}
	j.checked = head

	into := git.Short(head) + " into " + p.Pull.BaseBranch
	queued := git.Short(head) + " in the merge queue of " + p.Pull.BaseBranch
	switch {
	case progress.State == github.Merged:
		p.AddUnchanged(mergeKind, into, cmp.Or(progress.MergeCommit, p.Pull.URL), "it is merged already")
		return nil
	case progress.InQueue:
		p.AddUnchanged(enqueueKind, queued, p.Pull.URL, "it is in the queue already, and not merged yet")
		return nil
	case len(progress.Below) > 0:
		return exit.Refused.Errorf("%s is stacked, and merging it would also merge %s", p.Target, text.Count(len(progress.Below), "pull request")).
			List(progress.Below...).Hint("merge those first, one at a time, starting with the one that is listed first")
	}
	if err := cmp.Or(checkOpen(p.Target), j.checkBlockers(p.Target, digest), checkRules(p.Target, progress)); err != nil {
		return err
	}

	// A moved base passes on a second try. The head is pinned in every try.
	kind, subject, send := mergeKind, into, sendPatiently(p.Client, p.Pull.Merge(j.Method, head), "Base branch was modified")
	method := j.Method
	if progress.HasQueue {
		method = "" // The queue chooses.
		kind, subject, send = enqueueKind, queued, sendPatiently(p.Client, p.Pull.Enqueue(head))
	}
	if progress.InStack {
		send = func(ctx context.Context) protocol.Response {
			return protocol.ResponseOf(p.Client.MergeInStack(ctx, p.Pull, method, head))
		}
	}
	w := p.AddFunc(kind, subject, send)
	p.ReadBack = func(ctx context.Context, _ []*protocol.Write) error {
		switch now, err := p.Client.MergeProgress(ctx, p.Pull); {
		case err != nil:
			return err
		case now.State == github.Merged && now.Head != head:
			w.MarkStuck(fmt.Errorf("somebody else merged it at %s, which is not the commit that was checked", git.Short(now.Head)))
		case now.State == github.Merged, now.InQueue && now.Head == head:
			w.Confirm(cmp.Or(now.MergeCommit, p.Pull.URL))
		}
		return nil
	}
	return nil
}

func (j *mergeJob) checkBlockers(t *target.Target, digest review.Digest) error {
	digest.Blockers = slices.DeleteFunc(slices.Clone(digest.Blockers), func(b review.Blocker) bool { return slices.Contains(j.Despite, b) })
	if len(digest.Blockers) == 0 {
		return nil
	}
	refusal := exit.Refused.Errorf("%s is not ready to merge", t).Because(&Blocked{digest})
	for _, b := range digest.Blockers {
		refusal.List(fmt.Sprintf("%s: %s", b, digest.Explain(b)))
	}
	return refusal
}

// checkRules refuses what GitHub's own rules forbid, whatever was accepted. GitHub would
// let an administrator's merge through them without being asked to.
func checkRules(t *target.Target, progress github.MergeProgress) error {
	p := t.Pull
	var why string
	switch {
	case p.IsUndecided():
		return exit.Refused.Errorf("GitHub has not yet worked out whether %s can be merged", t).Hint("run the command again in a moment")
	case p.IsDraft:
		why = "it is a draft"
	case p.Mergeable == "CONFLICTING", p.MergeStateStatus == "DIRTY":
		why = "it conflicts with " + p.BaseBranch
	case p.ReviewDecision == "REVIEW_REQUIRED":
		why = "it lacks a required approval"
	case progress.HasQueue: // The queue applies the remaining rules itself, to everybody.
		return nil
	case p.MergeStateStatus == "BEHIND":
		why = "it must be up to date with " + p.BaseBranch
	case p.MergeStateStatus == "BLOCKED":
		why = "a rule of " + p.BaseBranch + " is not met"
	default:
		return nil
	}
	return exit.Refused.Errorf("GitHub's own rules block the merge of %s: %s", t, why).
		Hint("--despite never overrides those; a person sees what GitHub asks for at %s", p.URL)
}

func explainMerge(err error) error {
	if github.Says(err, "Head branch was modified", "expected head") {
		return exit.Refused.Errorf("the head moved after it was checked, so nothing was merged: %w", err).
			Hint("read the new commits and their review, then run the command again")
	}
	return err
}
