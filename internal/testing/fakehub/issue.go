package fakehub

import (
	"fmt"
	"time"
)

// A Post is what issues, comments and reviews have in common.
type Post struct {
	ID      string
	Author  string
	Body    string
	Created time.Time
	Edited  time.Time // zero if it was never edited

	Minimized bool

	databaseID int64
	shown      time.Time // until then, lagging queries miss it
	commit     string
	review     *Review
	reactions  []reaction

	oldBody     string    // what lagging queries see of an edited or deleted post,
	changeShown time.Time // until then
}

// An Option says more about a new issue, comment, thread or review.
type Option func(*Post)

// By names the author.
func By(login string) Option { return func(p *Post) { p.Author = login } }

// Ago back-dates a post.
func Ago(d time.Duration) Option { return func(p *Post) { p.Created = p.Created.Add(-d) } }

// On names the commit that a review covers, in place of the head.
func On(oid string) Option { return func(p *Post) { p.commit = oid } }

// In makes a thread's comment part of a review, and its author's.
func In(review *Review) Option {
	return func(p *Post) { p.review, p.Author = review, review.Author }
}

func (h *Hub) newPost(prefix, author, body string, options []Option) Post {
	post := Post{Author: author, Body: body, Created: time.Now()}
	post.ID, post.databaseID = h.newID(prefix)
	for _, option := range options {
		option(&post)
	}
	return post
}

// An Issue is an issue, or that part of a pull request.
type Issue struct {
	Post
	Number   int
	Title    string
	State    string // OPEN, CLOSED or MERGED
	Locked   bool
	Comments []*Comment

	repo    *Repo
	pull    *Pull
	deleted []*Comment // from the conversation and from threads
}

// A Comment is on an issue, on a pull request or in a thread.
type Comment struct {
	Post

	issue   *Issue
	thread  *Thread
	deleted bool
}

// AddIssue adds an open issue.
func (r *Repo) AddIssue(number int, title string, options ...Option) *Issue {
	defer r.hub.lock()()
	issue := &Issue{Post: r.hub.newPost("I", Reviewer, "", options), Number: number, Title: title, State: "OPEN", repo: r}
	r.issues[number], r.hub.nodes[issue.ID] = issue, issue
	return issue
}

// AddComment adds a comment to the conversation.
func (i *Issue) AddComment(body string, options ...Option) *Comment {
	defer i.repo.hub.lock()()
	return i.addComment(body, options...)
}

func (i *Issue) addComment(body string, options ...Option) *Comment {
	c := &Comment{Post: i.repo.hub.newPost("IC", Reviewer, body, options), issue: i}
	i.Comments, i.repo.hub.nodes[c.ID] = append(i.Comments, c), c
	return c
}

// URL returns the address of the issue or pull request.
func (i *Issue) URL() string {
	defer i.repo.hub.lock()()
	return i.url()
}

func (i *Issue) url() string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", i.repo.url(), i.Number)
	}
	return fmt.Sprintf("%s/issues/%d", i.repo.url(), i.Number)
}

// URL returns the comment's address.
func (c *Comment) URL() string {
	defer c.issue.repo.hub.lock()()
	return c.url()
}

func (c *Comment) url() string {
	if c.thread != nil {
		return fmt.Sprintf("%s#discussion_r%d", c.issue.url(), c.databaseID)
	}
	return fmt.Sprintf("%s#issuecomment-%d", c.issue.url(), c.databaseID)
}

func (c *Comment) pending() bool { return c.review != nil && c.review.State == Pending }
