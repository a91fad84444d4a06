package request

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
)

// maxValues bounds the memory and the time that one request can take.
const maxValues = 1_000_000

var (
	errNotJSON       = errors.New("the body is not JSON")
	errTooManyValues = fmt.Errorf("the request holds more than %d values; send it in parts", maxValues)
)

// A value is a piece of JSON or of a GraphQL argument. Unlike a map, it keeps
// every member of a repeated name, because a server may go by any of them.
type value struct {
	text    string   // of a string, number, boolean or enum; empty for null
	members []member // of an object or a list
}

// A member of a list has no name.
type member struct {
	name string
	value
}

// get returns the last member of that name, which is the one that GitHub uses.
func (v value) get(name string) (found value, count int) {
	for _, m := range v.members {
		if m.name == name {
			found, count = m.value, count+1
		}
	}
	return found, count
}

func (v value) field(name string) string {
	found, _ := v.get(name)
	return found.text
}

// leaves yields each text in v with the name of the nearest member that holds it.
// It leaves out the members that skip names, and all below them.
func (v value) leaves(skip func(name string) bool) iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) { v.walk("", skip, yield) }
}

func (v value) walk(name string, skip func(string) bool, yield func(name, text string) bool) bool {
	if v.text != "" {
		return yield(name, v.text)
	}
	for _, m := range v.members {
		inner := m.name
		if inner == "" {
			inner = name
		} else if skip != nil && skip(inner) {
			continue
		}
		if !m.walk(inner, skip, yield) {
			return false
		}
	}
	return true
}

// addContent notes the texts and the files in v.
func (w *Write) addContent(v value, skip func(name string) bool) {
	for name, text := range v.leaves(skip) {
		if name == "content" || name == "contents" {
			if file, err := base64.StdEncoding.DecodeString(text); err == nil {
				w.Files = append(w.Files, file)
			}
		}
		w.Texts = append(w.Texts, text)
	}
}

func parseJSON(data []byte) (value, error) {
	// This also limits the depth of nesting.
	if !json.Valid(data) {
		return value{}, errNotJSON
	}
	p := jsonParser{tokens: json.NewDecoder(bytes.NewReader(data))}
	p.tokens.UseNumber()
	return p.parse()
}

type jsonParser struct {
	tokens *json.Decoder
	count  int
}

func (p *jsonParser) parse() (v value, err error) {
	if p.count++; p.count > maxValues {
		return value{}, errTooManyValues
	}
	token, err := p.tokens.Token()
	if err != nil || token == nil {
		return value{}, err
	}
	if text, ok := token.(string); ok {
		return value{text: text}, nil
	}
	opening, nests := token.(json.Delim)
	if !nests {
		return value{text: fmt.Sprint(token)}, nil
	}
	for p.tokens.More() {
		var m member
		if opening == '{' {
			name, err := p.parse()
			if err != nil {
				return value{}, err
			}
			m.name = name.text
		}
		if m.value, err = p.parse(); err != nil {
			return value{}, err
		}
		v.members = append(v.members, m)
	}
	_, err = p.tokens.Token()
	return v, err
}
