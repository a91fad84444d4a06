// Package entries reads a file of entries: a JSON array of objects, or JSON Lines.
//
// Nothing in the file is guessed at or passed over. A key that is unknown,
// repeated or empty is a problem, and the problems are listed together.
package entries

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
)

// The limits on a file. 500 texts of GitHub's largest size fit in MaxSize.
const (
	MaxSize    = 64 << 20
	MaxEntries = 5000
)

const maxProblemsListed = 50

// ErrUnknownKey is what [Format.Set] returns for a key that it does not take.
var ErrUnknownKey = errors.New("is an unknown key")

// A Format describes a file whose entries become values of type T.
type Format[T any] struct {
	Name string // of the file in messages, such as "the batch"
	Hint string // shows an entry, and lists the keys

	// Set stores one key's value. Its error follows the key's name in a message.
	Set func(entry *T, key string, value json.RawMessage) error

	// Finish is called for an entry whose keys are all good, and returns the
	// problems that it has as a whole. Source says where it stands in the file.
	Finish func(entry *T, source string) (problems []string)
}

// Parse reads the text of a file. A file with no entries is no error.
func (f Format[T]) Parse(content string) ([]T, error) {
	p := parser[T]{Format: f, content: content, line: 1}
	if strings.HasPrefix(strings.TrimSpace(content), "[") {
		p.array()
	} else {
		p.lines()
	}
	switch {
	case p.entries > MaxEntries:
		return nil, exit.Failed.Errorf("%s has more than %d entries", f.Name, MaxEntries).Hint("split the file")
	case len(p.problems) > 0:
		return nil, exit.Failed.Errorf("%s has %s, so none of it was sent", f.Name, text.Count(len(p.problems), "problem")).
			List(text.List(p.problems, maxProblemsListed, strings.Clone)...).Hint("%s", f.Hint)
	}
	return p.values, nil
}

type parser[T any] struct {
	Format[T]
	content  string
	values   []T
	problems []string
	entries  int

	offset, line int // how far lines have been counted
}

// lineAt returns the number of the line at an offset. The offsets must not decrease from
// call to call, so that the file is scanned only once.
func (p *parser[T]) lineAt(offset int) int {
	offset = min(max(offset, p.offset), len(p.content))
	p.line += strings.Count(p.content[p.offset:offset], "\n")
	p.offset = offset
	return p.line
}

// badJSON notes the error that a decoder met in the value that follows start.
func (p *parser[T]) badJSON(start int, err error) {
	// The offset in a decoder's error does not count what the decoder has read as tokens.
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

func (p *parser[T]) array() {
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

// lines reads JSON Lines. An object may span several lines, as jq prints it.
func (p *parser[T]) lines() {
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

// entry reads one entry and notes its problems. It returns an error only if the decoder
// cannot go on.
func (p *parser[T]) entry(decoder *json.Decoder, base int) error {
	var raw json.RawMessage
	if err := decoder.Decode(&raw); err != nil {
		return err
	}
	p.entries++
	source := fmt.Sprintf("entry %d (line %d)", p.entries, p.lineAt(base+int(decoder.InputOffset())-len(raw)))
	var value T
	problems := p.readKeys(&value, raw)
	if len(problems) == 0 {
		problems = p.Finish(&value, source)
	}
	for _, problem := range problems {
		p.problems = append(p.problems, source+": "+problem)
	}
	p.values = append(p.values, value)
	return nil
}

// readKeys walks the keys itself: Unmarshal would take "Body" for "body", and
// keep only the last of two.
func (p *parser[T]) readKeys(entry *T, raw json.RawMessage) (problems []string) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return []string{"it is not an object"}
	}
	seen := map[string]bool{}
	for decoder.More() {
		var value json.RawMessage
		token, _ := decoder.Token() // Raw is known to be well formed.
		_ = decoder.Decode(&value)
		key := fmt.Sprint(token)
		if seen[key] {
			problems = append(problems, fmt.Sprintf("%q is given twice", text.Excerpt(key, 40)))
		} else if err := p.Set(entry, key, value); err != nil {
			problems = append(problems, fmt.Sprintf("%q %v", text.Excerpt(key, 40), err))
		}
		seen[key] = true
	}
	return problems
}

// Text reads a string that is not blank.
func Text(value json.RawMessage) (s string, err error) {
	if json.Unmarshal(value, &s) != nil || strings.TrimSpace(s) == "" {
		return "", errors.New("must be text that is not blank")
	}
	return s, nil
}

// Bool reads true or false.
func Bool(value json.RawMessage) (bool, error) {
	if s := string(value); s != "true" && s != "false" {
		return false, errors.New("must be true or false, without quotes")
	}
	return string(value) == "true", nil
}

// Line reads a line's number. It returns 0 for null, which stands for no line.
func Line(value json.RawMessage) (line int, err error) {
	if string(value) != "null" && (json.Unmarshal(value, &line) != nil || line < 1) {
		return 0, errors.New("must be a whole number from 1, without quotes")
	}
	return line, nil
}
