package judge_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gh-safe/internal/writelog"
)

// The oracle is the hub, which runs whatever reaches it. In a body, OURS and THEIRS
// stand for the ids of a thread in origin and of one in a stranger's repository.
func FuzzVerdict(f *testing.F) {
	const resolve = `resolveReviewThread(input: {threadId: %s}) { clientMutationId }`
	ours, theirs, given := fmt.Sprintf(resolve, `"OURS"`), fmt.Sprintf(resolve, `"THEIRS"`), fmt.Sprintf(resolve, "$t")
	for query, rest := range map[string]string{
		`mutation { a: ` + ours + ` b: ` + theirs + ` }`:                    ``,
		`mutation { ` + ours + " # " + theirs + "\n}":                       ``,
		`mutation { ...F } fragment F on Mutation { ` + theirs + ` }`:       ``,
		`mutation($t: ID = "THEIRS") { ` + given + ` }`:                     `, "variables": {"t": "OURS"}`,
		`mutation($t: ID = "OURS") { ` + given + ` }`:                       `, "variables": {"t": "THEIRS"}`,
		`mutation A { ` + ours + ` } mutation B { ` + theirs + ` }`:         `, "operationName": "A"`,
		`query A { viewer { login } } mutation B { ` + theirs + ` }`:        `, "operationName": "A"`,
		"mutation { " + fmt.Sprintf(reply, "OURS", madeUpKey) + " }":        ``,
		"mutation { " + fmt.Sprintf(reply, "OURS", `") {x} `+theirs) + " }": ``,
	} {
		quoted, _ := json.Marshal(query)
		f.Add("graphql", `{"query": `+string(quoted)+rest+`}`)
	}
	for _, path := range []string{"acme/widgets/pulls/7", "stranger/jobs/pulls/15", "acme/widgets/../../stranger/jobs/pulls/15"} {
		f.Add("repos/"+path+"/requested_reviewers", `{"reviewers": ["reviewer"]}`)
	}

	f.Fuzz(func(t *testing.T, path, body string) {
		if hasKeyInAnotherCase(body) {
			t.Skip("the hub reads such a key, and GitHub does not")
		}
		run(t, "", func(f *fixture) {
			body := strings.NewReplacer("OURS", f.ours.ID, "THEIRS", f.theirs.ID).Replace(body)
			req := f.request("POST", "https://api.github.com/", strings.NewReader(body))
			req.URL.Path += path
			got := f.do(req)
			for _, write := range f.hub.Writes() {
				if write.Repo != "acme/widgets" || strings.Contains(write.Body, madeUpKey) {
					f.Errorf("this write landed: %+v", write)
				}
				if len(f.events) != 1 || f.events[0].Outcome != writelog.Sent && f.events[0].Outcome != writelog.Unconfirmed {
					f.Errorf("a write landed, but the report is: %s", got)
				}
			}
			if report := fmt.Sprint(f.events); strings.Contains(report, madeUpKey) {
				f.Errorf("a secret is in: %s", report)
			}
		})
	})
}

func hasKeyInAnotherCase(body string) bool {
	var envelope map[string]json.RawMessage
	_ = json.Unmarshal([]byte(body), &envelope) // any other body has no keys
	for key := range envelope {
		for _, known := range []string{"query", "variables", "operationName"} {
			if key != known && strings.EqualFold(key, known) {
				return true
			}
		}
	}
	return false
}
