package github

import (
	"context"
	"slices"
	"time"

	"gh-safe/origin"
)

// An Issue is a captured issue, or the conversation of a pull request.
type Issue struct {
	Repo     Repository
	Number   int
	URL      string
	Comments []Comment // the latest, oldest first: at least those of the last hour

	id string
}

// A Comment is in a conversation or in a review thread.
type Comment struct {
	Author    Actor
	Body      string
	URL       string
	CreatedAt time.Time
	EditedAt  time.Time // in a conversation; zero if it was never edited
	Mine      bool
	HasRole   bool   // the author owns the repository, or is a member or a collaborator
	Pending   bool   // in an unsubmitted review, so only its author sees it
	ReviewURL string // in a thread: the review that it came with
}

type commentNode struct {
	authored
	Body, URL, State        string
	CreatedAt, LastEditedAt time.Time
	PullRequestReview       struct{ URL string }
}

func (c *Client) comments(nodes []commentNode) []Comment {
	comments := make([]Comment, len(nodes))
	for i, n := range nodes {
		comments[i] = Comment{
			Author: n.Author.actor(), Body: n.Body, URL: n.URL, CreatedAt: n.CreatedAt,
			EditedAt: n.LastEditedAt, HasRole: n.hasRole(),
			Mine: c.isMine(n.authored), Pending: n.State == "PENDING", ReviewURL: n.PullRequestReview.URL,
		}
	}
	return comments
}

const conversationFragment = `
fragment conversation on IssueCommentConnection { nodes { url body createdAt lastEditedAt` + authorFields + `}` + backward + `}`

const issueQuery document = `
query Issue($owner: String!, $name: String!, $number: Int!) {
  viewer { login }
  repository(owner: $owner, name: $name) {
    ...repository
    issueOrPullRequest(number: $number) {
      ... on Issue { id number url comments(last: 100) { ...conversation } }
      ... on PullRequest { id number url comments(last: 100) { ...conversation } }
    }
  }
}` + repositoryFragment + conversationFragment

const earlierCommentsQuery document = `
query EarlierComments($id: ID!, $cursor: String!) {
  node(id: $id) {
    ... on Issue { page: comments(last: 100, before: $cursor) { ...conversation } }
    ... on PullRequest { page: comments(last: 100, before: $cursor) { ...conversation } }
  }
}` + conversationFragment

type issueNode struct {
	ID, URL  string
	Number   int
	Comments page[commentNode]
}

type numberVariables struct {
	repositoryVariables
	Number int `json:"number"`
}

// Issue captures the conversation of an issue or a pull request.
func (c *Client) Issue(ctx context.Context, repo origin.Repo, number int) (*Issue, error) {
	data, err := query[struct {
		Viewer     actorNode
		Repository struct {
			repositoryNode
			IssueOrPullRequest *issueNode
		}
	}](ctx, c, issueQuery, numberVariables{named(repo), number})
	if err != nil || data.Repository.IssueOrPullRequest == nil {
		return nil, missing(repo, err)
	}
	c.viewer = data.Viewer.actor()
	return c.issue(ctx, data.Repository.repositoryNode, *data.Repository.IssueOrPullRequest, c.Now())
}

// issue reads back far enough to have every comment from an hour before since.
func (c *Client) issue(ctx context.Context, repo repositoryNode, n issueNode, since time.Time) (*Issue, error) {
	nodes, err := n.Comments.andEarlier(pagesOf[commentNode](ctx, c, earlierCommentsQuery, n.ID), func(nodes []commentNode) bool {
		return slices.ContainsFunc(nodes, func(n commentNode) bool { return since.Sub(n.CreatedAt) > time.Hour })
	})
	return &Issue{Repo: c.repository(repo), Number: n.Number, URL: n.URL, Comments: c.comments(nodes), id: n.ID}, err
}

// AddComment returns the mutation that adds a comment to the conversation.
func (i *Issue) AddComment(body string) Mutation {
	return newMutation("addComment", `commentEdge { node { url } }`, struct {
		SubjectID string `json:"subjectId"`
		Body      string `json:"body"`
	}{i.id, body})
}
