package github

// Mergeability is GitHub's own opinion on merging a pull request. ReviewDecision
// is empty where GitHub has no opinion.
type Mergeability struct {
	Mergeable        string // MERGEABLE, CONFLICTING, or UNKNOWN until GitHub has worked it out
	MergeStateStatus string // CLEAN, HAS_HOOKS, UNSTABLE, BLOCKED, BEHIND, DIRTY, DRAFT or UNKNOWN
	ReviewDecision   string // APPROVED, CHANGES_REQUESTED or REVIEW_REQUIRED
}

// IsUndecided reports whether GitHub has yet to work out if the pull request can be
// merged. It starts on that only when it is asked.
func (p *Pull) IsUndecided() bool {
	return p.IsOpen() && (p.Mergeable == "UNKNOWN" || p.MergeStateStatus == "UNKNOWN")
}

const mergeabilityFragment = `
fragment mergeability on PullRequest { mergeable mergeStateStatus reviewDecision }`
