package gate

import (
	"encoding/json"
	"errors"
	"strings"

	"gh-safe/internal/exit"
)

// MaxEvent is the most bytes in an event file. GitHub sends no more than 25 MB.
const MaxEvent = 32 << 20

// An Event is what the gate reads of an issue_comment event.
type Event struct {
	Action     string
	Repository struct {
		FullName string `json:"full_name"`
	}
	Issue struct {
		Number      int32
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment *struct {
		Body string
		User struct{ Login string }
	}
}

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
