package review

import (
	"time"

	"gh-safe/internal/github"
)

// Everything is what a [Digest] is made from.
var Everything = github.Parts{Threads: true, Comments: true, Reviews: true, Checks: true}

// A Digest is all that reviewers have said about the head, and what is still
// open. Its JSON names are a promise to scripts.
type Digest struct {
	Repository string           `json:"repository"`
	Number     int              `json:"number"`
	Title      string           `json:"title"`
	URL        string           `json:"url"`
	State      github.PullState `json:"state"`
	IsDraft    bool             `json:"isDraft"`
	Head       string           `json:"head"`
	Reviews    []Summary        `json:"reviews"`
	Earlier    []Summary        `json:"earlierReviews"` // of older commits, with something that may still hold
	Requested  []string         `json:"requested"`
	Checks     []Check          `json:"checks"`
	Threads    []Thread         `json:"threads"`  // unresolved, or spoken in since they were resolved
	Comments   []Comment        `json:"comments"` // reviewers' words in the conversation
}

// Declined is the state of a review that says it could not review.
const Declined github.ReviewState = "DECLINED"

// A Summary is one review.
type Summary struct {
	Author        string             `json:"author"`
	State         github.ReviewState `json:"state"` // GitHub's, or [Declined]
	Commit        string             `json:"commit"`
	URL           string             `json:"url"`
	Body          string             `json:"body"`
	Text          string             `json:"-"`             // the body, less a bot's layout
	Notes         string             `json:"notes"`         // the body, less what is known to hold no finding
	FilesReviewed int                `json:"filesReviewed"` // 0 of 0 if the review does not say
	FilesChanged  int                `json:"filesChanged"`
}

// A Check is a check on the head.
type Check struct {
	Name  string     `json:"name"`
	State CheckState `json:"state"`
	URL   string     `json:"url"`
}

// A CheckState sums up GitHub's many words for how a check stands.
type CheckState string

// The states of a check.
const (
	Passed  CheckState = "passed"
	Pending CheckState = "pending"
	Failed  CheckState = "failed"
	Hidden  CheckState = "hidden" // from this token
)

// A Thread is a review thread as it is shown. It has no id.
type Thread struct {
	Handle     string    `json:"handle"`
	Path       string    `json:"path"`
	Line       *int      `json:"line"`
	IsResolved bool      `json:"isResolved"`
	IsOutdated bool      `json:"isOutdated"`
	Author     string    `json:"author"`
	Body       string    `json:"body"`
	URL        string    `json:"url"`
	Comments   []Comment `json:"comments"` // the first one too

	Location string `json:"-"`
}

// A Comment is a comment as it is shown.
type Comment struct {
	Author    string    `json:"author"`
	Body      string    `json:"body"`
	URL       string    `json:"url"`
	CreatedAt time.Time `json:"createdAt"`
	IsMine    bool      `json:"isMine"`
}

func showComment(c github.Comment) Comment {
	return Comment{loginOf(c.Author), c.Body, c.URL, c.CreatedAt, c.Mine}
}

func loginOf(a github.Actor) string {
	if a.Login == "" {
		return a.String()
	}
	return a.Login
}

// ShowThread returns t as it is shown.
func ShowThread(t *github.Thread) Thread {
	shown := Thread{
		Handle: t.Handle(), Path: t.Path, IsResolved: t.IsResolved, IsOutdated: t.IsOutdated, Location: t.Location(),
		Author: loginOf(t.First().Author), Body: t.First().Body, URL: t.First().URL, Comments: []Comment{},
	}
	if line := t.ShownLine(); line != 0 {
		shown.Line = &line
	}
	for _, c := range t.Comments {
		shown.Comments = append(shown.Comments, showComment(c))
	}
	return shown
}
