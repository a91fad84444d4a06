package github

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Thread is a captured review thread.
type Thread struct {
	Path         string
	Line         int // 0 for a whole file, or once the line is gone
	OriginalLine int
	IsResolved   bool
	IsOutdated   bool
	Comments     []Comment // in the order in which they were published

	// The first lines of a range that ends at Line or OriginalLine, or 0.
	StartLine, OriginalStartLine int

	ByStranger bool   // a stranger started it; see [Pull.IsStranger]
	OnOldSide  bool   // the lines are those of the base, not of the head
	Hunk       string // the diff down to the thread's last line, with [Parts.Checks]

	ResolvedByMe                       bool
	CanReply, CanResolve, CanUnresolve bool

	id string
}

// Handle returns the thread's short name: seven hex digits of a hash of its
// id. Unlike an id, it means nothing outside the thread's pull request.
func (t *Thread) Handle() string {
	sum := sha256.Sum256([]byte(t.id))
	return hex.EncodeToString(sum[:])[:7]
}

// First returns the comment that opened the thread.
func (t *Thread) First() Comment {
	if len(t.Comments) == 0 {
		return Comment{}
	}
	return t.Comments[0]
}

// ShownLine returns the thread's line, or where it was before it was outdated.
func (t *Thread) ShownLine() int {
	if t.Line == 0 {
		return t.OriginalLine
	}
	return t.Line
}

// Location returns PATH:LINE, or the path alone for a whole file.
func (t *Thread) Location() string {
	if t.ShownLine() == 0 {
		return t.Path
	}
	return fmt.Sprintf("%s:%d", t.Path, t.ShownLine())
}

const threadCommentsFragment = `
fragment threadComments on PullRequestReviewCommentConnection {
  nodes { id url body createdAt state isMinimized pullRequestReview { url submittedAt authorCanPushToRepository }` + authorFields + `}` + forward + `
}`

const threadFragment = `
fragment thread on PullRequestReviewThread {
  id path subjectType line originalLine startLine originalStartLine diffSide isResolved resolvedBy { login } isOutdated viewerCanReply viewerCanResolve viewerCanUnresolve
  comments(first: $pageSize) { ...threadComments }
}` + threadCommentsFragment

const moreThreadsQuery document = `
query MoreThreads($id: ID!, $cursor: String!, ` + pageParameter + `) {
  node(id: $id) { ... on PullRequest { page: reviewThreads(first: $pageSize, after: $cursor) { nodes { ...thread }` + forward + `} } }
}` + threadFragment

const threadCodeFragment = `
fragment threadCode on PullRequestReviewThread { opening: comments(first: 1) { nodes { diffHunk } } }`

const moreThreadsWithCodeQuery document = `
query MoreThreads($id: ID!, $cursor: String!, ` + pageParameter + `) {
  node(id: $id) { ... on PullRequest { page: reviewThreads(first: $pageSize, after: $cursor) { nodes { ...thread ...threadCode }` + forward + `} } }
}` + threadFragment + threadCodeFragment

// moreThreadsLike returns the query for further threads with the same fields.
func moreThreadsLike(first []threadNode) document {
	if slices.ContainsFunc(first, func(n threadNode) bool { return n.Opening.Nodes != nil }) {
		return moreThreadsWithCodeQuery
	}
	return moreThreadsQuery
}

const moreThreadCommentsQuery document = `
query MoreThreadComments($id: ID!, $cursor: String!, ` + pageParameter + `) {
  node(id: $id) { ... on PullRequestReviewThread { page: comments(first: $pageSize, after: $cursor) { ...threadComments } } }
}` + threadCommentsFragment

const threadsQuery document = `
query Threads($ids: [ID!]!, ` + pageParameter + `) { nodes(ids: $ids) { ...thread } }` + threadFragment

type threadNode struct {
	ID, Path, SubjectType, DiffSide                      string
	Line, OriginalLine, StartLine, OriginalStartLine     int
	IsResolved, IsOutdated                               bool
	ViewerCanReply, ViewerCanResolve, ViewerCanUnresolve bool
	ResolvedBy                                           actorNode
	Comments                                             page[commentNode]
	Opening                                              page[struct{ DiffHunk string }]
}

func (c *Client) threads(ctx context.Context, nodes []threadNode) ([]*Thread, error) {
	var threads []*Thread
	for _, n := range nodes {
		if n.ID == "" {
			continue // null: deleted while it was being read
		}
		comments, err := n.Comments.andLater(pagesOf[commentNode](ctx, c, moreThreadCommentsQuery, n.ID))
		if err != nil {
			return nil, err
		}
		if n.SubjectType == "FILE" { // GitHub puts such a thread on line 1.
			n.Line, n.OriginalLine, n.StartLine, n.OriginalStartLine = 0, 0, 0, 0
		}
		var hunk string
		for _, first := range n.Opening.Nodes {
			hunk = first.DiffHunk
		}
		threads = append(threads, &Thread{
			StartLine: n.StartLine, OriginalStartLine: n.OriginalStartLine, OnOldSide: n.DiffSide == "LEFT", Hunk: hunk,
			Path: n.Path, Line: n.Line, OriginalLine: n.OriginalLine, IsResolved: n.IsResolved, IsOutdated: n.IsOutdated,
			ResolvedByMe: c.isMine(authored{Author: n.ResolvedBy}), CanReply: n.ViewerCanReply,
			// GitHub tells an App that it cannot change a thread's state even when it can.
			CanResolve: n.ViewerCanResolve || c.viewer.Bot, CanUnresolve: n.ViewerCanUnresolve || c.viewer.Bot,
			Comments: inPublishedOrder(c.comments(comments)), id: n.ID,
		})
	}
	return threads, nil
}

// inPublishedOrder sorts a thread's replies. A reply that waited in a draft review
// has a lower id than the replies that others published in the meantime.
func inPublishedOrder(comments []Comment) []Comment {
	if len(comments) > 0 {
		slices.SortStableFunc(comments[1:], func(a, b Comment) int { return a.CreatedAt.Compare(b.CreatedAt) })
	}
	return comments
}

// Reread captures the threads again, and maps each to its present state. A
// thread that has been deleted is left out.
func (c *Client) Reread(ctx context.Context, threads []*Thread) (map[*Thread]*Thread, error) {
	byID := make(map[string]*Thread, len(threads))
	var ids []string
	for _, t := range threads {
		if byID[t.id] == nil {
			byID[t.id], ids = t, append(ids, t.id)
		}
	}
	now := make(map[*Thread]*Thread, len(ids))
	for chunk := range slices.Chunk(ids, c.pageSize) {
		data, err := query[struct{ Nodes []threadNode }](ctx, c, threadsQuery, struct {
			IDs []string `json:"ids"`
		}{chunk})
		if err != nil {
			return nil, err
		}
		fresh, err := c.threads(ctx, data.Nodes)
		if err != nil {
			return nil, err
		}
		for _, t := range fresh {
			now[byID[t.id]] = t
		}
	}
	return now, nil
}

// ErrInDraft is the result of a reply that GitHub took but does not publish.
var ErrInDraft = errors.New("a reply joined this account's unsubmitted review, where nobody else sees it; a person submits or discards that review first")

// Reply returns the mutation that answers the thread.
func (t *Thread) Reply(body string) Mutation {
	type payload struct {
		Comment struct{ ID, URL, State string }
	}
	return newMutation("addPullRequestReviewThreadReply", `comment { id url state }`, struct {
		ThreadID string `json:"pullRequestReviewThreadId"`
		Body     string `json:"body"`
	}{t.id, body}, func(p payload) Result {
		reply := p.Comment
		if reply.State == "PENDING" {
			return Result{URL: reply.URL, Err: ErrInDraft}
		}
		return Result{URL: reply.URL, Published: reply.State == "SUBMITTED", Undo: undo("deletePullRequestReviewComment", reply.ID)}
	})
}

// A Reason says why one of Copilot's threads is resolved.
type Reason string

// Reasons lists the reasons that GitHub knows.
var Reasons = []Reason{"addressed", "invalid", "wont-fix"}

type resolveInput struct {
	ThreadID string `json:"threadId"`
	Reason   string `json:"resolutionReason,omitempty"`
}

// Resolve returns the mutation that resolves the thread. The reason may be
// empty, and is dropped on a server too old to record it.
func (t *Thread) Resolve(reason Reason) Mutation {
	const field, selection = "resolveReviewThread", `thread { isResolved }`
	plain := newMutation(field, selection, resolveInput{ThreadID: t.id}, ignorePayload)
	if reason == "" {
		return plain
	}
	enum := strings.ToUpper(strings.ReplaceAll(string(reason), "-", "_"))
	return newMutation(field, selection, resolveInput{t.id, enum}, ignorePayload).orWithout("resolutionReason", plain)
}

// Unresolve returns the mutation that reopens the thread.
func (t *Thread) Unresolve() Mutation {
	return newMutation("unresolveReviewThread", `thread { isResolved }`, resolveInput{ThreadID: t.id}, ignorePayload)
}
