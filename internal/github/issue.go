package github

import (
	"context"
	"strconv"
	"strings"
	"time"

	"gh-safe/origin"
)

// An Issue is a captured issue, or the conversation of a pull request.
type Issue struct {
	Repo     Repository
	Number   int
	URL      string
	Comments []Comment // the latest, oldest first; see [Client.ReadCommentsSince]

	// Namesakes are the open pull requests whose head branch is named like the
	// number, if it was captured by its number. They have no Capture function.
	Namesakes []OpenPull

	id      string
	earlier page[commentNode] // only its cursor, which leads to the unread comments
}

// HasEarlierComments reports whether the conversation goes back further than Comments.
func (i *Issue) HasEarlierComments() bool { return i.earlier.PageInfo.More }

// A Comment is in a conversation or in a review thread.
type Comment struct {
	Author    Actor
	Body      string
	URL       string
	CreatedAt time.Time // for a comment in a review, when that review was submitted
	EditedAt  time.Time // in a conversation; zero if it was never edited
	Mine      bool
	HasRole   bool   // the author owns the repository, or is a member or a collaborator
	Pending   bool   // in an unsubmitted review, so only its author sees it
	ReviewURL string // in a thread: the review that it came with

	IsMinimized bool // somebody has hidden it on GitHub's page

	id       string
	inThread bool
}

// CommentSerial returns the number at the end of a comment's URL, or 0. Within
// a thread or a conversation, a comment that was written later has a higher one.
func CommentSerial(url string) int64 {
	serial, _ := strconv.ParseInt(url[len(strings.TrimRight(url, "0123456789")):], 10, 64)
	return serial
}

type commentNode struct {
	authored
	ID, Body, URL, State    string
	CreatedAt, LastEditedAt time.Time
	IsMinimized             bool
	PullRequestReview       struct {
		URL                       string
		SubmittedAt               time.Time
		AuthorCanPushToRepository bool
	}
}

func (c *Client) comments(nodes []commentNode) []Comment {
	comments := make([]Comment, len(nodes))
	for i, n := range nodes {
		review := n.PullRequestReview
		if review.SubmittedAt.After(n.CreatedAt) {
			n.CreatedAt = review.SubmittedAt
		}
		comments[i] = Comment{
			Author: n.Author.actor(), Body: n.Body, URL: n.URL, CreatedAt: n.CreatedAt,
			EditedAt: n.LastEditedAt, HasRole: n.hasRole() || review.AuthorCanPushToRepository, IsMinimized: n.IsMinimized,
			Mine: c.isMine(n.authored), Pending: n.State == "PENDING", ReviewURL: review.URL,
			id: n.ID, inThread: n.State != "", // Only a thread's comment has a state.
		}
	}
	return comments
}

const conversationFragment = `
fragment conversation on IssueCommentConnection { nodes { id url body createdAt lastEditedAt isMinimized` + authorFields + `}` + backward + `}`

const issueQuery document = `
query Issue($owner: String!, $name: String!, $number: Int!, $digits: String!, ` + pageParameter + `) {
  viewer { login }
  repository(owner: $owner, name: $name) {
    ...repository
    issueOrPullRequest(number: $number) {
      ... on Issue { id number url comments(last: $pageSize) { ...conversation } }
      ... on PullRequest { id number url comments(last: $pageSize) { ...conversation } }
    }
  }` + namesakesField + `
}` + repositoryFragment + conversationFragment + namesakesFragment

const commentsQuery document = `
query Comments($id: ID!, $cursor: String, ` + pageParameter + `) {
  node(id: $id) {
    ... on Issue { page: comments(last: $pageSize, before: $cursor) { ...conversation } }
    ... on PullRequest { page: comments(last: $pageSize, before: $cursor) { ...conversation } }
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

// Issue captures an issue, or that part of a pull request, with the last page of
// its conversation.
func (c *Client) Issue(ctx context.Context, repo origin.Repo, number int) (*Issue, error) {
	data, err := query[struct {
		Viewer     actorNode
		Namesakes  *namesakesNode
		Repository struct {
			repositoryNode
			IssueOrPullRequest *issueNode
		}
	}](ctx, c, issueQuery, numbered(repo, number))
	if err != nil || data.Repository.IssueOrPullRequest == nil {
		return nil, missing(repo, err)
	}
	c.viewer = data.Viewer.actor()
	issue := c.issue(data.Repository.repositoryNode, *data.Repository.IssueOrPullRequest)
	issue.Namesakes = c.namesakes(data.Namesakes)
	return issue, nil
}

func (c *Client) issue(repo repositoryNode, n issueNode) *Issue {
	return &Issue{
		Repo: c.repository(repo), Number: n.Number, URL: n.URL, Comments: c.comments(n.Comments.Nodes),
		id: n.ID, earlier: page[commentNode]{PageInfo: n.Comments.PageInfo},
	}
}

// ReadCommentsSince adds earlier pages to i.Comments until it has every comment
// from that time on. The zero time reads the whole conversation.
func (c *Client) ReadCommentsSince(ctx context.Context, i *Issue, since time.Time) error {
	if len(i.Comments) > 0 && i.Comments[0].CreatedAt.Before(since) {
		return nil
	}
	turn, furthest := pagesOf[commentNode](ctx, c, commentsQuery, i.id), i.earlier
	nodes, err := i.earlier.andEarlier(func(cursor string) (p page[commentNode], err error) {
		furthest, err = turn(cursor)
		return furthest, err
	}, func(nodes []commentNode) bool { return len(nodes) > 0 && nodes[0].CreatedAt.Before(since) })
	if err == nil {
		i.Comments, i.earlier.PageInfo = append(c.comments(nodes), i.Comments...), furthest.PageInfo
	}
	return err
}

// LatestComments reads the end of the conversation afresh. It goes back far
// enough to have every comment that was added after i was captured.
func (c *Client) LatestComments(ctx context.Context, i *Issue) ([]Comment, error) {
	turn := pagesOf[commentNode](ctx, c, commentsQuery, i.id)
	last, err := turn("")
	if err != nil {
		return nil, err
	}
	nodes, err := last.andEarlier(turn, func(nodes []commentNode) bool {
		return len(nodes) > 0 && len(i.Comments) > 0 && CommentSerial(nodes[0].URL) <= CommentSerial(i.Comments[len(i.Comments)-1].URL)
	})
	return c.comments(nodes), err
}

// AddComment returns the mutation that adds a comment to the conversation.
func (i *Issue) AddComment(body string) Mutation {
	type payload struct {
		CommentEdge struct{ Node struct{ ID, URL string } }
	}
	return newMutation("addComment", `commentEdge { node { id url } }`, struct {
		SubjectID string `json:"subjectId"`
		Body      string `json:"body"`
	}{i.id, body}, func(p payload) Result {
		comment := p.CommentEdge.Node
		return Result{URL: comment.URL, Published: comment.URL != "", Undo: undo("deleteIssueComment", comment.ID)}
	})
}

// undo returns the mutation that deletes a comment, or nil without its id.
func undo(field, id string) *Mutation {
	if id == "" {
		return nil
	}
	return new(deletion(field, id))
}
