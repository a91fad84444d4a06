package judge

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"gh-safe/internal/proxy/request"
	"gh-safe/internal/writelog"
)

// outcomeOf tells from GitHub's answer what became of a write. Body is the start
// of the answer, and cut is the error that ended it early, if any.
func outcomeOf(protocol request.Protocol, resp *http.Response, body []byte, cut error) Event {
	body, whole := unpacked(resp.Header.Get("Content-Encoding"), body)
	var answer struct {
		Message string
		URL     string `json:"html_url"`
	}
	_ = json.Unmarshal(body, &answer) // many answers are not JSON
	said := fmt.Sprintf("GitHub answered %d %s", resp.StatusCode, cmp.Or(answer.Message, http.StatusText(resp.StatusCode)))

	switch {
	case resp.StatusCode >= http.StatusInternalServerError:
		return Event{Outcome: writelog.Unconfirmed, Reason: said}
	case resp.StatusCode >= http.StatusMultipleChoices:
		return Event{Outcome: writelog.Failed, Reason: said}
	case protocol == request.REST: // the status says it all
		return Event{Outcome: writelog.Sent, URL: answer.URL}
	case cut != nil:
		return Event{Outcome: writelog.Unconfirmed, Reason: "the answer was cut short: " + cut.Error()}
	case !whole:
		return Event{Outcome: writelog.Sent}
	case protocol == request.Git:
		return pushOutcome(body)
	default:
		return mutationOutcome(body)
	}
}

// unpacked returns a body without its compression, and whether that is all of it.
func unpacked(encoding string, body []byte) (plain []byte, whole bool) {
	if encoding == "" {
		return body, len(body) < maxWatched
	}
	r, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, false
	}
	plain, err = io.ReadAll(io.LimitReader(r, maxWatched))
	return plain, err == nil && len(plain) < maxWatched
}

// pushOutcome reads git's report, which has "ok" or "ng" before each ref.
func pushOutcome(report []byte) Event {
	_, rejected, found := bytes.Cut(report, []byte("ng refs/"))
	if found && !bytes.Contains(report, []byte("ok refs/")) {
		line, _, _ := bytes.Cut(rejected, []byte("\n"))
		return Event{Outcome: writelog.Failed, Reason: "GitHub rejected refs/" + string(line)}
	}
	return Event{Outcome: writelog.Sent}
}

type mutationError struct {
	Type, Message string
	Path          []json.RawMessage
}

// mutationOutcome reads a GraphQL answer, whose status is 200 also for an error.
func mutationOutcome(body []byte) Event {
	var answer struct {
		Data   json.RawMessage
		Errors []mutationError
	}
	var payloads map[string]*json.RawMessage
	if json.Unmarshal(body, &answer) != nil {
		return Event{Outcome: writelog.Unconfirmed, Reason: "the answer is not JSON"}
	}
	_ = json.Unmarshal(answer.Data, &payloads) // there are none if the request did not run

	event := Event{Outcome: writelog.Failed}
	if len(answer.Errors) > 0 {
		event.Reason = "GitHub answered: " + answer.Errors[0].Message
	}
	for _, payload := range payloads {
		if payload != nil {
			event.Outcome, event.URL = writelog.Sent, firstURL(answer.Data)
		}
	}
	isUnclear := func(e mutationError) bool { return !e.meansNotDone(answer.Data != nil) }
	if slices.ContainsFunc(answer.Errors, isUnclear) || event.Outcome == writelog.Failed && len(answer.Errors) == 0 {
		event.Outcome, event.Reason = writelog.Unconfirmed, cmp.Or(event.Reason, "the answer is empty")
	}
	return event
}

// meansNotDone reports whether an error shows that its mutation changed nothing.
// An error inside a payload, or a timeout, can come after the change.
func (e mutationError) meansNotDone(ran bool) bool {
	switch e.Type {
	case "":
		return !ran && !strings.Contains(e.Message, "Something went wrong")
	case "INTERNAL", "SERVICE_UNAVAILABLE", "RESOURCE_LIMITS_EXCEEDED":
		return false
	}
	return len(e.Path) <= 1
}

func firstURL(data []byte) string {
	_, rest, _ := bytes.Cut(data, []byte(`"url":`))
	var url string
	_ = json.NewDecoder(bytes.NewReader(rest)).Decode(&url) // the client may not have asked for one
	return url
}
