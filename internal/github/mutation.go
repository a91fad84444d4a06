package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
)

// A Mutation is one change to a captured target.
type Mutation struct {
	field     string
	selection string
	restPath  string // instead of a field: where to POST the input
	input     any
	decode    func(payload json.RawMessage) Result

	recent string    // a name in this mutation that older servers lack
	older  *Mutation // what to send to them
}

// newMutation returns the mutation of that name. Decode says what the selected
// payload means. It is called only if GitHub returned one, and it may be given
// an incomplete one. A field named id in the payload is never printed.
func newMutation[Input, Payload any](field, selection string, input Input, decode func(Payload) Result) Mutation {
	return Mutation{field: field, selection: selection, input: input, decode: func(raw json.RawMessage) Result {
		var payload Payload
		_ = json.Unmarshal(raw, &payload) // What cannot be read is left to the read-back.
		return decode(payload)
	}}
}

// ignorePayload decodes a payload that says nothing of use.
func ignorePayload(struct{}) Result { return Result{} }

// Text returns every string that the mutation would send, one to a line.
func (m Mutation) Text() string {
	encoded, _ := json.Marshal(m.input) // Inputs are plain structs.
	var all strings.Builder
	for decoder := json.NewDecoder(bytes.NewReader(encoded)); ; {
		token, err := decoder.Token()
		if err != nil {
			return all.String()
		}
		if s, ok := token.(string); ok {
			all.WriteString(s + "\n")
		}
	}
}

func (m Mutation) orWithout(recent string, older Mutation) Mutation {
	m.recent, m.older = recent, &older
	return m
}

// A Result is what GitHub answered to one mutation. No result is proof: only
// a fresh query is.
type Result struct {
	Response json.RawMessage // nil if there was none

	// Err is nil if GitHub accepted the mutation. After an error for which
	// [MayHaveLanded] holds nothing is known; after any other, nothing changed.
	Err error

	URL       string // of what was made
	Published bool   // GitHub says that others can see it

	// Undo deletes the post that this very mutation made, by the id in its
	// response. It is nil for anything else.
	Undo *Mutation
}

// Mutate sends the mutations in one request, which GitHub runs in order, and
// returns a result for each. A request is repeated only after the server has
// said that it cannot read it.
func (c *Client) Mutate(ctx context.Context, mutations ...Mutation) []Result {
	// Enterprise Server trails github.com by a year or more.
	if older, ok := downgrade(mutations, func(string) bool { return auth.IsEnterprise(c.host) }); ok {
		return c.Mutate(ctx, older...)
	}
	if m := mutations[0]; m.restPath != "" {
		return []Result{c.mutateREST(ctx, m)}
	}

	doc, variables := compose(mutations)
	e, err := post[map[string]json.RawMessage](ctx, c, doc, variables)
	if older, ok := downgrade(mutations, e.lacks); ok {
		return c.Mutate(ctx, older...)
	}
	results := make([]Result, len(mutations))
	for i, m := range mutations {
		if err != nil {
			results[i] = Result{Err: err}
		} else {
			results[i] = c.result(e, alias(i), m)
		}
	}
	return results
}

func alias(i int) string { return fmt.Sprint("w", i) }

func compose(mutations []Mutation) (document, map[string]any) {
	var parameters, fields []string
	variables := map[string]any{}
	for i, m := range mutations {
		inputType := strings.ToUpper(m.field[:1]) + m.field[1:] + "Input"
		parameters = append(parameters, fmt.Sprintf("$%s: %s!", alias(i), inputType))
		fields = append(fields, fmt.Sprintf("  %[1]s: %s(input: $%[1]s) { %[3]s }\n", alias(i), m.field, m.selection))
		variables[alias(i)] = m.input
	}
	return document("mutation Write(" + strings.Join(parameters, ", ") + ") {\n" + strings.Join(fields, "") + "}"), variables
}

// downgrade replaces each mutation that needs what the server lacks.
func downgrade(mutations []Mutation, lacks func(name string) bool) (older []Mutation, changed bool) {
	older = slices.Clone(mutations)
	for i, m := range mutations {
		if m.older != nil && lacks(m.recent) {
			older[i], changed = *m.older, true
		}
	}
	return older, changed
}

// lacks reports whether the server ran nothing because it does not know name.
func (e envelope[D]) lacks(name string) bool {
	return e.Data == nil && slices.ContainsFunc(e.Errors, func(failure graphqlError) bool {
		return strings.Contains(strings.ToLower(failure.Message), strings.ToLower(name))
	})
}

// result picks one mutation's share out of a response.
func (c *Client) result(e envelope[map[string]json.RawMessage], alias string, m Mutation) Result {
	var payload json.RawMessage
	if e.Data != nil && string((*e.Data)[alias]) != "null" {
		payload = (*e.Data)[alias]
	}
	var failures []graphqlError
	for _, failure := range e.Errors {
		if failure.under(alias) || payload == nil && (e.Data == nil || len(failure.Path) == 0) {
			failures = append(failures, failure)
		}
	}

	var r Result
	shown := struct {
		Data   map[string]json.RawMessage `json:"data,omitempty"`
		Errors []graphqlError             `json:"errors,omitempty"`
	}{Errors: failures}
	if payload != nil {
		shown.Data = map[string]json.RawMessage{m.field: withoutIDs(payload)}
		r = m.decode(payload)
	}
	r.Response, _ = json.Marshal(shown) // all of it was JSON a moment ago

	switch {
	case r.Err != nil: // The payload has said more than an error beside it could.
	case len(failures) > 0:
		first := failures[0]
		r.Err = c.explain(first, e.header)
		// An error inside the payload comes after the write has run, and one
		// about another mutation says nothing about this one.
		insidePayload := first.under(alias) && len(first.Path) > 1 && first.Extensions.Code == ""
		aboutAnother := !first.under(alias) && len(first.Path) > 0 && first.Extensions.Code == ""
		if (insidePayload || aboutAnother) && !MayHaveLanded(r.Err) {
			r.Err = &Outage{cause: errors.New(first.Message)}
		}
	case payload == nil:
		r.Err = &Outage{cause: errNoData}
	}
	return r
}

// withoutIDs returns a payload as it may be printed. An agent would reuse an id.
func withoutIDs(payload json.RawMessage) json.RawMessage {
	var object map[string]json.RawMessage
	if !bytes.Contains(payload, []byte(`"id"`)) || json.Unmarshal(payload, &object) != nil {
		return payload
	}
	delete(object, "id")
	for name, value := range object {
		object[name] = withoutIDs(value)
	}
	clean, _ := json.Marshal(object) // All of it was JSON a moment ago.
	return clean
}

func (c *Client) mutateREST(ctx context.Context, m Mutation) Result {
	resp, err := c.exchange(ctx, http.MethodPost, c.restURL+m.restPath, m.input)
	// The whole response is a pull request of many kilobytes, full of ids.
	var shown struct {
		Message   string `json:"message,omitempty"`
		URL       string `json:"html_url,omitempty"`
		Reviewers []struct {
			Login string `json:"login"`
		} `json:"requested_reviewers,omitempty"`
		Teams []struct {
			Slug string `json:"slug"`
		} `json:"requested_teams,omitempty"`
	}
	r := Result{Err: err}
	if json.Unmarshal(resp.body, &shown) == nil {
		r.URL = shown.URL
		r.Response, _ = json.Marshal(shown) // plain strings
	}
	return r
}
