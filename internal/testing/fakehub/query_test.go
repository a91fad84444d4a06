package fakehub_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gh-safe/internal/testing/fakehub"
)

func TestRepository(t *testing.T) {
	f := newFixture(t)
	f.repo.Fork("maintainer/widgets")
	f.repo.Rename("acme/gadgets")
	f.repo.AddIssue(3, "Crash")
	f.expect(`query($pulls: Boolean!) {
		viewer {login}
		old: repository(owner: "ACME", name: "Widgets") {
			...repo
			three: issueOrPullRequest(number: 3) {__typename ...on Issue {url}}
			seven: issueOrPullRequest(number: 7) {__typename ...on Comment {viewerDidAuthor}}
			pullRequests(headRefName: "feature", states: [OPEN], first: 5, orderBy: {field: CREATED_AT, direction: DESC})
				@include(if: $pulls) {nodes {number}}
			ref(qualifiedName: "refs/heads/feature") {target {oid}}
		}
		fork: repository(owner: "maintainer", name: "widgets") {isFork parent {...repo}}
	}
	fragment repo on Repository {nameWithOwner defaultBranchRef {name}}`, vars{"pulls": true},
		`'viewer':{'login':'maintainer'}`,
		`'old':{'nameWithOwner':'acme/gadgets','defaultBranchRef':{'name':'main'}`,
		`'three':{'__typename':'Issue','url':'https://github.com/acme/gadgets/issues/3'}`,
		`'seven':{'__typename':'PullRequest','viewerDidAuthor':true}`,
		`'nodes':[{'number':7}]`, f.pull.Head(),
		`'isFork':true,'parent':{'nameWithOwner':'acme/gadgets'`)
}

func TestThreadsAndReviews(t *testing.T) {
	f := newFixture(t)
	f.thread.Outdated = true
	f.thread.AddReply("Agreed", fakehub.By(fakehub.Ghost))
	f.pull.AddRequest(fakehub.Copilot)
	f.pull.AddRequest("acme/core")
	review := f.pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot))
	f.pull.AddThread("b.go", 0, "Whole file", fakehub.In(review))
	draft := f.pull.AddReview(fakehub.Pending, "Not yet")
	f.pull.AddThread("c.go", 1, "Hidden", fakehub.In(draft))
	f.pull.AddReview(fakehub.Approved, "", fakehub.On("abc"))

	f.expectPull(`reviewThreads(first: 9) {totalCount nodes {line originalLine comments(first: 9) {nodes {author {__typename login}}}}}`,
		`'totalCount':2`, `'line':null,'originalLine':10`, `{'author':null}`,
		`{'__typename':'Bot','login':'copilot-pull-request-reviewer'}`)
	f.expectPull(`reviewDecision reviews(last: 9) {nodes {state commit {oid} comments {totalCount}}}`,
		`'reviewDecision':'APPROVED'`,
		`[{'state':'COMMENTED','commit':{'oid':'`+f.pull.Head()+`'},'comments':{'totalCount':1}},{'state':'APPROVED','commit':{'oid':'abc'}`)
	f.expectPull(`reviewRequests(first: 9) {nodes {requestedReviewer {...on Actor {login} ...on Team {combinedSlug}}}}
		timelineItems(itemTypes: [REVIEW_REQUESTED_EVENT], last: 9) {nodes {...on ReviewRequestedEvent {requestedReviewer {__typename}}}}`,
		`'nodes':[{'requestedReviewer':{'combinedSlug':'acme/core'}}]`,
		`[{'requestedReviewer':{'__typename':'Bot'}},{'requestedReviewer':{'__typename':'Team'}}]`)
}

func TestChecks(t *testing.T) {
	f := newFixture(t)
	const fields = `commits(last: 1) {nodes {commit {statusCheckRollup {state contexts(first: 9) {nodes {
		...on CheckRun {name status conclusion} ...on StatusContext {context state}}}}}}}`
	f.pull.AddCheck(fakehub.Check{Name: "test", State: "IN_PROGRESS"})
	f.pull.AddCheck(fakehub.Check{Name: "deploy", State: "SUCCESS", Legacy: true})
	f.expectPull(fields, `'state':'PENDING'`, `'status':'IN_PROGRESS','conclusion':null`, `{'context':'deploy','state':'SUCCESS'}`)
	f.pull.AddCheck(fakehub.Check{Name: "test", State: "TIMED_OUT"})
	f.expectPull(fields, `'state':'FAILURE'`, `'status':'COMPLETED','conclusion':'TIMED_OUT'`)
	f.pull.AddCheck(fakehub.Check{Name: "test", State: "SUCCESS"}) // a second run, beside the first
	_, rest, _ := strings.Cut(f.post(`{node(id: "`+f.pull.ID+`") {...on PullRequest {commits(last: 1) {nodes {commit {statusCheckRollup {id}}}}}}}`, nil).body, `"id":`)
	f.expect(`{node(id: `+strings.TrimRight(rest, "]}")+`) {...on StatusCheckRollup {contexts {totalCount}}}}`, nil, `'totalCount':3`)
	f.repo.Push("feature")
	f.expectPull(fields, `'statusCheckRollup':null`)
}

func TestHead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		const fields = `headRefOid headRef {target {oid}}`
		old := f.pull.Head()
		f.pull.HoldHead(time.Second)
		pushed := f.repo.Push("feature")
		f.expectPull(fields, `'headRefOid':'`+old, `'oid':'`+pushed)
		time.Sleep(time.Second)
		f.expectPull(fields, `'headRefOid':'`+pushed)
		f.repo.DeleteBranch("feature")
		f.expectPull(fields, `'headRefOid':'`+pushed, `'headRef':null`)
	})
}

func TestErrorsHaveGitHubsShape(t *testing.T) {
	f := newFixture(t)
	f.expect(`{viewer {login} r: repository(owner: "no", name: "such") {id}}`, nil,
		`{'data':{'viewer':{'login':'maintainer'},'r':null},'errors':[{'type':'NOT_FOUND','path':['r'],`)
	f.expect(`query($ids: [ID!]!) {nodes(ids: $ids) {__typename}}`, vars{"ids": []string{f.thread.ID, "PRRT_none"}},
		`'nodes':[{'__typename':'PullRequestReviewThread'},null]`, `'errors':[{'type':'NOT_FOUND','path':['nodes',1]`)
	f.expect(`{viewer {shoeSize}}`, nil, `{'errors':[`, `Field 'shoeSize' doesn't exist on type 'User'`, `'code':'undefinedField'`)
	f.expect(`{viewer {`, nil, `{'errors':[`)
	f.expectPull(`reviewThreads(first: 101) {totalCount}`, `'errors':[{'type':'EXCESSIVE_PAGINATION'`)
	f.expectPull(`reviewThreads {nodes {id}}`, `'errors':[{'type':'MISSING_PAGINATION_BOUNDARIES'`)
	f.expectPull(`reviewThreads(first: 1, after: "x") {totalCount}`, `'errors':[{'type':'INVALID_CURSOR_ARGUMENTS'`)

	f.Edit(func() { f.Token = "another" })
	f.holds(f.post(`{viewer {login}}`, nil), `'message':'Bad credentials','status':'401'`)
}

// lines pages through the threads, forwards or backwards.
func (f *fixture) lines(backwards bool) (lines []int) {
	page, info := "first: 100, after: $cursor", "more: hasNextPage cursor: endCursor"
	if backwards {
		page, info = "last: 100, before: $cursor", "more: hasPreviousPage cursor: startCursor"
	}
	query := fmt.Sprintf(`query($id: ID!, $cursor: String) {node(id: $id) {...on PullRequest {reviewThreads(%s) {
		pageInfo {%s} nodes {id path line isResolved comments(first: 100) {nodes {id url body createdAt author {login}}}}}}}}`, page, info)
	for variables := (vars{"id": f.pull.ID}); ; {
		var got struct {
			Data struct {
				Node struct {
					ReviewThreads struct {
						Nodes    []struct{ Line int }
						PageInfo struct {
							More   bool
							Cursor string
						}
					}
				}
			}
		}
		if err := json.Unmarshal([]byte(f.post(query, variables).body), &got); err != nil {
			f.t.Fatal(err)
		}
		threads := got.Data.Node.ReviewThreads
		for _, thread := range threads.Nodes {
			lines = append(lines, thread.Line)
		}
		if !threads.PageInfo.More {
			return lines
		}
		variables["cursor"] = threads.PageInfo.Cursor
	}
}

func TestPagesCoverEveryThreadOnce(t *testing.T) {
	f := newFixture(t)
	for line := 11; line < 260; line++ {
		f.pull.AddThread("a.go", line, "Typo")
	}
	for _, backwards := range []bool{false, true} {
		lines, seen := f.lines(backwards), map[int]bool{}
		for _, line := range lines {
			seen[line] = true
		}
		if len(lines) != 250 || len(seen) != 250 {
			t.Errorf("backwards %v: got %d threads, %d of them different", backwards, len(lines), len(seen))
		}
	}
	if requests, connections := len(f.Requests()), f.Connections(); requests != 6 || connections != 1 {
		t.Errorf("got %d requests on %d connections, want 6 on 1", requests, connections)
	}
}

func BenchmarkList2000Threads(b *testing.B) {
	f := newFixture(b)
	for line := range 1999 {
		f.pull.AddThread("b.go", line+1, "Typo")
	}
	for b.Loop() {
		f.lines(false)
	}
}

func BenchmarkNewHubAndReply(b *testing.B) {
	for b.Loop() {
		f := newFixture(b)
		f.post(replyMutation, replyTo(f.thread))
		f.Close()
	}
}
