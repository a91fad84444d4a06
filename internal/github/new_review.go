package github

import (
	"context"
	"slices"
)

// A NewReview is a review to submit, with its threads.
type NewReview struct {
	Verdict ReviewState // Commented, Approved or ChangesRequested
	Commit  string
	Body    string
	Threads []NewThread
}

// A NewThread is a thread that a [NewReview] starts.
type NewThread struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Side      string `json:"side"`
	StartLine int    `json:"startLine,omitempty"`
	StartSide string `json:"startSide,omitempty"`
	Body      string `json:"body"`
}

// AddReview returns the mutation that submits a review with all its threads. It
// always names a verdict, so it never leaves a draft behind.
func (p *Pull) AddReview(r NewReview) Mutation {
	type payload struct{ PullRequestReview struct{ URL string } }
	events := map[ReviewState]string{Commented: "COMMENT", Approved: "APPROVE", ChangesRequested: "REQUEST_CHANGES"}
	return newMutation("addPullRequestReview", `pullRequestReview { url state }`, struct {
		PullRequestID string      `json:"pullRequestId"`
		CommitOID     string      `json:"commitOID"`
		Event         string      `json:"event"`
		Body          string      `json:"body,omitempty"`
		Threads       []NewThread `json:"threads,omitempty"`
	}{p.id, r.Commit, events[r.Verdict], r.Body, r.Threads}, func(p payload) Result {
		return Result{URL: p.PullRequestReview.URL, Published: p.PullRequestReview.URL != ""}
	})
}

const commitsQuery document = `
query Commits($id: ID!, $cursor: String, ` + pageParameter + `) {
  node(id: $id) { ... on PullRequest { page: commits(last: $pageSize, before: $cursor) { nodes { commit { oid } }` + backward + `} } }
}`

// HasCommit reports whether a commit is one of the pull request's.
func (c *Client) HasCommit(ctx context.Context, p *Pull, oid string) (bool, error) {
	type node struct{ Commit struct{ OID string } }
	has := func(nodes []node) bool {
		return slices.ContainsFunc(nodes, func(n node) bool { return n.Commit.OID == oid })
	}
	turn := pagesOf[node](ctx, c, commitsQuery, p.id)
	last, err := turn("")
	if err != nil {
		return false, err
	}
	nodes, err := last.andEarlier(turn, has)
	return has(nodes), err
}
