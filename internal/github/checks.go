package github

import (
	"cmp"
	"context"
	"time"
)

// Checks are the check runs and commit statuses of one commit.
type Checks struct {
	Commit string // empty if the token cannot see it
	Runs   []Check
}

// A Check is a check run or a commit status. The zero value is one that the
// token may not see.
type Check struct {
	Name  string
	State string // GitHub's word, such as SUCCESS, FAILURE or IN_PROGRESS
	URL   string
}

const checksFragment = `
fragment checks on StatusCheckRollupContextConnection {
  nodes {
    ... on CheckRun { name status conclusion detailsUrl }
    ... on StatusContext { context state targetUrl }
  }` + forward + `
}`

const moreChecksQuery document = `
query MoreChecks($id: ID!, $cursor: String!) {
  node(id: $id) {
    ... on PullRequest { commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100, after: $cursor) { ...checks } } } } } }
  }
}` + checksFragment

type commitNode struct {
	OID               string
	CommittedDate     time.Time
	StatusCheckRollup struct{ Contexts page[checkNode] }
}

type lastCommit = page[struct{ Commit commitNode }]

type checkNode struct {
	Name, Status, Conclusion, DetailsURL string
	Context, State, TargetURL            string
}

func (c *Client) checks(ctx context.Context, pullID string, commit commitNode) (Checks, error) {
	nodes, err := commit.StatusCheckRollup.Contexts.andLater(func(cursor string) (page[checkNode], error) {
		data, err := query[struct{ Node struct{ Commits lastCommit } }](ctx, c, moreChecksQuery, cursorVariables{pullID, cursor})
		if err != nil || len(data.Node.Commits.Nodes) == 0 {
			return page[checkNode]{}, err
		}
		return data.Node.Commits.Nodes[0].Commit.StatusCheckRollup.Contexts, nil
	})
	checks := Checks{Commit: commit.OID}
	for _, n := range nodes {
		checks.Runs = append(checks.Runs, Check{n.Name + n.Context, cmp.Or(n.Conclusion, n.Status, n.State), n.DetailsURL + n.TargetURL})
	}
	return checks, err
}
