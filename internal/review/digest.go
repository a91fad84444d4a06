package review

import (
	"slices"

	"gh-safe/internal/github"
)

// Everything is what a [Digest] is made from.
var Everything = github.Parts{Threads: true, Comments: true, Reviews: true, Checks: true}

// A Digest is all that reviewers and checks have said about the head, and what
// is still open. Its JSON names are a promise to scripts.
type Digest struct {
	Repository string           `json:"repository"`
	Number     int              `json:"number"`
	Title      string           `json:"title"`
	URL        string           `json:"url"`
	State      github.PullState `json:"state"`
	IsDraft    bool             `json:"isDraft"`
	Head       string           `json:"head"`
	Unpushed   int              `json:"unpushed"`       // local commits
	Reviews    []Summary        `json:"reviews"`        // of the head, also those given as a comment or a reaction
	Earlier    []Summary        `json:"earlierReviews"` // of older commits, with something that may still hold
	Requested  []string         `json:"requested"`
	Checks     []Check          `json:"checks"`
	Threads    []ThreadWithCode `json:"threads"`  // unresolved, or spoken in since they were resolved
	Comments   []Comment        `json:"comments"` // in the conversation: the recent and the unanswered ones
	History    []Words          `json:"history"`  // every other review and comment that has a body
	Blockers   []Blocker        `json:"blockers"`

	// HasDraftReview is set while this account has a review that it has not submitted.
	HasDraftReview bool `json:"hasDraftReview"`

	Base       string         `json:"-"`
	Pending    []github.Actor `json:"-"` // Requested, without this account
	Overdue    []github.Actor `json:"-"` // the pending bots that should have answered by now
	Previous   []github.Actor `json:"-"` // who reviewed an earlier commit or declined a request, if nobody has reviewed the head
	ToAskAgain []github.Actor `json:"-"` // who asked for changes, and has not reviewed the head

	// AwaitsAuthor is set if the pull request is somebody else's, and this account
	// has asked for changes, or has had the last word in a thread that it started.
	AwaitsAuthor bool `json:"-"`

	// IsUndecided is set if GitHub has not looked for conflicts yet, and nothing else blocks.
	IsUndecided bool `json:"-"`

	reasons map[Blocker]string
}

// Declined is the state of a review that says it could not review.
const Declined github.ReviewState = "DECLINED"

// A Summary is one review.
type Summary struct {
	Words
	State         github.ReviewState `json:"state"` // GitHub's, or [Declined]
	Commit        string             `json:"commit"`
	FilesReviewed int                `json:"filesReviewed"` // 0 of 0 if the review does not say
	FilesChanged  int                `json:"filesChanged"`

	IsSuperseded bool `json:"-"` // its author has given another verdict since
}

// IsReviewed reports whether anybody has reviewed the head, besides strangers and this account.
func (d Digest) IsReviewed() bool {
	return slices.ContainsFunc(d.Reviews, func(r Summary) bool {
		return r.State != Declined && r.State != github.Dismissed && !r.IsMine && !r.IsStranger
	})
}

// Unresolved returns how many threads are unresolved.
func (d Digest) Unresolved() int {
	return count(d.Threads, func(t ThreadWithCode) bool { return !t.IsResolved })
}

// ToAnswer returns how many unresolved threads wait for a reply from this account.
func (d Digest) ToAnswer() int {
	return count(d.Threads, func(t ThreadWithCode) bool {
		return !t.IsResolved && !t.IsAnswered() && (!d.AwaitsAuthor || !t.isOwnQuestion())
	})
}

// Findings returns the review bots' findings that have no thread and no answer.
func (d Digest) Findings() []Words {
	var findings []Words
	add := func(w Words) {
		if w.IsFinding {
			findings = append(findings, w)
		}
	}
	for _, reviews := range [][]Summary{d.Earlier, d.Reviews} {
		for _, r := range reviews {
			add(r.Words)
		}
	}
	for _, c := range d.Comments {
		add(c.Words)
	}
	return findings
}

func count[T any](items []T, counts func(T) bool) int {
	n := 0
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
