package review

import (
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// A Blocker is one kind of reason not to merge yet.
type Blocker string

// The blockers. Their names are a promise to scripts.
const (
	BlockUnpushed         Blocker = "unpushed"
	BlockDraft            Blocker = "draft"
	BlockConflict         Blocker = "conflict"
	BlockBehind           Blocker = "behind"
	BlockChecksFailed     Blocker = "checks-failed"
	BlockChecksPending    Blocker = "checks-pending"
	BlockThreads          Blocker = "threads"
	BlockFindings         Blocker = "findings"
	BlockChangesRequested Blocker = "changes-requested"
	BlockUnreviewed       Blocker = "unreviewed"
	BlockRules            Blocker = "rules"
)

// Blockers returns every blocker, in the order in which a digest lists them.
func Blockers() []Blocker {
	return []Blocker{
		BlockUnpushed, BlockDraft, BlockConflict, BlockBehind, BlockChecksFailed, BlockChecksPending,
		BlockThreads, BlockFindings, BlockChangesRequested, BlockUnreviewed, BlockRules,
	}
}

// Explain says in a few words why one of the digest's blockers holds.
func (d Digest) Explain(b Blocker) string { return d.reasons[b] }

// Has reports whether b is one of the digest's blockers.
func (d Digest) Has(b Blocker) bool { return slices.Contains(d.Blockers, b) }

// judge sets the digest's blockers.
func (r *Record) judge(d *Digest) {
	p := r.pull
	d.Blockers, d.reasons = []Blocker{}, map[Blocker]string{}
	block := func(b Blocker, holds bool, reason string) {
		if holds && !d.Has(b) {
			d.Blockers, d.reasons[b] = append(d.Blockers, b), reason
		}
	}
	counted := func(b Blocker, n int, noun, rest string) { block(b, n > 0, text.Count(n, noun)+rest) }

	counted(BlockUnpushed, d.Unpushed, "local commit", " not pushed")
	block(BlockDraft, p.IsDraft, "the pull request is a draft")
	block(BlockConflict, p.Mergeable == "CONFLICTING" || p.MergeStateStatus == "DIRTY", "the branch conflicts with "+p.BaseBranch)
	block(BlockBehind, p.MergeStateStatus == "BEHIND", "the branch must be up to date with "+p.BaseBranch)
	counted(BlockChecksFailed, d.CountChecks(Failed), "failed check", "")
	counted(BlockChecksPending, d.CountChecks(Pending), "unfinished check", "")
	block(BlockChecksPending, d.CountChecks(Hidden) > 0, "checks are hidden from this token")
	block(BlockChecksPending, len(d.Checks) == 0 && r.checksMayStart(), "no check has started since the push")
	counted(BlockThreads, d.Unresolved(), "unresolved thread", "")
	counted(BlockFindings, len(d.Findings()), "unanswered post", " with findings that have no thread")

	objectors := r.objectors()
	block(BlockChangesRequested, len(objectors) > 0, names(objectors)+" asked for changes")
	block(BlockChangesRequested, p.ReviewDecision == "CHANGES_REQUESTED", "a reviewer asked for changes")
	d.AwaitsAuthor = p.Author != p.Viewer &&
		(slices.Contains(objectors, p.Viewer) || slices.ContainsFunc(d.Threads, ThreadWithCode.isOwnQuestion))
	d.ToAskAgain = slices.DeleteFunc(objectors, func(a github.Actor) bool { return a == p.Viewer || r.Standing(a).Review != nil })
	earlier, declining := r.lapsedReviewers()
	d.Previous = slices.Concat(earlier, declining)
	block(BlockUnreviewed, len(d.Overdue) > 0, fmt.Sprintf("%s has not answered in %.0f minutes", names(d.Overdue), longestReview.Minutes()))
	block(BlockUnreviewed, len(d.Pending) > 0, "a review is pending")
	block(BlockUnreviewed, len(earlier) > 0, names(earlier)+" reviewed only an earlier commit")
	block(BlockUnreviewed, len(declining) > 0, names(declining)+" was asked and could not review")

	// GitHub says that it blocks, but not why. The blockers below can each be the cause.
	explained := slices.ContainsFunc([]Blocker{BlockDraft, BlockChecksFailed, BlockChecksPending, BlockThreads, BlockChangesRequested}, d.Has)
	block(BlockRules, !p.IsOpen(), "the pull request is "+p.State.Word())
	block(BlockRules, p.ReviewDecision == "REVIEW_REQUIRED", "the base branch requires an approval")
	block(BlockRules, p.MergeStateStatus == "BLOCKED" && !explained, "a rule of the base branch is not met")
}

// checksMayStart also holds while GitHub still shows the checks of the commit before.
func (r *Record) checksMayStart() bool {
	return r.pull.IsOpen() && (r.at.ChecksMayStart || r.at.Head == r.pull.Head.Tip && !r.isHead(r.pull.Checks.Commit))
}

// objectors returns the reviewers whose request for changes stands.
func (r *Record) objectors() []github.Actor {
	var objectors []github.Actor
	standing := r.standingVerdicts()
	for _, review := range r.reviews {
		if review.State == github.ChangesRequested && standing[review.Author] == review.URL {
			objectors = append(objectors, review.Author)
		}
	}
	return objectors
}

// lapsedReviewers returns who reviewed an earlier commit, and who else was asked
// and declined. Both are empty once anybody has reviewed the head. Strangers and
// this account do not count.
//
// A request blocks while it is pending, so a decline must not lift that block.
// A notice that nobody asked for blocks nothing: some bots post one everywhere.
func (r *Record) lapsedReviewers() (earlier, declining []github.Actor) {
	for _, e := range r.events {
		switch {
		case e.review != nil && (e.review.Mine || e.review.words.IsStranger):
		case e.kind == reviewed && e.onHead:
			return nil, nil
		case e.kind == reviewed && !slices.Contains(earlier, e.reviewer):
			earlier = append(earlier, e.reviewer)
		case e.kind == declined && !slices.Contains(declining, e.reviewer) && r.wasAsked(e.reviewer):
			declining = append(declining, e.reviewer)
		}
	}
	return earlier, slices.DeleteFunc(declining, func(a github.Actor) bool { return slices.Contains(earlier, a) })
}

func names(actors []github.Actor) string {
	return strings.Join(text.List(actors, 5, github.Actor.String), ", ")
}
