package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gh-safe/origin"
)

// A Pull is a captured pull request, with the [Parts] that were asked for.
type Pull struct {
	*Issue
	Title      string
	Author     Actor
	Viewer     Actor  // this account
	Body       string // the description, with [Parts.Checks]
	CreatedAt  time.Time
	State      PullState
	IsDraft    bool
	BaseBranch string
	Head       Head
	Pulse      Pulse

	Threads          []*Thread
	HasPendingReview bool // this account has an unsubmitted review

	Reviews       []Review  // the submitted ones, oldest first
	Requested     []Actor   // who has been asked and has not answered
	RequestEvents []Request // the latest, oldest first
	ThumbsUp      []ThumbsUp

	Checks Checks
	Mergeability
}

// A PullState is where a pull request is in its life.
type PullState string

// The states of a pull request.
const (
	Open   PullState = "OPEN"
	Closed PullState = "CLOSED"
	Merged PullState = "MERGED"
)

// Word returns the state as it stands in a sentence.
func (s PullState) Word() string { return strings.ToLower(string(s)) }

// A Head is the branch that a pull request proposes.
type Head struct {
	Repo        origin.Repo // zero for a deleted fork
	Branch      string
	OID         string    // the head as the pull request reports it, which lags after a push
	Tip         string    // where the branch points; empty if it is deleted
	CommittedAt time.Time // with [Parts.Reviews]
}

// IsOpen reports whether the pull request is neither closed nor merged.
func (p *Pull) IsOpen() bool { return p.State == Open }

// FromFork reports whether the head branch is in another repository.
func (p *Pull) FromFork() bool { return !p.Head.Repo.Is(p.Repo.Repo) }

// Parts chooses what a capture includes, so that one query serves a command.
type Parts struct {
	Threads  bool `json:"threads"`
	Comments bool `json:"comments"`
	Reviews  bool `json:"reviews"`

	// Checks adds what only the digest needs: the head's checks, the
	// [Mergeability], the description and the code that each thread is about.
	// It needs Reviews.
	Checks bool `json:"checks"`

	// NoHead leaves out the state and the head's commit. Those take GitHub a
	// look into git, and work on threads needs neither.
	NoHead bool `json:"noHead"`

	// LatestComments keeps Comments to the last page of the conversation.
	LatestComments bool `json:"-"`
}

// ThreadsOnly is the smallest capture that has the threads.
var ThreadsOnly = Parts{Threads: true, NoHead: true}

const partsParameters = `$threads: Boolean!, $comments: Boolean!, $reviews: Boolean!, $checks: Boolean!, $noHead: Boolean!, ` + pageParameter

const (
	pullFields  = ` id number url title createdAt author { __typename login } isDraft baseRefName headRefName headRepository { nameWithOwner } `
	draftsField = ` drafts: reviews(states: [PENDING], first: 100) `
)

const pullFragment = `
fragment pull on PullRequest {
  ` + pullFields + ` ...pulse @skip(if: $noHead)
  body @include(if: $checks) ...mergeability @include(if: $checks) ...thumbsUp @include(if: $reviews)
  comments(last: $pageSize) @include(if: $comments) { ...conversation }
  reviewThreads(first: $pageSize) @include(if: $threads) { nodes { ...thread ...threadCode @include(if: $checks) }` + forward + `}
  ` + draftsField + ` @include(if: $threads) { nodes {` + authorFields + `} }
  reviews(last: $pageSize) @include(if: $reviews) { ...reviews }
  reviewRequests(first: 100) @include(if: $reviews) { nodes { requestedReviewer { ...reviewer } } }
  timelineItems(itemTypes: [REVIEW_REQUESTED_EVENT], last: 100) @include(if: $reviews) {
    nodes { ... on ReviewRequestedEvent { id createdAt requestedReviewer { ...reviewer } } }
  }
  commits(last: 1) @include(if: $reviews) {
    nodes { commit { oid committedDate checkSuites(first: 1) { nodes { createdAt } } ...headChecks @include(if: $checks) } }
  }
}` + pulseFragment + conversationFragment + threadFragment + threadCodeFragment + reviewsFragment + reviewerFragment +
	headChecksFragment + mergeabilityFragment + thumbsUpFragment

type pullNode struct {
	issueNode
	Pulse
	Mergeability
	Title, Body, BaseRefName, HeadRefName string
	Author                                actorNode
	CreatedAt                             time.Time
	IsDraft                               bool
	HeadRepository                        struct{ NameWithOwner string }

	ReviewThreads  page[threadNode]
	Drafts         page[authored]
	Reviews        page[reviewNode]
	ReviewRequests page[requestNode]
	TimelineItems  page[requestNode]
	Commits        lastCommit
	Reactions      page[reactionNode]
	ReactedTo      page[reactedNode]
}

type refNode struct{ Target struct{ OID string } }

const pullQuery document = `
query Pull($owner: String!, $name: String!, $number: Int!, $digits: String!, ` + partsParameters + `) {
  viewer { login }
  repository(owner: $owner, name: $name) { ...repository pullRequest(number: $number) { ...pull } }` + namesakesField + `
}` + repositoryFragment + pullFragment + namesakesFragment

// pullThreadsQuery is pullQuery for [ThreadsOnly], without the default branch. Every
// reply and resolve waits for it, and it is less than half as long to send and to check.
const pullThreadsQuery document = `
query Pull($owner: String!, $name: String!, $number: Int!, $digits: String!, ` + pageParameter + `) {
  viewer { login }
  repository(owner: $owner, name: $name) {` + repositoryFields + `
    pullRequest(number: $number) {` + pullFields + draftsField + `{ nodes {` + authorFields + `} }
      reviewThreads(first: $pageSize) { nodes { ...thread }` + forward + `}
    }
  }` + namesakesField + `
}` + threadFragment + namesakesFragment

// Pull captures a pull request. It takes one request, and one more for each
// further page.
func (c *Client) Pull(ctx context.Context, repo origin.Repo, number int, parts Parts) (*Pull, error) {
	doc, chosen := pullQuery, &parts
	if parts == ThreadsOnly {
		doc, chosen = pullThreadsQuery, nil
	}
	data, err := query[struct {
		Viewer     actorNode
		Namesakes  *namesakesNode
		Repository struct {
			repositoryNode
			PullRequest *pullNode
		}
	}](ctx, c, doc, struct {
		namesakeVariables
		*Parts
	}{numbered(repo, number), chosen})
	if IsNotFound(err) {
		err = fmt.Errorf("%s#%d is not a pull request that this account can see: %w", repo, number, err)
	}
	if err != nil || data.Repository.PullRequest == nil {
		return nil, missing(repo, err)
	}
	c.viewer = data.Viewer.actor()
	pull, err := c.pull(ctx, data.Repository.repositoryNode, data.Repository.PullRequest, parts)
	if err == nil {
		pull.Namesakes = c.namesakes(data.Namesakes)
	}
	return pull, err
}

// pull reads the remaining pages of n.
func (c *Client) pull(ctx context.Context, repo repositoryNode, n *pullNode, parts Parts) (*Pull, error) {
	p := &Pull{
		Title: n.Title, State: n.State, IsDraft: n.IsDraft, BaseBranch: n.BaseRefName, Pulse: n.Pulse,
		Viewer: c.viewer, Author: n.Author.actor(), Body: n.Body, CreatedAt: n.CreatedAt, Mergeability: n.Mergeability,
		ThumbsUp:         thumbsUp(append(n.ReactedTo.Nodes, reactedNode{n.URL, n.Reactions})),
		Checks:           Checks{Hidden: c.refusedChecks},
		Head:             Head{Repo: c.repo(n.HeadRepository.NameWithOwner), Branch: n.HeadRefName, OID: n.HeadRefOID, Tip: n.HeadRef.Target.OID},
		HasPendingReview: slices.ContainsFunc(n.Drafts.Nodes, c.isMine),
	}
	for _, request := range n.ReviewRequests.Nodes {
		p.Requested = append(p.Requested, request.RequestedReviewer.actor())
	}
	for _, event := range n.TimelineItems.Nodes {
		p.RequestEvents = append(p.RequestEvents, Request{event.RequestedReviewer.actor(), event.CreatedAt, event.ID})
	}

	var err error
	for _, last := range n.Commits.Nodes {
		p.Head.CommittedAt = last.Commit.CommittedDate
		if p.Checks, err = c.checks(ctx, n.ID, last.Commit); err != nil {
			return nil, err
		}
	}
	p.Issue = c.issue(repo, n.issueNode)
	if !parts.LatestComments {
		if err := c.ReadCommentsSince(ctx, p.Issue, time.Time{}); err != nil {
			return nil, err
		}
	}
	if p.Reviews, err = c.reviews(ctx, n.ID, n.Reviews); err != nil {
		return nil, err
	}
	threads, err := n.ReviewThreads.andLater(pagesOf[threadNode](ctx, c, moreThreadsLike(n.ReviewThreads.Nodes), n.ID))
	if err != nil {
		return nil, err
	}
	p.Threads, err = c.threads(ctx, threads)
	p.shareRoles()
	for _, t := range p.Threads {
		t.ByStranger = p.IsStranger(t.First().Author, t.First().HasRole)
	}
	return p, err
}
