package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"gh-safe/internal/exit"
)

// MaxEvent is the most bytes in an event file. GitHub sends no more than 25 MB.
const MaxEvent = 32 << 20

// An Event is what the lanes read of an issue_comment or a
// pull_request_review_comment event.
type Event struct {
	Action     string
	Repository struct {
		FullName string `json:"full_name"`
	}
	Issue struct {
		Number             int32
		Title, Body, State string
		PullRequest        *struct{} `json:"pull_request"`
	}
	PullRequest struct{ Number int32 } `json:"pull_request"` // only for a comment in a review thread
	Comment     *struct {
		Body string
		URL  string `json:"html_url"`
		User struct{ Login string }
	}
}

// IsCommentEvent reports whether Actions' name for an event is that of a comment.
func IsCommentEvent(name string) bool {
	return name == "issue_comment" || name == "pull_request_review_comment"
}

// InThread reports whether the event is a comment in a review thread.
func (e Event) InThread() bool { return e.Comment != nil && e.PullRequest.Number > 0 }

// OnIssue reports whether the event is a comment on an issue that is no pull request.
func (e Event) OnIssue() bool {
	return e.Comment != nil && !e.InThread() && e.Issue.PullRequest == nil
}

// Number returns the number of the pull request or the issue.
func (e Event) Number() int { return int(cmp.Or(e.PullRequest.Number, e.Issue.Number)) }

// ParseEvent reads an event's JSON.
func ParseEvent(content string) (Event, error) {
	var event Event
	err := json.Unmarshal([]byte(content), &event)
	if err == nil {
		return event, nil
	}
	line := func(offset int64) int { return 1 + strings.Count(content[:min(int(offset), len(content))], "\n") }
	failure := exit.Failed.Errorf("the event is not JSON: %w", err)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		failure = exit.Failed.Errorf("the event is not JSON: line %d: %w", line(e.Offset), err)
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		failure = exit.Failed.Errorf("the event has an unexpected %s on line %d", e.Value, line(e.Offset))
	}
	return Event{}, failure.Hint("for an example, see: gh safe gate --help")
}
