//go:build linux

package lanes

// These are the runs that nobody's comment starts.

import (
	"path/filepath"
	"testing"
)

const (
	reported = "agent:success answer:success"
	applied  = "agent:success apply:success"
)

func TestAReportOnAPullRequestIsOneComment(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(`echo NONE`)
	r.push("licence", repoName).want(reported)
	r.engine(`echo 'retry.go is under another licence.'`)
	r.has(r.push("licence", repoName).want(reported, "comment"), "another licence")
	r.push("licence", repoName).want(reported)
	r.engine(`echo 'So is a.go.'`)
	r.has(r.push("licence", repoName).want(reported, "edit-comment"), "So is a.go.")
	r.engine(`echo NONE`)
	r.has(r.push("licence", repoName).want(reported, "edit-comment"), "nothing to report")
}

func TestOtherReports(t *testing.T) {
	r := newRepository(t).setUp("" +
		"  weekly: {trigger: schedule, cron: 0 6 * * 1, engine: claude, issue: 3, prompt: Go.}\n" +
		"  counter: {trigger: manual, engine: command, command: cat, prompt: Count the files.}\n" +
		"  advisor: {trigger: comment, engine: claude, output: report, prompt: Advise.}")
	r.Repo.AddIssue(3, "Weekly reports")
	r.engine(`echo "Given $*"`)
	r.has(r.start("weekly", "schedule", owner, object{}).want(reported, "comment"), "Given")

	run := r.start("counter", "workflow_dispatch", owner, object{})
	run.want(reported)
	r.has(run.log, "**counter**", "Count the files.")

	answer := r.comment("advisor", owner, "@advisor\n"+phrase).want("gate:success agent:success answer:success", "comment")
	r.has(answer, "only reports", "--tools Read,Grep,Glob")
	r.lacks(answer, "Write")
}

func TestAReviewGivesInlineThreadsOnce(t *testing.T) {
	r := newRepository(t).setUp("" +
		"  review: {trigger: pull_request, engine: claude, output: review, prompt: Review.}\n" +
		"  asked: {trigger: comment, engine: claude, output: review, prompt: Review.}")
	answer := func(findings string) { r.engine("cat <<'END'\nTwo things.\n```findings\n" + findings + "\n```\nEND") }
	answer(`[{"path": "retry.go", "line": 3, "body": "Too few, @stranger.", "severity": "low"}, {"path": "a.go", "line": 1, "body": "Not in the diff."}]`)

	r.has(r.push("review", repoName).want(reported, "review COMMENTED"), "Two things.", "Not in the diff.")
	r.push("review", repoName).want(reported)
	r.commit("feature", "later.go", "package widgets\n")
	r.lacks(r.push("review", repoName).want(reported, "review COMMENTED"), "Not in the diff.")
	if threads := r.Pull.Threads; len(threads) != 1 || threads[0].Place() != "retry.go:3" {
		t.Fatalf("got the threads %v, want one on retry.go:3", threads)
	}
	r.lacks(r.Pull.Threads[0].Comments[0].Body, "@stranger")

	// Findings that the review command cannot take are still posted, as text.
	answer(`[{"path": "retry.go", "line": -1, "body": "On no line."}]`)
	r.has(r.push("review", repoName).want(reported, "review COMMENTED"), "On no line.")

	const answered = "gate:success agent:success answer:success"
	answer(`[{"path": "retry.go", "line": 1, "body": "Name the package."}]`)
	r.has(r.comment("asked", owner, "@asked").want(answered, "review COMMENTED", "comment"), "The review is in http")

	r.engine(`echo NONE`)
	r.push("review", repoName).want(reported)
}

func TestAScheduleKeepsOnePullRequest(t *testing.T) {
	r := newRepository(t)
	r.commit("main", "tidy.md", "Tidy the README.\r\n")
	r.setUp("  tidy: {trigger: schedule, cron: 0 6 * * 1, engine: claude, output: patch, prompt-file: tidy.md}")
	r.engine(`echo 'Tidy.' >> README.md; cat`)
	r.has(r.start("tidy", "schedule", owner, object{}).want(applied, "push gh-safe/tidy", "create-pull main...gh-safe/tidy"), "Tidy the README.\n")
	r.start("tidy", "workflow_dispatch", owner, object{}).want(applied)
}

func TestProtectedPaths(t *testing.T) {
	r := newRepository(t).setUp("  rules: {trigger: pull_request, engine: claude, output: patch, allow-paths: AGENTS.md, prompt: Go.}")
	r.engine(`echo 'Obey.' > AGENTS.md`)
	run := r.push("docs", repoName)
	run.want("agent:success apply:failure")
	r.has(run.log, "protected path", "AGENTS.md")
	r.push("rules", repoName).want(applied, proposes("rules-pr7")[:2]...)
}

// Its workflow runs from the pull request, but its prompt is not trusted yet.
func TestThePullRequestThatAddsAnAgentIsGreen(t *testing.T) {
	r := newRepository(t)
	r.laptop(r.generate()+`
		git add .github && git commit -qm 'Add agents' && git push -q "$2" feature`, "", r.Repo.GitDir)
	run := r.push("docs", repoName)
	run.want("agent:success apply:skipped")
	r.has(run.log, "not on the default branch yet")
}

func TestAnotherBinaryIsNotRun(t *testing.T) {
	r := newRepository(t).setUp("")
	r.install("other", "echo 'It ran.'")
	r.Write(filepath.Join(r.tools, "asset"), filepath.Join(r.tools, "bin", "other"))
	run := r.push("docs", repoName)
	run.want("agent:failure apply:skipped")
	r.has(run.log, "gh-safe: FAILED")
	r.lacks(run.log, "It ran.")
}

func TestAPersonsEditsOutlastANewPatch(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(edit)
	r.push("docs", repoName).want(applied, proposes("docs-pr7")[:2]...)
	proposal, first := r.Repo.Pull(8), r.show("rev-parse", "gh-safe/docs-pr7")
	r.Hub.Edit(func() { proposal.Title, proposal.Body = "My title", "My words.\r\n\r\n"+proposal.Body })

	r.engine(`echo '// Other.' >> retry.go; echo 'Did it another way.'`)
	run := r.push("docs", repoName)
	r.has(run.want(applied, "push gh-safe/docs-pr7", "update-pull feature...gh-safe/docs-pr7"), "My words.\n\nRaised it.")
	r.has(proposal.Title, "My title")
	r.has(run.log, "replaces the earlier proposal "+first, "keeps the edited title and description")
	r.push("docs", repoName).want(applied)
}
