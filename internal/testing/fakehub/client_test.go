package fakehub_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"gh-safe/internal/testing/fakehub"
)

type vars = map[string]any

// A fixture is a hub with one thread on acme/widgets#7, and a client for it.
type fixture struct {
	*fakehub.Hub
	t      testing.TB
	repo   *fakehub.Repo
	pull   *fakehub.Pull
	thread *fakehub.Thread
	client *http.Client
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{Hub: fakehub.New(), t: t}
	t.Cleanup(f.Close)
	f.repo = f.AddRepo("acme/widgets")
	f.pull = f.repo.AddPull(7, "feature")
	f.thread = f.pull.AddThread("a.go", 10, "Missing nil check")
	f.client = &http.Client{Transport: f.Transport(), Timeout: time.Minute}
	return f
}

type answer struct {
	status int
	header http.Header
	body   string
	err    error
}

func (f *fixture) send(method, path string, body any) answer {
	f.t.Helper()
	encoded, err := json.Marshal(body)
	if err != nil {
		f.t.Fatal(err)
	}
	req, err := http.NewRequest(method, "https://api.github.com"+path, bytes.NewReader(encoded))
	if err != nil {
		f.t.Fatal(err)
	}
	req.Header.Set("Authorization", "token "+fakehub.Token)
	resp, err := f.client.Do(req)
	if err != nil {
		return answer{err: err}
	}
	defer func() { _ = resp.Body.Close() }()
	read, err := io.ReadAll(resp.Body)
	return answer{resp.StatusCode, resp.Header, strings.TrimSpace(string(read)), err}
}

func (f *fixture) post(query string, variables vars) answer {
	f.t.Helper()
	return f.send(http.MethodPost, "/graphql", vars{"query": query, "variables": variables})
}

// expect sends a query and looks for each text in the answer, where ' stands
// for either kind of quote. Errors fail the test unless a text asks for them.
func (f *fixture) expect(query string, variables vars, texts ...string) {
	f.t.Helper()
	got := f.post(query, variables)
	f.holds(got, texts...)
	if strings.Contains(got.body, `"errors"`) && !strings.Contains(strings.Join(texts, ""), "errors") {
		f.t.Errorf("unexpected errors in %s", got.body)
	}
}

func (f *fixture) holds(got answer, texts ...string) {
	f.t.Helper()
	if got.err != nil {
		f.t.Fatal(got.err)
	}
	for _, text := range texts {
		if !strings.Contains(strings.ReplaceAll(got.body, `"`, "'"), text) {
			f.t.Errorf("no %s\nin %s", text, got.body)
		}
	}
}

// expectPull is expect for fields of the fixture's pull request.
func (f *fixture) expectPull(fields string, texts ...string) {
	f.t.Helper()
	f.expect(`{repository(owner:"acme",name:"widgets"){pullRequest(number:7){`+fields+`}}}`, nil, texts...)
}

const (
	replyMutation = `mutation($in: AddPullRequestReviewThreadReplyInput!) {
		addPullRequestReviewThreadReply(input: $in) {comment {state url replyTo {body}}}}`
	resolveMutation = `mutation($in: ResolveReviewThreadInput!) {resolveReviewThread(input: $in) {thread {isResolved}}}`
	requestMutation = `mutation($in: RequestReviewsByLoginInput!) {requestReviewsByLogin(input: $in) {pullRequest {number}}}`
	copilotMutation = `mutation($in: RequestCopilotCodeReviewInput!) {requestCopilotCodeReview(input: $in) {success failureReason}}`
)

func input(fields vars) vars { return vars{"in": fields} }

func replyTo(t *fakehub.Thread) vars {
	return input(vars{"pullRequestReviewThreadId": t.ID, "body": "Fixed."})
}
