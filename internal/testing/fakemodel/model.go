// Package fakemodel is a language model that follows a script. It speaks the
// streaming protocols of Anthropic, Gemini and OpenAI (responses and chat
// completions), so that a real coding agent can run against it on loopback.
//
// An agent sends its whole conversation with every request. The model counts
// the tool results in it, and answers with the step that has that index.
package fakemodel

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// LastWords is the model's answer when a script has no more steps.
const LastWords = "The script has ended."

// A Reply is what the model says in one turn. It ends the conversation unless
// it calls a tool.
type Reply struct {
	Text string

	Tool      string
	Arguments json.RawMessage
	Namespace string // only in the responses protocol
	Code      string // the input of a tool that takes text instead of Arguments, in that protocol too
}

// A Step makes a reply from the results of the steps before it. It runs while
// the agent waits for the model, and again if the agent repeats its request.
type Step func(results []string) Reply

// Say returns a step that ends the conversation with text.
func Say(text string) Step {
	return func([]string) Reply { return Reply{Text: text} }
}

// Call returns a step that calls a tool. The arguments must marshal as JSON.
func Call(tool string, arguments any) Step {
	return func([]string) Reply { return Reply{Tool: tool, Arguments: marshal(arguments)} }
}

// A Request is one that the model received.
type Request struct {
	Path string
	Key  string // from whichever header the protocol uses
	Body string
}

// A Model is an [http.Handler]. Its zero value is ready to use.
type Model struct {
	mu       sync.Mutex
	scripts  []*Script
	requests []Request
}

// A Script is the model's side of one conversation.
type Script struct {
	model   *Model
	prompt  []byte
	steps   []Step
	results []string
}

// Play adds a script. A conversation follows the first script whose prompt it
// contains, so add an agent's script before its subagent's. The prompt must
// need no escaping in JSON. An empty prompt matches every conversation.
func (m *Model) Play(prompt string, steps ...Step) *Script {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := &Script{model: m, prompt: []byte(prompt), steps: steps}
	m.scripts = append(m.scripts, s)
	return s
}

// Results returns what the agent has told the model about each tool call.
func (s *Script) Results() []string {
	s.model.mu.Lock()
	defer s.model.mu.Unlock()
	return s.results
}

// Requests returns every request so far, also those that follow no script.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// A protocol is one maker's API.
type protocol struct {
	pathSuffix string
	read       func(body []byte) (conversation, error)
	write      func(w io.Writer, callID string, r Reply)
}

// A conversation is what the model needs to know about a request.
type conversation struct {
	hasTools bool
	results  []string
}

var protocols = []protocol{
	{"/messages", readMessages, writeMessages},
	{"/responses", readResponses, writeResponses},
	{"/chat/completions", readChat, writeChat},
	{":streamGenerateContent", readGemini, writeGemini},
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the agent has gone
	}
	key := cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	m.mu.Lock()
	m.requests = append(m.requests, Request{r.URL.Path, key, string(body)})
	callID := fmt.Sprintf("call_%d", len(m.requests))
	m.mu.Unlock()

	i := slices.IndexFunc(protocols, func(p protocol) bool { return strings.HasSuffix(r.URL.Path, p.pathSuffix) })
	if i < 0 || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	c, err := protocols[i].read(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	protocols[i].write(w, callID, m.nextStep(body, c)(c.results))
}

func (m *Model) nextStep(body []byte, c conversation) Step {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.scripts, func(s *Script) bool { return bytes.Contains(body, s.prompt) })
	// A request without tools is a side job, such as finding a title.
	if i < 0 || !c.hasTools {
		return Say(LastWords)
	}
	s := m.scripts[i]
	if len(c.results) > len(s.results) {
		s.results = c.results
	}
	if len(c.results) >= len(s.steps) {
		return Say(LastWords)
	}
	return s.steps[len(c.results)]
}
