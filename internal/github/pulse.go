package github

import (
	"context"
	"fmt"
)

// A Pulse is a few values that change when a pull request is pushed to,
// reviewed, commented on or closed. Compare two with ==.
type Pulse struct {
	State                                   PullState
	HeadRefOID                              string
	HeadRef                                 refNode
	ReviewCount, RequestCount, CommentCount struct{ TotalCount int }
}

const pulseFragment = `
fragment pulse on PullRequest {
  state headRefOid headRef { target { oid } }
  reviewCount: reviews(states: [COMMENTED, APPROVED, CHANGES_REQUESTED, DISMISSED]) { totalCount }
  requestCount: reviewRequests { totalCount }
  commentCount: comments { totalCount }
}`

const pulseQuery document = `
query Pulse($id: ID!) { node(id: $id) { ...pulse } }` + pulseFragment

// Pulse reads the pull request's pulse with the smallest of queries.
func (c *Client) Pulse(ctx context.Context, p *Pull) (Pulse, error) {
	data, err := query[struct{ Node *Pulse }](ctx, c, pulseQuery, struct {
		ID string `json:"id"`
	}{p.id})
	if err != nil || data.Node == nil {
		return Pulse{}, missing(p.Repo.Repo, err)
	}
	return *data.Node, nil
}

const checksPulseQuery document = `
query ChecksPulse($id: ID!) {
  node(id: $id) {
    ...pulse
    ... on PullRequest {
      commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100) {
        nodes { ... on CheckRun { databaseId status conclusion } ... on StatusContext { context state } }` + forward + `
      } } } } }
    }
  }
}` + pulseFragment

// ChecksPulse returns a text that changes when the [Pulse] or a check of the head
// does. It costs a quarter of a whole capture against GitHub's rate limit. The text
// is empty if there are too many checks to tell.
func (c *Client) ChecksPulse(ctx context.Context, p *Pull) (string, error) {
	data, err := query[struct {
		Node *struct {
			Pulse
			Commits lastCommit
		}
	}](ctx, c, checksPulseQuery, cursorVariables{ID: p.id})
	if err != nil || data.Node == nil {
		return "", missing(p.Repo.Repo, err)
	}
	for _, last := range data.Node.Commits.Nodes {
		if last.Commit.StatusCheckRollup.Contexts.PageInfo.More {
			return "", nil
		}
	}
	return fmt.Sprint(*data.Node), nil
}
