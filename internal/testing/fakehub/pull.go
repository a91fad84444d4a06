package fakehub

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// The states of a review.
const (
	Pending          = "PENDING"
	Commented        = "COMMENTED"
	Approved         = "APPROVED"
	ChangesRequested = "CHANGES_REQUESTED"
	Dismissed        = "DISMISSED"
)

// A Pull is a pull request.
type Pull struct {
	Issue
	Draft        bool
	Base         string
	Branch       string
	HeadRepo     *Repo // nil for a deleted fork
	ChangedFiles int
	Files        []File // the diff; nil leaves it to git
	Threads      []*Thread
	Reviews      []*Review

	// MergeState is the mergeStateStatus, such as BLOCKED, BEHIND or DIRTY.
	// Left empty, it follows from the checks and from Draft.
	MergeState string

	HasQueue, Queued bool    // the base has a merge queue; the pull request is in it
	Stack            []*Pull // the stack that it is in, bottom first
	BaseMoves        int     // how many merges fail because the base has just moved
	MergeFailure     string  // why an asynchronous merge fails after GitHub has accepted it

	mergeShown time.Time // until then, lagging queries miss the merge or the queue
	head       commit    // as last seen, which outlives the branch
	staleUntil time.Time
	stale      commit
	requests   []*reviewRequest
}

// A Thread is a review thread.
type Thread struct {
	ID       string
	Path     string
	Line     int    // 0 for a whole file
	Start    int    // the first line of a range that ends at Line, or 0
	Hunk     string // the diff down to Line
	Moved    int    // how many lines down pushes have moved it
	OnLeft   bool   // the lines are those of the base
	Outdated bool
	Resolved bool
	Resolver string // who last resolved it
	Comments []*Comment

	pull        *Pull
	wasResolved bool      // what lagging queries see,
	shown       time.Time // until then
}

// A Review is a review, submitted or pending.
type Review struct {
	Post
	State string

	pull      *Pull
	comments  []*Comment
	submitted time.Time // if it was a draft at first
}

// Submit publishes a pending review. Its comments keep their ids and dates.
func (r *Review) Submit(state string) {
	defer r.pull.repo.hub.lock()()
	r.State, r.submitted = state, time.Now()
}

type reviewRequest struct {
	Post    // Author is who was asked
	settled bool
}

// AddPull adds the viewer's open pull request from a branch of r into its
// default branch.
func (r *Repo) AddPull(number int, branch string, options ...Option) *Pull {
	return r.AddPullFrom(number, r, branch, options...)
}

// AddPullFrom is like AddPull for a branch of a fork.
func (r *Repo) AddPullFrom(number int, fork *Repo, branch string, options ...Option) *Pull {
	defer r.hub.lock()()
	return r.addPull(number, fork, branch, options...)
}

func (r *Repo) addPull(number int, from *Repo, branch string, options ...Option) *Pull {
	p := &Pull{Base: r.DefaultBranch, Branch: branch, HeadRepo: from, ChangedFiles: 1}
	p.Issue = Issue{
		Post:   r.hub.newPost("PR", r.hub.Viewer, "", options),
		Number: number, Title: "Merge " + branch, State: "OPEN", repo: r, pull: p,
	}
	if _, ok := from.branches[branch]; !ok {
		from.push(branch)
	}
	p.head = from.branches[branch]
	p.follow((*Repo).tips)
	r.pulls, r.issues[number], r.hub.nodes[p.ID] = append(r.pulls, p), &p.Issue, p
	return p
}

// follow moves an open pull request's head to the tip of its branch.
func (p *Pull) follow(tips func(*Repo) map[string]commit) commit {
	if p.State == "OPEN" && p.HeadRepo != nil {
		p.head = cmp.Or(tips(p.HeadRepo)[p.Branch], p.head)
	}
	return p.head
}

// Head returns the commit that is really under review.
func (p *Pull) Head() (oid string) {
	defer p.repo.hub.lock()()
	return p.follow((*Repo).tips).oid
}

// HoldHead keeps headRefOid at the present head for d, whatever is pushed.
// The branch's own ref moves on.
func (p *Pull) HoldHead(d time.Duration) {
	defer p.repo.hub.lock()()
	p.stale, p.staleUntil = p.follow((*Repo).tips), time.Now().Add(d)
}

// AddThread starts a thread. It belongs to no review unless [In] names one.
func (p *Pull) AddThread(path string, line int, body string, options ...Option) *Thread {
	defer p.repo.hub.lock()()
	t := &Thread{Path: path, Line: line, pull: p}
	t.ID, _ = p.repo.hub.newID("PRRT")
	t.addReply(body, options...)
	p.Threads, p.repo.hub.nodes[t.ID] = append(p.Threads, t), t
	return t
}

// AddReply adds a comment to the thread.
func (t *Thread) AddReply(body string, options ...Option) *Comment {
	defer t.pull.repo.hub.lock()()
	return t.addReply(body, options...)
}

func (t *Thread) addReply(body string, options ...Option) *Comment {
	hub := t.pull.repo.hub
	c := &Comment{Post: hub.newPost("PRRC", Reviewer, body, options), issue: &t.pull.Issue, thread: t}
	t.Comments, hub.nodes[c.ID] = append(t.Comments, c), c
	if c.review != nil {
		c.review.comments = append(c.review.comments, c)
	}
	return c
}

// Place returns PATH:LINE.
func (t *Thread) Place() string { return fmt.Sprintf("%s:%d", t.Path, t.Line) }

// AddReview adds a review of the head. Unless it is pending, it settles the
// request for its author's review.
func (p *Pull) AddReview(state, body string, options ...Option) *Review {
	defer p.repo.hub.lock()()
	review := p.addReview(state, body, p.follow((*Repo).tips), options...)
	if request := p.request(review.Author); request != nil && state != Pending {
		request.settled = true
	}
	return review
}

func (p *Pull) addReview(state, body string, head commit, options ...Option) *Review {
	review := &Review{Post: p.repo.hub.newPost("PRR", Reviewer, body, options), State: state, pull: p}
	review.commit = cmp.Or(review.commit, head.oid)
	p.Reviews, p.repo.hub.nodes[review.ID] = append(p.Reviews, review), review
	return review
}

// AddRequest asks login for a review, unless that request is pending.
func (p *Pull) AddRequest(login string, options ...Option) {
	defer p.repo.hub.lock()()
	if p.request(login) == nil {
		p.addRequest(login, options...)
	}
}

func (p *Pull) addRequest(login string, options ...Option) *reviewRequest {
	request := &reviewRequest{Post: p.repo.hub.newPost("RRE", login, "", options)}
	p.requests = append(p.requests, request)
	return request
}

// RemoveRequest takes back the request for login's review. Its event stays.
func (p *Pull) RemoveRequest(login string) {
	defer p.repo.hub.lock()()
	if request := p.request(login); request != nil {
		request.settled = true
	}
}

// Requested returns the logins whose review is awaited.
func (p *Pull) Requested() []string {
	defer p.repo.hub.lock()()
	var logins []string
	for _, request := range p.requests {
		if !request.settled {
			logins = append(logins, request.Author)
		}
	}
	return logins
}

func (p *Pull) request(login string) *reviewRequest {
	for _, request := range p.requests {
		if !request.settled && strings.EqualFold(request.Author, login) {
			return request
		}
	}
	return nil
}
