package github

import "context"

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
