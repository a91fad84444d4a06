// Package batch reads a file of answers: a JSON array, or JSON Lines.
//
// Nothing in the file is guessed at or passed over. A key that is unknown,
// repeated or empty is a problem, and all problems are listed at once.
package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
	"gh-safe/verify"
)

// The limits on a file. 500 replies of GitHub's largest size fit in MaxSize.
const (
	MaxSize    = 64 << 20
	MaxEntries = 5000
)

const keys = "thread, path, line, match, author, outdated, body, resolve, reason, includeResolved"

// Parse reads the text of a batch file.
func Parse(content string) ([]verify.Answer, error) {
	p := parser{content: content, line: 1}
	if strings.HasPrefix(strings.TrimSpace(content), "[") {
		p.array()
	} else {
		p.lines()
	}
	switch {
	case p.entries > MaxEntries:
		return nil, exit.Failed.Errorf("the batch has more than %d entries", MaxEntries).Hint("split the file")
	case len(p.problems) > 0:
		return nil, exit.Failed.Errorf("the batch has %s, so none of it was sent", text.Count(len(p.problems), "problem")).
			List(p.problems...).
			Hint(`an entry looks like {"thread": "HANDLE", "body": "Fixed.", "resolve": true}; the keys are %s`, keys)
	case len(p.answers) == 0:
		return nil, exit.Failed.Errorf("the batch is empty").Hint("see `gh safe batch --help` for the format")
	}
	return p.answers, nil
}

type parser struct {
	content  string
	answers  []verify.Answer
	problems []string
	entries  int

	offset, line int // how far lines have been counted
}

// lineAt takes offsets that only grow, so the file is counted through once.
func (p *parser) lineAt(offset int) int {
	offset = min(max(offset, p.offset), len(p.content))
	p.line += strings.Count(p.content[p.offset:offset], "\n")
	p.offset = offset
	return p.line
}

// badJSON notes the error that a decoder met in the value that follows start.
func (p *parser) badJSON(start int, err error) {
	// A decoder's own offsets leave out what it has read as tokens.
	rest := strings.TrimLeft(p.content[start:], " \t\n,")
	start = len(p.content) - len(rest)
	var value json.RawMessage
	if syntax, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(strings.NewReader(rest)).Decode(&value)); ok {
		start += int(syntax.Offset) - 1
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends too soon")
	}
	p.problems = append(p.problems, fmt.Sprintf("line %d: bad JSON: %v", p.lineAt(start), err))
}

func (p *parser) array() {
	decoder := json.NewDecoder(strings.NewReader(p.content))
	_, err := decoder.Token()
	for err == nil && decoder.More() && p.entries <= MaxEntries {
		err = p.entry(decoder, 0)
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if end := int(decoder.InputOffset()); err != nil {
		p.badJSON(end, err)
	} else if strings.TrimSpace(p.content[end:]) != "" {
		p.badJSON(end, errors.New("there is more after the array"))
	}
}

// lines also takes objects that span lines, as jq prints them.
func (p *parser) lines() {
	for start := 0; p.entries <= MaxEntries; {
		decoder := json.NewDecoder(strings.NewReader(p.content[start:]))
		err := p.entry(decoder, start)
		if errors.Is(err, io.EOF) {
			return
		}
		if err == nil {
			start += int(decoder.InputOffset())
			continue
		}
		p.entries++
		p.badJSON(start, err)
		next := strings.Index(p.content[p.offset:], "\n{")
		if next < 0 {
			return
		}
		start = p.offset + next + 1
	}
}

// entry reads one value. It returns only errors that leave the decoder stuck.
func (p *parser) entry(decoder *json.Decoder, base int) error {
	var raw json.RawMessage
	if err := decoder.Decode(&raw); err != nil {
		return err
	}
	p.entries++
	answer, problems := readEntry(raw)
	answer.Source = fmt.Sprintf("entry %d (line %d)", p.entries, p.lineAt(base+int(decoder.InputOffset())-len(raw)))
	for _, problem := range problems {
		p.problems = append(p.problems, answer.Source+": "+problem)
	}
	p.answers = append(p.answers, answer)
	return nil
}

// readEntry walks the keys itself: Unmarshal would take "Body" for "body", and
// keep only the last of two.
func readEntry(raw json.RawMessage) (a verify.Answer, problems []string) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return a, []string{"it is not an object"}
	}
	seen := map[string]bool{}
	for decoder.More() {
		var value json.RawMessage
		token, _ := decoder.Token() // raw is known to be well formed
		_ = decoder.Decode(&value)
		key := fmt.Sprint(token)
		if seen[key] {
			problems = append(problems, fmt.Sprintf("%q is given twice", key))
		} else if err := set(&a, key, value); err != nil {
			problems = append(problems, fmt.Sprintf("%q %v", text.Excerpt(key, 40), err))
		}
		seen[key] = true
	}
	if len(problems) > 0 {
		return a, problems
	}
	if a.Selector == (verify.Selector{}) {
		problems = append(problems, "it selects no thread")
	}
	if a.Body == nil && a.Then == "" {
		problems = append(problems, `it has neither "body" nor "resolve": true`)
	}
	if err := a.Check(); err != nil {
		problems = append(problems, err.Error())
	}
	return a, problems
}

func set(a *verify.Answer, key string, value json.RawMessage) (err error) {
	switch key {
	case "thread":
		a.Thread, err = asText(value)
	case "path":
		a.Path, err = asText(value)
	case "match":
		a.Match, err = asText(value)
	case "author":
		a.Author, err = asText(value)
	case "line":
		// null is what `threads --json` gives for a thread on a whole file.
		if string(value) != "null" && (json.Unmarshal(value, &a.Line) != nil || a.Line < 1) {
			err = errors.New("must be a whole number from 1, without quotes")
		}
	case "outdated":
		a.Outdated = new(bool)
		*a.Outdated, err = asBool(value)
	case "includeResolved":
		a.IncludeResolved, err = asBool(value)
	case "body":
		a.Body = &verify.Body{}
		a.Body.Text, err = asText(value)
	case "resolve":
		var resolve bool
		if resolve, err = asBool(value); resolve {
			a.Then = verify.Resolve
		}
	case "reason":
		if json.Unmarshal(value, &a.Reason) != nil || !slices.Contains(github.Reasons, a.Reason) {
			err = fmt.Errorf("must be one of %q", github.Reasons)
		}
	default:
		err = errors.New("is an unknown key")
	}
	return err
}

func asText(value json.RawMessage) (s string, err error) {
	if json.Unmarshal(value, &s) != nil || strings.TrimSpace(s) == "" {
		return "", errors.New("must be text that is not blank")
	}
	return s, nil
}

func asBool(value json.RawMessage) (bool, error) {
	if s := string(value); s != "true" && s != "false" {
		return false, errors.New("must be true or false, without quotes")
	}
	return string(value) == "true", nil
}
