package fakehub_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gh-safe/internal/testing/fakehub"
)

func (f *fixture) expectWrites(want ...fakehub.Write) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.Writes(), cmpopts.IgnoreFields(fakehub.Write{}, "Time")); diff != "" {
		f.t.Errorf("writes (-want +got):\n%s", diff)
	}
}

func (f *fixture) expectRequested(want ...string) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.pull.Requested()); diff != "" {
		f.t.Errorf("requested (-want +got):\n%s", diff)
	}
}

func TestIDsAreGlobal(t *testing.T) {
	f := newFixture(t)
	theirs := f.AddRepo("stranger/jobs").AddPull(15, "queue").AddThread("job.go", 1, "Slow")
	f.expect(replyMutation, replyTo(theirs), `'state':'SUBMITTED','url':'https://github.com/stranger/jobs/pull/15#discussion_r3000000003'`)
	f.expect(replyMutation, input(vars{"pullRequestReviewThreadId": f.pull.ID, "body": "x"}), `'errors':[{'type':'NOT_FOUND'`)
	f.expectWrites(fakehub.Write{Op: fakehub.OpReply, Repo: "stranger/jobs", Number: 15, Target: theirs.ID, Place: "job.go:1", Body: "Fixed."})
}

func TestReplyComesInAReview(t *testing.T) {
	f := newFixture(t)
	f.expect(replyMutation, replyTo(f.thread), `'state':'SUBMITTED'`, `'replyTo':{'body':'Missing nil check'}`)
	f.expectPull(`reviews(first: 9) {nodes {state body commit {oid}}}`, `[{'state':'COMMENTED','body':'','commit':{'oid':'`+f.pull.Head()+`'}}]`)

	f.pull.AddReview(fakehub.Pending, "", fakehub.By(fakehub.Maintainer))
	f.expect(replyMutation, replyTo(f.thread), `'state':'PENDING'`)
	const fields = `reviews(states: [PENDING]) {totalCount} reviewThreads(first: 1) {nodes {comments {totalCount}}}`
	f.expectPull(fields, `'reviews':{'totalCount':1}`, `'comments':{'totalCount':3}`)
	f.Edit(func() { f.Viewer = fakehub.Reviewer })
	f.expectPull(fields, `'reviews':{'totalCount':0}`, `'comments':{'totalCount':2}`)
}

func TestComment(t *testing.T) {
	f := newFixture(t)
	const mutation = `mutation($in: AddCommentInput!) {addComment(input: $in) {clientMutationId commentEdge {node {url viewerDidAuthor}}}}`
	issue := f.repo.AddIssue(3, "Crash")
	f.expect(mutation, input(vars{"subjectId": issue.ID, "body": "Hi", "clientMutationId": "mine"}),
		`'clientMutationId':'mine'`, `/issues/3#issuecomment-3000000001','viewerDidAuthor':true`)
	f.expect(mutation, input(vars{"subjectId": f.pull.ID, "body": "Hi"}), `/pull/7#issuecomment-`)
	f.expect(mutation, input(vars{"subjectId": f.pull.ID, "body": " "}), "errors", "Body can't be blank")
	f.expect(mutation, input(vars{"subjectId": f.pull.ID, "body": strings.Repeat("é", 131_073)}), "errors", "Body is too long")
	f.expectPull(`comments(last: 9) {nodes {body}}`, `[{'body':'Hi'}]`)
}

func TestLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.Lag = 3 * time.Second
		f.expect(replyMutation, replyTo(f.thread), "SUBMITTED")
		f.expect(resolveMutation, input(vars{"threadId": f.thread.ID}), `'isResolved':true`)
		f.expect(copilotMutation, input(vars{"pullRequestId": f.pull.ID}), `'success':true`)
		const fields = `reviews {totalCount} reviewRequests {totalCount} reviewThreads(first: 1) {nodes {isResolved comments {totalCount}}}`
		time.Sleep(f.Lag - time.Nanosecond)
		f.expectPull(fields, `'reviews':{'totalCount':0},'reviewRequests':{'totalCount':0}`, `'isResolved':false,'comments':{'totalCount':1}`)
		time.Sleep(time.Nanosecond)
		f.expectPull(fields, `'reviews':{'totalCount':1},'reviewRequests':{'totalCount':1}`, `'isResolved':true,'comments':{'totalCount':2}`)
	})
}

func TestDenied(t *testing.T) {
	f := newFixture(t)
	const fields = `reviewThreads(first: 1) {nodes {viewerCanReply viewerCanResolve}}`
	f.Denied = []fakehub.Op{fakehub.OpResolve}
	f.expectPull(fields, `'viewerCanReply':true,'viewerCanResolve':false`)
	f.Edit(func() { f.HideDenials = true })
	f.expectPull(fields, `'viewerCanResolve':true`)
	f.expect(resolveMutation, input(vars{"threadId": f.thread.ID}), `'errors':[{'type':'FORBIDDEN'`, "not accessible by integration")
	f.Edit(func() { f.repo.Archived = true })
	f.expect(replyMutation, replyTo(f.thread), "errors", "archived")
	f.expectWrites()
}

func TestRequestReviews(t *testing.T) {
	f := newFixture(t)
	request := func(key, login string, union bool, texts ...string) {
		t.Helper()
		f.expect(requestMutation, input(vars{"pullRequestId": f.pull.ID, key: []string{login}, "union": union}), texts...)
	}
	request("userLogins", "contributor", true)
	request("teamSlugs", "acme/core", true)
	f.expectRequested("contributor", "acme/core")
	request("botLogins", fakehub.Copilot, false)
	f.expectRequested(fakehub.Copilot)

	request("botLogins", "copilot-pull-request-reviewer", true, "errors", "NOT_FOUND")
	request("userLogins", fakehub.Maintainer, true, "errors", "pull request author")
	f.Edit(func() { f.IgnoreRequests = true })
	request("userLogins", "passer-by", true)
	f.expectRequested(fakehub.Copilot)
}

func TestRequestCopilot(t *testing.T) {
	f := newFixture(t)
	in := input(vars{"pullRequestId": f.pull.ID})
	f.expect(copilotMutation, in, `'success':true,'failureReason':null`)
	f.expect(copilotMutation, in, `'success':false,'failureReason':'REQUEST_CONFLICT'`)
	f.pull.AddReview(fakehub.Commented, "Fine", fakehub.By(fakehub.Copilot))
	f.Edit(func() { f.CopilotRefusal = "NO_QUOTA_REMAINING" })
	f.expect(copilotMutation, in, `'success':false,'failureReason':'NO_QUOTA_REMAINING'`)
	f.expectRequested()
}

func TestREST(t *testing.T) {
	f := newFixture(t)
	const reviewers = "/api/v3/repos/acme/widgets/pulls/7/requested_reviewers"
	f.holds(f.send(http.MethodPost, reviewers, vars{"reviewers": []string{"contributor"}, "team_reviewers": []string{"core"}}),
		`'requested_reviewers':[{'login':'contributor'}],'requested_teams':[{'slug':'core'}]`)
	f.holds(f.send(http.MethodPost, reviewers, vars{"reviewers": []string{"copilot-pull-request-reviewer"}}), `'status':'422'`)
	f.expectRequested("contributor", "acme/core")

	f.repo.SetRole("Contributor", "triage")
	f.holds(f.send(http.MethodGet, "/repos/acme/widgets/collaborators/contributor/permission", nil), `'permission':'read','role_name':'triage'`)
	f.holds(f.send(http.MethodGet, "/repos/acme/nothing/collaborators/contributor/permission", nil), `'status':'404'`)
}

func TestCreateAndUpdatePull(t *testing.T) {
	f := newFixture(t)
	const (
		create = `mutation($in: CreatePullRequestInput!) {createPullRequest(input: $in) {pullRequest {number headRefOid}}}`
		update = `mutation($in: UpdatePullRequestInput!) {updatePullRequest(input: $in) {pullRequest {title body}}}`
	)
	in := input(vars{"repositoryId": f.repo.ID, "baseRefName": "main", "headRefName": "fix", "title": "Fix", "body": "Why"})
	f.expect(create, in, "errors", "Head ref must be a branch")
	head := f.repo.Push("fix")
	f.expect(create, in, `'number':8,'headRefOid':'`+head)
	f.expect(create, in, "errors", "A pull request already exists for acme:fix.")
	f.expect(update, input(vars{"pullRequestId": f.repo.Pull(8).ID, "title": "Better"}), `'title':'Better','body':'Why'`)
	f.Edit(func() { f.Denied = []fakehub.Op{fakehub.OpCreatePull} })
	f.expect(create, in, "errors", "not permitted to create or approve pull requests")
}

func TestOldServer(t *testing.T) {
	f := newFixture(t)
	withReason := input(vars{"threadId": f.thread.ID, "resolutionReason": "ADDRESSED"})
	f.Lacks = fakehub.Features()
	f.expect(copilotMutation, input(vars{"pullRequestId": f.pull.ID}), `{'errors':`,
		"RequestCopilotCodeReviewInput isn't a defined input type (on $in)",
		"Field 'requestCopilotCodeReview' doesn't exist on type 'Mutation'")
	f.expect(`mutation($id: ID!) {requestReviewsByLogin(input: {pullRequestId: $id}) {clientMutationId}}`, vars{"id": f.pull.ID}, `{'errors':`,
		"Field 'requestReviewsByLogin' doesn't exist on type 'Mutation'")
	f.expect(resolveMutation, withReason, `{'errors':`,
		"Variable $in of type ResolveReviewThreadInput! was provided invalid value for resolutionReason (Field is not defined on ResolveReviewThreadInput)")
	f.expect(`mutation($id: ID!) {resolveReviewThread(input: {threadId: $id, resolutionReason: INVALID}) {clientMutationId}}`, vars{"id": f.thread.ID}, `{'errors':`,
		"InputObject 'ResolveReviewThreadInput' doesn't accept argument 'resolutionReason'")
	f.expectWrites()

	f.Edit(func() { f.Lacks = []fakehub.Feature{fakehub.RequestCopilotCodeReview} })
	f.expect(resolveMutation, withReason, `'isResolved':true`)
	f.expectWrites(fakehub.Write{Op: fakehub.OpResolve, Repo: "acme/widgets", Number: 7, Target: f.thread.ID, Place: "a.go:10", Body: "ADDRESSED"})
}
