package verify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/entries"
	"gh-safe/internal/github"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// ParseBatch reads the text of a batch file. Untrusted says that a model wrote the replies.
func ParseBatch(content string, untrusted bool) ([]Answer, error) {
	return entries.Format[Answer]{
		Name: "the batch",
		Hint: `an entry looks like {"thread": "HANDLE", "body": "Fixed.", "resolve": true}; ` +
			`the keys are thread, path, line, match, author, outdated, body, resolve, reason, includeResolved`,
		Set: setAnswerKey,
		Finish: func(a *Answer, source string) (problems []string) {
			a.Source = source
			if a.Selector == (target.Selector{}) {
				problems = append(problems, "it selects no thread")
			}
			if a.Body == nil && a.Then == "" {
				problems = append(problems, `it has neither "body" nor "resolve": true`)
			}
			if err := a.validate(); err != nil {
				problems = append(problems, err.Error())
			}
			if a.Body != nil {
				a.Body.Untrusted = untrusted
				if err := a.Body.Validate(); err != nil {
					problems = append(problems, err.Error())
				}
				a.Body.Name = "the body of " + source
			}
			return problems
		},
	}.Parse(content)
}

func setAnswerKey(a *Answer, key string, value json.RawMessage) (err error) {
	switch key {
	case "thread":
		a.Thread, err = entries.Text(value)
	case "path":
		a.Path, err = entries.Text(value)
	case "match":
		a.Match, err = entries.Text(value)
	case "author":
		a.Author, err = entries.Text(value)
	case "line":
		a.Line, err = entries.Line(value)
		a.WholeFile = a.Line == 0
	case "outdated":
		a.Outdated = new(bool)
		*a.Outdated, err = entries.Bool(value)
	case "includeResolved":
		a.IncludeResolved, err = entries.Bool(value)
	case "body":
		a.Body = &protocol.Body{}
		a.Body.Text, err = entries.Text(value)
	case "resolve":
		var resolve bool
		if resolve, err = entries.Bool(value); resolve {
			a.Then = Resolve
		}
	case "reason":
		if json.Unmarshal(value, &a.Reason) != nil || !slices.Contains(github.Reasons, a.Reason) {
			err = fmt.Errorf("must be one of %q", github.Reasons)
		}
	default:
		err = entries.ErrUnknownKey
	}
	return err
}

// FormatBatch returns a batch file for [AnswerResult.Left], as JSON Lines.
func FormatBatch(answers []Answer) string {
	var file strings.Builder
	for _, a := range answers {
		entry := struct {
			Thread          string        `json:"thread"`
			Body            string        `json:"body,omitempty"`
			Resolve         bool          `json:"resolve,omitempty"`
			Reason          github.Reason `json:"reason,omitempty"`
			IncludeResolved bool          `json:"includeResolved,omitempty"`
		}{Thread: a.Thread, Resolve: a.Then == Resolve, Reason: a.Reason, IncludeResolved: a.IncludeResolved}
		if a.Body != nil {
			entry.Body = a.Body.Text
		}
		_ = json.NewEncoder(&file).Encode(entry) // Plain values always encode.
	}
	return file.String()
}
