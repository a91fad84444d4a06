package github

// Mergeability is GitHub's own opinion on merging a pull request. A field is
// empty where GitHub has no opinion, or does not show it to this token.
type Mergeability struct {
	Mergeable        string // MERGEABLE, CONFLICTING, or UNKNOWN until GitHub has worked it out
	MergeStateStatus string // CLEAN, HAS_HOOKS, UNSTABLE, BLOCKED, BEHIND, DIRTY, DRAFT or UNKNOWN
	ReviewDecision   string // APPROVED, CHANGES_REQUESTED or REVIEW_REQUIRED
}

const mergeabilityFragment = `
fragment mergeability on PullRequest { mergeable mergeStateStatus reviewDecision }`
