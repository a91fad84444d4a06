package request

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	api = Site{"github.com", API}
	web = Site{"github.com", Web}
)

// describe puts what Read says on one line.
func describe(w *Write, err error) string {
	switch {
	case err != nil:
		return "unclear: " + err.Error()
	case w == nil:
		return "read"
	}
	words := []string{"write"}
	if w.Preliminary {
		words[0] = "preliminary"
	}
	for _, t := range w.Targets {
		word := t.NodeID + t.ByID + strings.Trim(t.Owner+"/"+t.Name, "/")
		if t.Number != 0 {
			word += fmt.Sprint("#", t.Number)
		}
		words = append(words, word)
	}
	if w.Admin != "" {
		words = append(words, "admin")
	}
	return strings.Join(words, " ")
}

func expect(t *testing.T, about string, req *http.Request, site Site, want string) {
	t.Helper()
	if got := describe(Read(req, site)); got != want && (!strings.HasPrefix(want, "unclear") || !strings.HasPrefix(got, want)) {
		t.Errorf("%.200s\n got: %s\nwant: %s", about, got, want)
	}
}

// parse takes "METHOD PATH BODY".
func parse(host, line string) *http.Request {
	parts := append(strings.SplitN(line, " ", 3), "")
	return httptest.NewRequest(parts[0], "https://"+host+parts[1], strings.NewReader(parts[2]))
}

func graphQL(query, variables string) *http.Request {
	quoted, _ := json.Marshal(query)
	return parse("api.github.com", fmt.Sprintf(`POST /graphql {"query": %s, "variables": %s}`, quoted, variables))
}

func TestREST(t *testing.T) {
	for line, want := range map[string]string{
		"GET /repos/a/b":    "read",
		"POST /markdown {}": "read",
		"POST /repos/a/b/releases/generate-notes {}":         "read",
		"POST /repos/a/b/issues/7/comments {}":               "write a/b#7",
		"POST //repos/a/b/../../c/d/issues {}":               "write c/d",
		"POST /repos/a/b/%2e%2e/%2E%2E/c/d/issues {}":        "write c/d",
		"POST /markdown/../repos/c/d/issues {}":              "write c/d",
		"POST /repositories/12/issues/7/comments {}":         "write repositories/12#7",
		"POST /agents/repos/c/d/tasks {}":                    "write c/d",
		"PUT /orgs/a/actions/secrets/KEY {}":                 "write a",
		"POST /gists {}":                                     "write",
		"POST /repos/c/d/forks":                              "write",
		"DELETE /repos/a/b":                                  "write a/b admin",
		`PATCH /repos/a/b {"private": false}`:                "write a/b admin",
		`PATCH /repos/a/b {"private":true,"private":false}`:  "write a/b admin",
		"PATCH /repos/a/b?visibility=public {}":              "write a/b admin",
		"PATCH /repos/a/b private=false":                     "write a/b admin",
		`PUT /repos/a/b/pulls/7/merge {"bypass_rules":true}`: "write a/b#7 admin",
		"PUT /teams/5/repos/c/d":                             "unclear: a path below /teams",
		"PATCH /enterprises/e/settings {}":                   "unclear: a path below /enterprises",
		"DELETE /repos/a/b/labels/x%2F..%2f..":               "unclear: the path has both",
		"DELETE /repos/a/b/labels/x%2Fy":                     "write a/b",
		"PURGE /repos/a/b":                                   `unclear: "PURGE" is not a method`,
	} {
		expect(t, line, parse("api.github.com", line), api, want)
	}
}

func TestGit(t *testing.T) {
	for line, want := range map[string]string{
		"GET /a/b.git/info/refs?service=git-upload-pack":                "read",
		"POST /a/b.git/git-upload-pack 0000":                            "read",
		"POST /login/device/code client_id=1":                           "read",
		`POST /a/b.git/info/lfs/objects/batch {"operation":"download"}`: "read",
		`POST /a/b.git/info/lfs/objects/batch {"operation":"upload"}`:   "write a/b",
		"GET /a/b.git/info/refs?service=git-receive-pack":               "preliminary a/b",
		"POST /a/b/git-receive-pack 0000":                               "preliminary a/b",
		"POST /a/b.git/git-receive-pack a pack":                         "write a/b",
		"POST /a/b.wiki.git/git-receive-pack a pack":                    "write a/b",
		"POST /a/b/issues/7/comments body=hi":                           "write a/b",
		"POST /session x":                                               "unclear: the path names no repository",
	} {
		expect(t, line, parse("github.com", line), web, want)
	}
	expect(t, "a gist", parse("gist.github.com", "POST /me/1f.git/git-receive-pack a pack"), Site{"github.com", Gists}, "write")
}

func TestEnterprise(t *testing.T) {
	for line, want := range map[string]string{
		"POST /api/v3/repos/a/b/issues {}":                                    "write a/b",
		"POST /api/uploads/repos/a/b/releases/1/assets?name=x bytes":          "write a/b",
		`POST /api/graphql {"query": "mutation{addComment(input:{id: 1}){}"}`: "unclear: the GraphQL does not parse",
		`POST /api/graphql {"query": "{viewer{login}}"}`:                      "read",
		"POST /a/b.git/git-receive-pack a pack":                               "write a/b",
		"POST /gist/1f.git/git-receive-pack a pack":                           "write",
	} {
		expect(t, line, parse("ghe.test", line), Site{"ghe.test", Web}, want)
	}
	if w, _ := Read(parse("ghe.test", "POST /api/uploads/repos/a/b/releases/1/assets"), Site{"ghe.test", Web}); w.APIRoot.String() != "https://ghe.test/api/v3/" {
		t.Errorf("look-ups would go to %s", w.APIRoot)
	}
}

var documents = []struct{ query, variables, want string }{
	{`{ node(id: "A") { id } }`, `null`, "read"},
	{`{ search(query: "mutation") { issueCount } } # mutation`, `{}`, "read"},
	{`mutation { addComment(input: {subjectId: "A", body: "B", clientMutationId: "C"}) { x } }`, `null`, "write A"},
	{`mutation($s: ID!) { addComment(input: {subjectId: $s}) { x } }`, `{"s": "A", "unused": "B"}`, "write A"},
	{`mutation($s: ID!) { addComment(input: {subjectId: $s}) { x } }`, `"{\"s\": \"A\"}"`, "write A"},
	{`mutation($s: ID = "A") { addComment(input: {subjectId: $s}) { x } }`, `{}`, "write A"},
	{`mutation($s: ID = "A") { addComment(input: {subjectId: $s}) { x } }`, `{"s": "B"}`, "write B"},
	{`mutation($i: AddCommentInput!) { addComment(input: $i) { x } }`, `{"i": {"subjectId": "A", "subjectId": "B"}}`, "write A B"},
	{`mutation { addComment(input: {subjectId: "\u0041"}) { x } b: closeIssue(input: {issueId: """B"""}) { x } }`, `null`, "write A B"},
	{`mutation { ...F ... on Mutation { pinIssue(input: {issueId: 5}) @skip(if: true) { x } } }
	  fragment F on Mutation { ...F __typename closeIssue(input: {issueId: "A"}) { x } }`, `null`, "write A 5"},
	{`query Q { viewer { login } } mutation M { closeIssue(input: {issueId: "A"}) { x } }`, `null`, "write A"},
	{`query Q { viewer { login } } mutation M { closeIssue(input: {issueId: "A"}) { x } }`, `null, "operationName": "Q"`, "read"},
	{`mutation { closeIssue(input: {issueId: "A", duplicateIssueId: "B"}) { x } }`, `null`, "write A"},
	{`mutation { transferIssue(input: {issueId: "A", repositoryId: "B"}) { x } }`, `null`, "write A B"},
	{`mutation { requestReviews(input: {pullRequestId: "A", userIds: ["U"], teamIds: ["T"], botIds: ["B"]}) { x } }`, `null`, "write A"},
	{`mutation { createIssue(input: {repositoryId: "A", projectV2Ids: ["P", "Q"], labelIds: ["L"]}) { x } }`, `null`, "write A P Q"},
	{`mutation { createCommitOnBranch(input: {branch: {repositoryNameWithOwner: "c/d"}}) { x } }`, `null`, "write c/d"},
	{`mutation { addSubIssue(input: {issueId: "A", subIssueUrl: "https://github.com/c/d/issues/3"}) { x } }`, `null`, "write A c/d#3"},
	{`mutation { deleteBranchProtectionRule(input: {branchProtectionRuleId: "A"}) { x } }`, `null`, "write A admin"},
	{`mutation { updateRepositoryRuleset(input: {repositoryRulesetId: "A", enforcement: DISABLED}) { x } }`, `null`, "write A admin"},
	{"mutation { addComment(input: {body: \"a \\\"\r\n# b\", subjectId: \"A\"}) { x } }", `null`, "write A"},
	{"# \"\nmutation { a(input: {body: \"\"\"\"\\\"\"\"\n\"\"\"\nid: \"A\"}) { x }\nb(body: \"\", id: \"B\"\n) { x } }", `null`, "write A B"},
	{`mutation { addStar(input: {starrableId: "A"}) { x } }`, `null`, "write"},
	{`mutation { notYetInvented(input: {thingId: "A"}) { x } }`, `null`, "write A"},
	{`mutation { notYetInvented(input: {thing: "c/d"}) { x } }`, `null`, "unclear: notYetInvented names nothing"},
	{`mutation($s: ID!) { addComment(input: {subjectId: $s}) { x } }`, `{"s": "A", "s": "B"}`, "unclear: the variable $s is given twice"},
	{`mutation { addComment(`, `null`, "unclear: the GraphQL does not parse"},
	{`{ viewer { login } }`, `null, "query": "mutation { x }"`, "unclear: the body must be one JSON object"},
}

func TestGraphQL(t *testing.T) {
	for _, d := range documents {
		expect(t, d.query+" "+d.variables, graphQL(d.query, d.variables), api, d.want)
	}
	for line, want := range map[string]string{
		"GET /graphql":                                 "read",
		"GET /graphql?query=mutation%7Bx%7D":           "unclear: part of the GraphQL request is in the URL",
		`POST /graphql?variables=1 {"query": "{x}"}`:   "unclear: part of the GraphQL request is in the URL",
		`POST /graphql/ [{"query": "mutation { x }"}]`: "unclear: the body must be one JSON object",
		"POST /graphql query=%6dutation":               "unclear: the body is not JSON",

		`POST /graphql {"query": "\u006dutation{x(id:1){y}}", "Query": "{x}"}`: "write 1",
	} {
		expect(t, line, parse("api.github.com", line), api, want)
	}
}

func TestACompressedBodyIsReadAndSentAsItCame(t *testing.T) {
	packed := func(content string) (*http.Request, []byte) {
		var body bytes.Buffer
		w, _ := gzip.NewWriterLevel(&body, gzip.BestSpeed)
		_, _ = io.WriteString(w, content)
		_ = w.Close()
		req := parse("api.github.com", "POST /graphql "+body.String())
		req.Header.Set("Content-Encoding", "gzip")
		return req, body.Bytes()
	}
	req, sent := packed(`{"query": "mutation{x(id:1){y}}"}`)
	expect(t, "gzip", req, api, "write 1")
	if left, _ := io.ReadAll(req.Body); !bytes.Equal(left, sent) {
		t.Error("the body was changed")
	}
	req, _ = packed(strings.Repeat(" ", MaxBody+1))
	expect(t, "a body that unpacks past the limit", req, api, "unclear: the body is larger than 64 MiB")
	req, _ = packed("")
	req.Header.Set("Content-Encoding", "br")
	expect(t, "brotli", req, api, `unclear: the body has the encoding "br"`)
}

func TestLimits(t *testing.T) {
	req := parse("api.github.com", "POST /repos/a/b/issues never read")
	req.ContentLength = MaxBody + 1
	expect(t, "a long body", req, api, "unclear: the body is larger than 64 MiB")
	if left, _ := io.ReadAll(req.Body); string(left) != "never read" {
		t.Error("a body that is known to be too long was read")
	}

	expect(t, "deep nesting", graphQL("mutation{x(id:"+strings.Repeat("[", 1<<20), "null"), api, "unclear: the GraphQL does not parse")
	reused := "mutation($v: X) {" + strings.Repeat("x(id: 1, a: $v) ", 2000) + "}"
	expect(t, "a variable that is used often", graphQL(reused, `{"v": [`+strings.Repeat("0,", 1000)+`0]}`), api, "unclear: the request holds more than")
}

func TestTheTextsAndFilesAreDecoded(t *testing.T) {
	w, _ := Read(parse("api.github.com", `PUT /repos/a/b/contents/f?label=x%20y {"message": "\u0068i", "content": "ZmlsZQ=="}`), api)
	if !slices.Contains(w.Texts, "hi") || !slices.Contains(w.Texts, "x y") || string(w.Files[0]) != "file" {
		t.Errorf("got %q and %q", w.Texts, w.Files)
	}
	w, _ = Read(parse("api.github.com", `POST /repos/a/b/hooks {"config": {"secret": "meant"}}`), api)
	if slices.Contains(w.Texts, "meant") {
		t.Error("a webhook's secret is taken for a text")
	}
}

func TestThePathThatIsJudgedIsTheOneThatIsSent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"repos", "a", "b", "c", "..", "%2e%2e", "..%2F..", "issues"}), 1, 9).Draw(t, "parts")
		req := parse("api.github.com", "POST /repos/"+strings.Join(parts, "/"))
		first := describe(Read(req, api))
		if strings.HasPrefix(first, "unclear") {
			return // it is not sent
		}
		if sent := req.URL.EscapedPath(); strings.Contains(req.URL.Path, "..") || describe(Read(parse("api.github.com", "POST "+sent), api)) != first {
			t.Errorf("%s is sent for %s", sent, first)
		}
	})
}

// However a client spells a mutation, its target is found, and its text is no target.
func TestEverySpellingNamesTheSameTarget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringMatching(`[A-Z]{1,4}_[\w-]{1,20}`).Draw(t, "id")
		body, _ := json.Marshal(rapid.String().Draw(t, "body"))
		spelling := rapid.SampledFrom([][3]string{
			{`($b: String)`, `{subjectId: "ID", body: $b}`, `{"b": BODY}`},
			{`($s: ID, $b: String)`, `{body: $b, subjectId: $s}`, `{"s": "ID", "b": BODY}`},
			{`($i: I)`, `$i`, `{"i": {"body": BODY, "subjectId": "ID"}}`},
			{`($i: I = {subjectId: "ID"})`, `$i`, `{"other": BODY}`},
		}).Draw(t, "spelling")
		frame := rapid.SampledFrom([]string{"mutation%s{%s}", "mutation M%s{...{a:%s}}", "mutation%s{...F} fragment F on Mutation{%s}"}).Draw(t, "frame")
		fill := strings.NewReplacer(`"ID"`, `"`+id+`"`, "BODY", string(body)).Replace
		query := fmt.Sprintf(frame, spelling[0], "addComment(input:"+spelling[1]+"){x}")
		if got := describe(Read(graphQL(fill(query), fill(spelling[2])), api)); got != "write "+id {
			t.Error(got)
		}
	})
}

var startsWithMutation = regexp.MustCompile(`^\s*mutation\b[\w\s]*\{\s*[a-z]\w*\(`)

// The oracle is the plainest server: it decodes the JSON, and runs a mutation if the
// query starts with that word.
func FuzzRead(f *testing.F) {
	for _, d := range documents {
		body, _ := io.ReadAll(graphQL(d.query, d.variables).Body)
		f.Add("graphql", body)
	}
	f.Add("repos/a/b/../c/issues", []byte(`{"body": "hi"}`))
	f.Fuzz(func(t *testing.T, path string, body []byte) {
		req := parse("api.github.com", "POST / "+string(body))
		req.URL.Path += path
		w, err := Read(req, api)
		if err != nil {
			if w == nil {
				t.Fatal("an error came without a write")
			}
			return
		}
		if left, _ := io.ReadAll(req.Body); !bytes.Equal(left, body) {
			t.Fatal("the body was changed")
		}
		var envelope map[string]any
		_ = json.Unmarshal(body, &envelope)
		query, _ := envelope["query"].(string)
		if path == "graphql" && startsWithMutation.MatchString(query) && envelope["operationName"] == nil && w == nil {
			t.Fatal("a mutation was taken for a read")
		}
	})
}
