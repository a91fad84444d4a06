package github

import (
	"context"
	"slices"
	"time"
)

// Activity is what has lately happened on an issue or a pull request.
type Activity struct {
	IsPull bool
	Head   Head // only Repo, Branch and CommittedAt

	// OthersSpokeAt is when another account last commented or reviewed. It is
	// zero if none has.
	OthersSpokeAt time.Time
}

const activityQuery document = `
query Activity($id: ID!, $cursor: String, ` + pageParameter + `) {
  node(id: $id) {
    ... on Issue { comments(last: $pageSize) { nodes { createdAt` + authorFields + `} } }
    ... on PullRequest {
      headRefName headRepository { nameWithOwner } commits(last: 1) { nodes { commit { committedDate } } }
      comments(last: $pageSize) { nodes { createdAt` + authorFields + `} }
      page: reviews(last: $pageSize, before: $cursor) { nodes { submittedAt` + authorFields + `}` + backward + `}
    }
  }
}`

type speechNode struct {
	authored
	CreatedAt, SubmittedAt time.Time
}

// Activity reads what has lately happened on i. A reply in a thread counts too,
// because GitHub files each in a review.
func (c *Client) Activity(ctx context.Context, i *Issue) (Activity, error) {
	data, err := query[struct {
		Node struct {
			HeadRefName    string
			HeadRepository struct{ NameWithOwner string }
			Commits        page[struct {
				Commit struct{ CommittedDate time.Time }
			}]
			Comments, Page page[speechNode]
		}
	}](ctx, c, activityQuery, cursorVariables{ID: i.id})
	if err != nil {
		return Activity{}, err
	}
	n := data.Node
	a := Activity{IsPull: n.HeadRefName != "", Head: Head{Repo: c.repo(n.HeadRepository.NameWithOwner), Branch: n.HeadRefName}}
	for _, last := range n.Commits.Nodes {
		a.Head.CommittedAt = last.Commit.CommittedDate
	}

	isOthers := func(n speechNode) bool { return !c.isMine(n.authored) }
	reviews, err := n.Page.andEarlier(pagesOf[speechNode](ctx, c, activityQuery, i.id), func(nodes []speechNode) bool {
		return slices.ContainsFunc(nodes, isOthers)
	})
	for _, said := range append(reviews, n.Comments.Nodes...) {
		if isOthers(said) {
			a.OthersSpokeAt = slices.MaxFunc([]time.Time{a.OthersSpokeAt, said.CreatedAt, said.SubmittedAt}, time.Time.Compare)
		}
	}
	return a, err
}
