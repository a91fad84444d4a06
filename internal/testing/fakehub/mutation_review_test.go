package fakehub_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"gh-safe/internal/testing/fakehub"
)

func TestOneBadAnchorRejectsAReview(t *testing.T) {
	const mutation = `mutation($in: AddPullRequestReviewInput!) {addPullRequestReview(input: $in) {pullRequestReview {state commit {oid}}}}`
	f := newFixture(t)
	f.pull.Files = []fakehub.File{{Path: "a.go", Patch: "@@ -1,3 +1 @@\n-a\n-b\n c\n@@ -20 +18 @@\n-d\n+e"}, {Path: "logo.png"}}
	f.holds(f.send(http.MethodGet, "/repos/acme/widgets/pulls/7/files?per_page=1&page=2", nil), `[{'filename':'logo.png'}]`)
	review := func(event string, thread vars) vars {
		thread["path"], thread["body"] = "a.go", "Odd."
		good := vars{"path": "a.go", "line": 18, "body": "Fine."}
		return input(vars{"pullRequestId": f.pull.ID, "commitOID": "c0ffee", "event": event, "threads": []vars{good, thread}})
	}
	f.expect(mutation, review("COMMENT", vars{"line": 2}), "errors", "Line could not be resolved")
	f.expect(mutation, review("COMMENT", vars{"startLine": 1, "line": 18}), "errors", "same hunk")
	f.expect(mutation, review("COMMENT", vars{"startLine": 2, "line": 3, "side": "LEFT"}), "errors", "same hunk")
	f.expect(mutation, review("APPROVE", vars{"line": 1}), "errors", "your own pull request")
	f.expectWrites()

	f.expect(mutation, review("COMMENT", vars{"startLine": 2, "line": 3, "side": "LEFT", "startSide": "LEFT"}), `'COMMENTED','commit':{'oid':'c0ffee'}`)
	f.expectPull(`reviewThreads(last: 1) {totalCount nodes {startLine line diffSide}}`, `'totalCount':3`, `{'startLine':2,'line':3,'diffSide':'LEFT'}`)
	f.expect(mutation, input(vars{"pullRequestId": f.pull.ID}), `'PENDING'`)
	f.expect(mutation, review("COMMENT", vars{"line": 1}), "errors", "one pending review")
}

func TestEditsAndDeletionsLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.Lag = time.Second
		edited, deleted, reply := f.pull.AddComment("Tha"), f.pull.AddComment("Oops"), f.thread.AddReply("Sorry")
		f.expect(`mutation($id: ID!) {updateIssueComment(input: {id: $id, body: "The"}) {issueComment {body}}}`, vars{"id": edited.ID}, `'The'`)
		const remove = `mutation($id: ID!) {deleteIssueComment(input: {id: $id}) {clientMutationId}}`
		f.expect(remove, vars{"id": deleted.ID})
		f.expect(remove, vars{"id": deleted.ID}, "errors", "NOT_FOUND")
		f.expect(remove, vars{"id": reply.ID}, "errors", "NOT_FOUND")
		f.expect(`mutation($id: ID!) {deletePullRequestReviewComment(input: {id: $id}) {clientMutationId}}`, vars{"id": reply.ID})

		const fields = `comments(first: 9) {nodes {body}} reviewThreads(first: 1) {nodes {comments {totalCount}}}`
		f.expectPull(fields, `[{'body':'Tha'},{'body':'Oops'}]`, `'totalCount':2`)
		time.Sleep(time.Second)
		f.expectPull(fields, `[{'body':'The'}]`, `'totalCount':1`)
	})
}
