package finding

import (
	"encoding/json"
	"errors"
	"strings"

	"gh-safe/internal/entries"
	"gh-safe/internal/text"
)

// Parse reads the text of a findings file. A file with no findings is no error.
func Parse(content string) ([]Finding, error) {
	return entries.Format[Finding]{
		Name: "the findings file",
		Hint: `a finding looks like {"path": "a.go", "line": 12, "body": "This can be nil."}; the keys are path, line, startLine, side, body, suggestion`,
		Set:  set,
		Finish: func(f *Finding, source string) []string {
			f.Source = source
			if err := f.Check(); err != nil {
				return []string{err.Error()}
			}
			return nil
		},
	}.Parse(content)
}

// set takes null for a key that is left out, because a model that fills in a
// schema gives every key.
func set(f *Finding, key string, value json.RawMessage) (err error) {
	switch key {
	case "path":
		f.Path, err = entries.Text(value)
		f.Path = strings.TrimPrefix(f.Path, "./")
	case "line":
		f.Line, err = entries.Line(value)
	case "startLine":
		f.StartLine, err = entries.Line(value)
	case "side":
		side, _ := entries.Text(value)
		if f.Side = Side(strings.ToUpper(side)); f.Side != Left && f.Side != Right {
			err = errors.New(`must be "LEFT" or "RIGHT"`)
		}
	case "body":
		f.Body, err = entries.Text(value)
		f.Body = text.UnixLines(f.Body)
	case "suggestion":
		if json.Unmarshal(value, &f.Suggestion) != nil {
			err = errors.New("must be the text that replaces the lines")
		} else if f.Suggestion != nil {
			*f.Suggestion = text.UnixLines(*f.Suggestion)
		}
	default:
		return entries.ErrUnknownKey
	}
	if string(value) == "null" {
		return nil
	}
	return err
}
