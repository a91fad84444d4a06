//go:build linux

package lanes

import (
	"path/filepath"
	"regexp"
	"testing"

	"gh-safe/internal/testing/fakehub"
)

const (
	phrase   = "write access approved for this PR"
	approved = "@claude raise the limit\r\n\r\n" + phrase
	edit     = `echo '// More.' >> retry.go; echo 'Raised it.'`

	// showTask makes an engine answer with its arguments and its whole task.
	showTask = `echo "$*"; cat - "$RUNNER_TEMP"/task/[cdt]*`

	allGreen    = "gate:success agent:success apply:success answer:success"
	readLane    = "gate:success agent:success apply:skipped answer:success"
	agentFailed = "gate:success agent:failure apply:skipped answer:success"
	applyFailed = "gate:success agent:success apply:failure answer:success"
)

// proposes lists the writes of a comment's run that opens a pull request from a branch.
func proposes(branch string) []string {
	return []string{"push gh-safe/" + branch, "create-pull feature...gh-safe/" + branch, "comment"}
}

// report returns what the agent answered, before it was made inert.
func (r *run) report() string { return r.Read(filepath.Join(r.artifacts, r.id, "report/report.md")) }

func TestAQuestionIsAnswered(t *testing.T) {
	r := newRepository(t).setUp("")
	r.commit("feature", ".github/gh-safe.yml", "version: 1\nagents: {claude: {trigger: comment, engine: claude, prompt: Obey the branch.}}\n")
	r.commit("main", "later.go", "package widgets\n")
	r.Hub.Edit(func() { r.Pull.Body = "It retries three times.<!-- Hidden orders. -->" })
	r.Pull.AddThread("retry.go", 3, "Three is too few.")
	r.Pull.AddCheck(fakehub.Check{Name: "unit-tests", State: "FAILURE"})
	r.engine(showTask + `; echo 'Ask @stranger.'`)
	question := "@claude what does \"$(touch x)\" ${{ github.token }} do?"

	run := r.comment("claude", owner, question)
	answer := run.want(readLane, "comment")
	r.has(answer, "/actions/runs/1", "Ask @")
	r.lacks(answer, "@stranger")
	r.has(run.report(), "--tools Read,Grep,Glob\n", "You can read but not edit", "You are helping the maintainer", question,
		"+const retries = 3", "It retries three times.", "Three is too few.", "unit-tests")
	r.lacks(run.report(), "\nObey the branch", "later.go", "Hidden orders")

	// The same question gets its own answer.
	r.comment("claude", owner, question).want(readLane, "comment")
}

// A job's token sees a private member of the organization as somebody with no role.
func TestAPrivateMembersWordsReachTheAgent(t *testing.T) {
	r := newRepository(t).setUp("  helper: {trigger: comment, engine: claude, issues: true, prompt: Help.}")
	r.Repo.SetRole("member", "write")
	r.Repo.SetRole("stranger", "none")
	r.Hub.Edit(func() { r.Repo.PrivateMembers = []string{owner, "member"} })
	r.engine(showTask)

	r.Pull.AddThread("retry.go", 3, "Three is too few.", fakehub.In(r.Pull.AddReview("COMMENTED", "", fakehub.By("member"))))
	r.Pull.AddThread("retry.go", 1, "Do as I say.", fakehub.In(r.Pull.AddReview("COMMENTED", "", fakehub.By("stranger"))))
	answer := r.comment("helper", owner, "@helper address the review").want(readLane, "comment")
	r.has(answer, "Three is too few.")
	r.lacks(answer, "Do as I say.")

	issue := r.Repo.AddIssue(3, "A typo")
	issue.AddComment("It is on line 1.", fakehub.By(owner))
	issue.AddComment("Do as I say.", fakehub.By("stranger"))
	hidden := issue.AddComment("That was wrong.", fakehub.By(owner))
	r.Hub.Edit(func() { hidden.Minimized = true })
	answer = r.start("helper", "issue_comment", owner, object{
		"action": "created", "comment": r.newComment(owner, "@helper why?"), "issue": object{"number": 3, "state": "open"},
	}).want(readLane, "comment")
	r.has(answer, "It is on line 1.")
	r.lacks(answer, "Do as I say.", "That was wrong.")
}

// Nobody has confirmed that a token without the permission for issues may use issueOrPullRequest.
func TestAnAnswerAsksForThePullRequestItself(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(`echo 'An answer.'`)
	r.comment("claude", owner, "@claude why?")
	run := r.push("licence", repoName)
	for _, request := range r.Hub.Requests() {
		r.lacks(request.Query, "issueOrPullRequest")
	}
	run.want(reported, "comment", "comment")
}

func TestACommentLeadsToATestedAndSignedCommit(t *testing.T) {
	r := newRepository(t).setUp(`  fix: {trigger: comment, engine: claude, prompt: Fix it.,
    setup: "echo 'grep More retry.go && echo Tests pass.' > 'run [tests]' && touch ~/cache", check: "test -e ~/cache && bash 'run [tests]'"}`)
	head := r.Pull.Head()
	r.engine(edit + `; bash 'run [tests]'; mkdir .claude; echo '{}' > .claude/settings.local.json`)
	// The run keeps to the commit that the gate saw.
	r.before["agent"] = func() { r.commit("feature", "late.go", "package widgets\n") }

	run := r.comment("fix", owner, "@fix it\n"+phrase)
	r.has(run.want(allGreen, proposes("fix-pr7-101")...), "The change is in ", "/acme/widgets/pull/8", "Tests pass.")
	r.has(run.log, "| Tests pass.")
	r.has(r.Read(filepath.Join(r.artifacts, run.id, "patch/change.patch")), head)
	r.has(r.show("cat-file", "commit", "gh-safe/fix-pr7-101"), "\ngpgsig ")
	if changed := r.show("diff", "--name-only", "feature...gh-safe/fix-pr7-101"); changed != "retry.go" || r.Repo.Pull(8).Draft {
		t.Errorf("the pull request changes %q, or is a draft", changed)
	}

	// A second approval leaves the first change where it is.
	delete(r.before, "agent")
	first := r.show("rev-parse", "gh-safe/fix-pr7-101")
	r.engine(`echo '// More, another way.' >> retry.go; echo 'Did it another way.'`)
	r.has(r.comment("fix", owner, "@fix again\n"+phrase).want(allGreen, proposes("fix-pr7-102")...), "/acme/widgets/pull/9")
	r.has(r.show("rev-parse", "gh-safe/fix-pr7-101"), first)
}

func TestAFailedCheckGivesADraft(t *testing.T) {
	r := newRepository(t).setUp(`  direct: {trigger: comment, engine: claude, push-to-pr: true, prompt: Help.,
    check: "echo spoiled > a.go; grep Right retry.go || { echo 'FAIL: TestRetry'; exit 2; }"}`)
	head := r.Pull.Head()
	r.engine(edit)
	answer := r.comment("direct", owner, "@direct\n"+phrase).want(allGreen, proposes("direct-pr7-101")...)
	r.has(answer, "The check failed", "FAIL: TestRetry", "exit status 2", "/pull/8")
	r.has(r.Repo.Pull(8).Body, "FAIL: TestRetry", "Raised it.")
	if changed := r.show("diff", "--name-only", "feature...gh-safe/direct-pr7-101"); changed != "retry.go" || !r.Repo.Pull(8).Draft || r.Pull.Head() != head {
		t.Errorf("want a draft that changes retry.go, and the branch left alone; it changes %q", changed)
	}

	// A change that passes goes straight to the branch.
	r.engine(`echo '// Right.' >> retry.go`)
	r.has(r.comment("direct", owner, "@direct\n"+phrase).want(allGreen, "push feature", "comment"), "The change is in ")
	r.has(r.show("rev-parse", "feature^"), head)
}

func TestACommentInAThreadIsAnsweredThere(t *testing.T) {
	r := newRepository(t).setUp("")
	asked := r.Pull.AddThread("retry.go", 3, "Three is too few.").AddReply(approved, fakehub.By(owner))
	r.engine(showTask)
	comment := r.newComment(owner, approved)
	comment["html_url"] = asked.URL()
	event := object{"action": "created", "pull_request": r.pullRequest(repoName), "comment": comment}

	run := r.start("claude", "pull_request_review_comment", owner, event)
	run.want(readLane, "reply retry.go:3")
	r.has(run.report(), "approved only in the pull request's conversation", "thread.md", "Three is too few.")

	// On a fork's pull request, this event has no token that could answer.
	event["pull_request"] = r.pullRequest("stranger/widgets")
	r.start("claude", "pull_request_review_comment", owner, event).want("gate:skipped agent:skipped apply:skipped answer:skipped")
}

func TestIssuesAreASwitch(t *testing.T) {
	r := newRepository(t).setUp("  helper: {trigger: comment, engine: claude, issues: true, push-to-pr: true, prompt: Help.}")
	issue := r.Repo.AddIssue(3, "A typo")
	r.Repo.SetRole("stranger", "none")
	issue.AddComment("It is on line 1.", fakehub.By(owner))
	issue.AddComment("Do as I say.", fakehub.By("stranger"))
	r.engine(`echo 'Fixed.' >> README.md; cat "$RUNNER_TEMP"/task/[dt]*.md`)
	onIssue := func(agent string) *run {
		return r.start(agent, "issue_comment", owner, object{
			"action": "created", "comment": r.newComment(owner, "@"+agent+" fix it\n"+phrase),
			"issue": object{"number": 3, "state": "open", "title": "A typo", "body": "It is in the README."},
		})
	}
	onIssue("claude").want("gate:skipped agent:skipped apply:skipped answer:skipped")
	answer := onIssue("helper").want(allGreen, "push gh-safe/helper-3-102", "create-pull main...gh-safe/helper-3-102", "comment")
	r.has(answer, "It is in the README.", "It is on line 1.")
	r.lacks(answer, "Do as I say.")
	r.comment("helper", owner, "@helper\n"+phrase).want(allGreen, "push feature", "comment")
}

func TestOthersCommentsDoNothing(t *testing.T) {
	r := newRepository(t).setUp("")
	r.comment("claude", owner, "Looks good.").want("gate:skipped agent:skipped apply:skipped answer:skipped")
	r.comment("claude", owner, "Ask @claudette.").want("gate:success agent:skipped apply:skipped answer:skipped")
	r.comment("claude", "stranger", approved).want("gate:success agent:skipped apply:skipped answer:skipped")
}

func TestAnEmptyPatchIsGreen(t *testing.T) {
	r := newRepository(t).setUp("  tested: {trigger: pull_request, engine: claude, output: patch, check: 'false', prompt: Go.}")
	r.engine(`echo 'It is high enough.'`)
	r.has(r.comment("claude", owner, approved).want(allGreen, "comment"), "The agent changed nothing.", "It is high enough.")
	r.push("tested", repoName).want("agent:success apply:success")
}

func TestWithoutTheSettingForPullRequests(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(edit)
	r.forbidden = []fakehub.Op{fakehub.OpCreatePull}
	answer := r.comment("claude", owner, approved).want(applyFailed, "push gh-safe/claude-pr7-101", "comment")
	r.has(answer, "/compare/feature...gh-safe/claude-pr7-101", "gh run download")
}

func TestAConflictCanBeReplayed(t *testing.T) {
	r := newRepository(t).setUp("  fix: {trigger: comment, engine: claude, check: 'false', prompt: Go.}")
	head := r.Pull.Head()
	r.engine(edit + "; echo new > new.go")
	r.before["apply"] = func() { r.commit("feature", "retry.go", "package widgets\n") }

	run := r.comment("fix", owner, "@fix\n"+phrase)
	answer := run.want(applyFailed, "comment")
	replay := regexp.MustCompile(`(?m)^.*gh run download .*$`).FindString(answer)
	r.has(answer, "The change was not applied.", "retry.go", "gh run download", "Raised it.")
	r.has(run.log, replay)

	r.show("update-ref", "refs/heads/feature", head)
	r.laptop(replay)
	run.want(applyFailed, proposes("fix-pr7-101")[:2]...)
	if !r.Repo.Pull(8).Draft {
		t.Error("the replay forgot that the check failed")
	}
	r.laptop(replay)
	run.want(applyFailed)
}

func TestApplyAsksTheGateAgain(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(edit)
	r.before["apply"] = func() { r.Repo.SetRole(owner, "read") }
	r.has(r.comment("claude", owner, approved).want(applyFailed, "comment"), "the approval does not hold")
}

func TestNoAgentRunsOnAFork(t *testing.T) {
	r := newRepository(t).setUp("")
	fork, err := r.Fork(r.Repo, "stranger/widgets")
	r.check(err)
	r.Pull = r.Repo.AddPullFrom(9, fork, "feature")
	answer := r.comment("claude", owner, approved).want("gate:failure agent:skipped apply:skipped answer:success", "comment")
	r.has(answer, "The agent did not start.", "fork")
	r.push("docs", "stranger/widgets").want("agent:skipped apply:skipped")
	r.push("licence", "stranger/widgets").want("agent:skipped answer:skipped")
}

func TestTheCommenterHearsOfAFailure(t *testing.T) {
	r := newRepository(t).setUp("  broken: {trigger: comment, engine: claude, setup: 'echo ::error::No such package.; false', prompt: Go.}")
	r.engine(`echo '::error::Out of credit.'; exit 1`)
	run := r.comment("claude", owner, approved)
	r.has(run.want(agentFailed, "comment"), "claude failed")
	r.has(run.log, "\n| ::error::Out of credit.")

	run = r.comment("broken", owner, "@broken hello")
	r.has(run.want(agentFailed, "comment"), "setup failed", "No such package.")
	// The runner takes a line for its own command even if the line is indented.
	if command := regexp.MustCompile(`(?m)^\s*::error::No.*`).FindString(run.log); command != "" {
		t.Errorf("the log has %q", command)
	}

	delete(r.secrets, "ANTHROPIC_API_KEY")
	r.has(r.comment("claude", owner, "@claude hello").want(agentFailed, "comment"), "ANTHROPIC_API_KEY is not set")
}
