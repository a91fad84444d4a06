package github

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// A Review is a submitted review.
type Review struct {
	Author      Actor
	State       ReviewState
	Body        string
	URL         string
	Commit      string
	SubmittedAt time.Time
	Mine        bool
	HasRole     bool // the author owns the repository, or is a member or a collaborator
	IsMinimized bool // somebody has hidden it on GitHub's page
	Opened      int  // how many threads it started, counting to a hundred
}

// A ReviewState is a review's verdict.
type ReviewState string

// The states of a submitted review.
const (
	Commented        ReviewState = "COMMENTED"
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Dismissed        ReviewState = "DISMISSED"
)

// A Request is the event of someone being asked to review.
type Request struct {
	Reviewer Actor
	At       time.Time

	id string // makes two requests in one second differ
}

const reviewsFragment = `
fragment reviews on PullRequestReviewConnection {
  nodes { url state body submittedAt isMinimized authorCanPushToRepository commit { oid } comments(first: 100) { nodes { replyTo { id } } }` + authorFields + `}` + backward + `
}`

const teamName = `... on Team { combinedSlug }`

const reviewerFragment = `
fragment reviewer on RequestedReviewer {
  __typename ... on User { login } ... on Bot { login } ... on Mannequin { login } ` + teamName + `
}`

const earlierReviewsQuery document = `
query EarlierReviews($id: ID!, $cursor: String!, ` + pageParameter + `) {
  node(id: $id) { ... on PullRequest { page: reviews(last: $pageSize, before: $cursor) { ...reviews } } }
}` + reviewsFragment

type reviewNode struct {
	authored
	State       ReviewState
	URL, Body   string
	SubmittedAt time.Time
	Commit      struct{ OID string }
	Comments    page[struct{ ReplyTo *struct{} }]

	AuthorCanPushToRepository, IsMinimized bool
}

type requestNode struct {
	ID                string
	CreatedAt         time.Time
	RequestedReviewer actorNode
}

// reviews reads every page: each reply makes an empty review, so one batch
// can push all the real ones off the last page.
func (c *Client) reviews(ctx context.Context, pullID string, last page[reviewNode]) ([]Review, error) {
	nodes, err := last.andEarlier(pagesOf[reviewNode](ctx, c, earlierReviewsQuery, pullID), nil)
	var reviews []Review
	for _, n := range nodes {
		if n.State == "PENDING" {
			continue
		}
		review := Review{
			Author: n.Author.actor(), State: n.State, Body: n.Body, URL: n.URL,
			Commit: n.Commit.OID, SubmittedAt: n.SubmittedAt, Mine: c.isMine(n.authored), IsMinimized: n.IsMinimized,
			// A private membership does not show in the association.
			HasRole: n.hasRole() || n.AuthorCanPushToRepository,
		}
		for _, comment := range n.Comments.Nodes {
			if comment.ReplyTo == nil {
				review.Opened++
			}
		}
		reviews = append(reviews, review)
	}
	return reviews, err
}

// RequestReviews returns the mutation that asks reviewers, and keeps those
// who have been asked already.
func (p *Pull) RequestReviews(reviewers ...Actor) Mutation {
	input := struct {
		PullRequestID string   `json:"pullRequestId"`
		Users         []string `json:"userLogins,omitempty"`
		Bots          []string `json:"botLogins,omitempty"`
		Teams         []string `json:"teamSlugs,omitempty"`
		Union         bool     `json:"union"`
	}{PullRequestID: p.id, Union: true}
	var rest struct {
		Logins []string `json:"reviewers,omitempty"`
		Slugs  []string `json:"team_reviewers,omitempty"`
	}
	for _, r := range reviewers {
		switch {
		case r.IsTeam():
			_, slug, _ := strings.Cut(r.Login, "/")
			input.Teams, rest.Slugs = append(input.Teams, r.Login), append(rest.Slugs, slug)
		case r.Bot:
			input.Bots, rest.Logins = append(input.Bots, r.Login+"[bot]"), append(rest.Logins, r.Login+"[bot]")
		default:
			input.Users, rest.Logins = append(input.Users, r.Login), append(rest.Logins, r.Login)
		}
	}
	const field = "requestReviewsByLogin"
	path := fmt.Sprintf("repos/%s/pulls/%d/requested_reviewers", p.Repo.FullName(), p.Number)
	return newMutation(field, `pullRequest { url }`, input, pullPayload.result).orWithout(field, Mutation{restPath: path, input: rest})
}

// RequestCopilot returns the mutation that asks Copilot. Where the host has
// it, that is the one call which says why Copilot will not come.
func (p *Pull) RequestCopilot() Mutation {
	const field = "requestCopilotCodeReview"
	return newMutation(field, `success failureReason`, struct {
		PullRequestID string `json:"pullRequestId"`
	}{p.id}, func(payload struct{ FailureReason string }) Result {
		// A conflict is a request that is pending, which the read-back shows.
		if payload.FailureReason == "" || payload.FailureReason == "REQUEST_CONFLICT" {
			return Result{}
		}
		return Result{Err: &CopilotRefusal{payload.FailureReason}}
	}).orWithout(field, p.RequestReviews(Copilot))
}

// A CopilotRefusal is GitHub saying why it will not ask Copilot.
type CopilotRefusal struct {
	Reason string // such as NO_QUOTA_REMAINING
}

func (e *CopilotRefusal) Error() string { return "Copilot will not review: " + e.Reason }
