package github

import (
	"context"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
)

// A MergeMethod is how a pull request's commits get into its base.
type MergeMethod string

// The methods, as the command line and the REST API spell them.
const (
	MergeCommit MergeMethod = "merge"
	Squash      MergeMethod = "squash"
	Rebase      MergeMethod = "rebase"
)

// A MergeProgress is how far a pull request is on its way into its base.
type MergeProgress struct {
	State       PullState
	Head        string // the commit that was merged, if it was
	MergeCommit string // the URL of what the merge made

	HasQueue, InQueue bool // the base has a merge queue; the pull request waits in it

	InStack bool
	Below   []string // the URLs of the unmerged pull requests that a merge would take along
}

const mergeProgressFragment = `
fragment mergeProgress on PullRequest { state headRefOid mergeCommit { url } isMergeQueueEnabled isInMergeQueue }`

const mergeProgressQuery document = `
query MergeProgress($id: ID!) { node(id: $id) { ...mergeProgress } }` + mergeProgressFragment

const stackProgressQuery document = `
query MergeProgress($id: ID!) {
  node(id: $id) {
    ...mergeProgress
    ... on PullRequest { stackEntry { position stack { entries(first: 100) { nodes { position pullRequest { url state } } } } } }
  }
}` + mergeProgressFragment

// MergeProgress reads afresh how far p is on its way into its base.
func (c *Client) MergeProgress(ctx context.Context, p *Pull) (MergeProgress, error) {
	doc := stackProgressQuery
	if auth.IsEnterprise(c.host) {
		// It may not know stacks. If it does, it refuses an ordinary merge of one.
		doc = mergeProgressQuery
	}
	type entry struct {
		Position    int
		PullRequest struct {
			URL   string
			State PullState
		}
	}
	data, err := query[struct {
		Node struct {
			State                               PullState
			HeadRefOID                          string
			MergeCommit                         struct{ URL string }
			IsMergeQueueEnabled, IsInMergeQueue bool
			StackEntry                          struct {
				Position int
				Stack    struct{ Entries page[entry] }
			}
		}
	}](ctx, c, doc, cursorVariables{ID: p.id})
	if err != nil {
		return MergeProgress{}, err
	}
	n := data.Node
	progress := MergeProgress{
		State: n.State, Head: n.HeadRefOID, MergeCommit: n.MergeCommit.URL,
		HasQueue: n.IsMergeQueueEnabled, InQueue: n.IsInMergeQueue, InStack: n.StackEntry.Position > 0,
	}
	for _, e := range n.StackEntry.Stack.Entries.Nodes {
		if e.Position < n.StackEntry.Position && e.PullRequest.State != Merged {
			progress.Below = append(progress.Below, e.PullRequest.URL)
		}
	}
	return progress, nil
}

// Merge returns the mutation that merges p, if its head is still the given commit.
func (p *Pull) Merge(method MergeMethod, head string) Mutation {
	return newMutation("mergePullRequest", `pullRequest { url state }`, struct {
		PullRequestID string `json:"pullRequestId"`
		Head          string `json:"expectedHeadOid"`
		Method        string `json:"mergeMethod"`
	}{p.id, head, strings.ToUpper(string(method))}, pullPayload.result)
}

// Enqueue returns the mutation that puts p at the end of the merge queue, if its
// head is still the given commit.
func (p *Pull) Enqueue(head string) Mutation {
	return newMutation("enqueuePullRequest", `mergeQueueEntry { position }`, struct {
		PullRequestID string `json:"pullRequestId"`
		Head          string `json:"expectedHeadOid"`
	}{p.id, head}, ignorePayload)
}
