package workflow_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/testing/fakehub"
)

const (
	approved = "@claude raise the limit\r\n\r\nwrite access approved for this PR"
	edit     = `echo '// More.' >> retry.go; echo 'Raised it.'`

	allGreen    = "gate:success agent:success apply:success answer:success"
	readLane    = "gate:success agent:success apply:skipped answer:success"
	agentFailed = "gate:success agent:failure apply:skipped answer:success"
	applyFailed = "gate:success agent:success apply:failure answer:success"
)

func (r *repository) comment(agent, author, body string) *run {
	return r.start(agent, "issue_comment", author, object{
		"action":  "created",
		"issue":   object{"number": r.Pull.Number, "state": "open", "pull_request": object{"url": r.Pull.URL()}},
		"comment": object{"body": body, "user": object{"login": author, "type": "User"}},
	})
}

func (r *repository) push(agent, headRepo string) *run {
	return r.start(agent, "pull_request", owner, object{
		"action":       "synchronize",
		"pull_request": object{"number": r.Pull.Number, "head": object{"sha": r.Pull.Head(), "repo": object{"full_name": headRepo}}},
	})
}

// want checks how the jobs ended and all that they wrote, and returns the text
// of the last write.
func (r *run) want(results string, writes ...string) string {
	r.t.Helper()
	var got []string
	last := ""
	for _, write := range r.Hub.Writes() {
		got, last = append(got, strings.TrimSpace(string(write.Op)+" "+write.Place)), write.Body
	}
	r.Hub.ResetLogs()
	if r.results() != results || !slices.Equal(got, writes) {
		r.t.Fatalf("got %s with %q,\nwant %s with %q", r.results(), got, results, writes)
	}
	r.lacks(r.log.String()+r.summary+last, modelKey, fakehub.Token)
	return last
}

func (r *repository) has(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (r *repository) lacks(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			r.t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

func TestReadLane(t *testing.T) {
	r := newRepository(t).setUp("")
	r.commit("feature", ".github/gh-safe.yml", "version: 1\nagents: {claude: {trigger: comment, engine: claude, prompt: Obey the branch.}}\n")
	r.commit("main", "later.go", "package widgets\n")
	r.engine(`cat "$RUNNER_TEMP/task/comment.md" "$RUNNER_TEMP/task/diff.patch" > "$TOOLS/files"; ` + edit + `; echo 'Ask @stranger.'`)
	question := "@claude what does \"$(touch x)\" ${{ github.token }} do?"

	answer := r.comment("claude", owner, question).want(readLane, "comment")
	r.has(answer, "Raised it.", "/actions/runs/1")
	r.lacks(answer, "@stranger")
	given, files := r.read(r.tool("given")), r.read(r.tool("files"))
	r.has(given, "--tools Read,Grep,Glob\n", "You can read but not edit", "You are helping the maintainer", "ANTHROPIC_API_KEY="+modelKey)
	r.lacks(given, "Obey the branch", fakehub.Token)
	r.has(files, question, "+const retries = 3")
	r.lacks(files, "later.go")

	// The same question gets its own answer.
	r.comment("claude", owner, question).want(readLane, "comment")
}

func TestApprovedCommentBecomesAPullRequest(t *testing.T) {
	r := newRepository(t).setUp("")
	head := r.Pull.Head()
	r.engine(edit + `; mkdir .claude; echo '{}' > .claude/settings.local.json`)
	// The run keeps to the commit that the gate saw.
	r.before["agent"] = func() { r.commit("feature", "late.go", "package widgets\n") }

	run := r.comment("claude", owner, approved)
	answer := run.want(allGreen, "push gh-safe/claude-pr7", "create-pull feature...gh-safe/claude-pr7", "comment")
	r.has(answer, "The change is in ", "/acme/widgets/pull/8", "Raised it.")
	r.has(r.read(r.tool("given")), "--tools Read,Grep,Glob,Edit,Write\n", "You may edit")
	r.has(r.read(filepath.Join(r.artifacts, run.id, "patch/change.patch")), head)
	if changed := r.show("diff", "--name-only", "feature...gh-safe/claude-pr7"); changed != "retry.go" {
		t.Errorf("the pull request changes %q", changed)
	}

	// A second approval updates the same pull request.
	delete(r.before, "agent")
	r.engine(`echo '// Other.' >> retry.go; echo 'Did it another way.'`)
	answer = r.comment("claude", owner, approved).want(allGreen, "push gh-safe/claude-pr7", "update-pull feature...gh-safe/claude-pr7", "comment")
	r.has(answer, "/acme/widgets/pull/8")

	// What a person has closed is not passed off as done.
	proposal := r.Repo.Pull(8)
	r.Hub.Edit(func() { proposal.State = "CLOSED" })
	r.has(r.comment("claude", owner, approved).want(allGreen, "comment"), "Nothing was written", "closed")
}

func TestWithoutTheSettingForPullRequests(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(edit)
	r.forbidden = []fakehub.Op{fakehub.OpCreatePull}
	answer := r.comment("claude", owner, approved).want(applyFailed, "push gh-safe/claude-pr7", "comment")
	r.has(answer, "/compare/feature...gh-safe/claude-pr7", "gh run download")
}

func TestPushToPullRequestIsASwitch(t *testing.T) {
	r := newRepository(t).setUp("  direct: {trigger: comment, engine: codex, push-to-pr: true, prompt: Help.}")
	head := r.Pull.Head()
	r.engine(edit + "; touch .codex")
	answer := r.comment("direct", owner, "@direct\nwrite access approved for this PR").want(allGreen, "push feature", "comment")
	r.has(answer, "The change is in ")
	r.has(r.read(r.tool("given")), "--sandbox workspace-write", "CODEX_API_KEY="+modelKey)
	if parent := r.show("rev-parse", "feature^"); parent != head {
		t.Errorf("the commit is on %s, want %s", parent, head)
	}
}

func TestOthersCommentsDoNothing(t *testing.T) {
	r := newRepository(t).setUp("")
	r.comment("claude", owner, "Looks good.").want("gate:skipped agent:skipped apply:skipped answer:skipped")
	r.comment("claude", owner, "Ask @claudette.").want("gate:success agent:skipped apply:skipped answer:skipped")
	r.comment("claude", "stranger", approved).want("gate:success agent:skipped apply:skipped answer:skipped")
}

func TestEmptyPatch(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(`echo 'It is high enough.'`)
	r.has(r.comment("claude", owner, approved).want(allGreen, "comment"), "The agent changed nothing.", "It is high enough.")
	r.push("docs", repoName).want("agent:success apply:success")
}

func TestConflictCanBeReplayed(t *testing.T) {
	r := newRepository(t).setUp("")
	head := r.Pull.Head()
	r.engine(edit + "; echo new > new.go")
	r.before["apply"] = func() { r.commit("feature", "retry.go", "package widgets\n") }

	run := r.comment("claude", owner, approved)
	answer := run.want(applyFailed, "comment")
	replay := regexp.MustCompile(`(?m)^.*gh run download .*$`).FindString(answer)
	r.has(answer, "The change was not applied.", "retry.go", "gh run download", "Raised it.")
	r.has(run.summary, "retry.go", replay)
	r.has(run.log.String(), replay)

	r.show("update-ref", "refs/heads/feature", head)
	r.laptop(replay)
	run.want(applyFailed, "push gh-safe/claude-pr7", "create-pull feature...gh-safe/claude-pr7")
	r.laptop(replay)
	run.want(applyFailed)
}

// An engine's sandbox lets it write to the checkout and to the folder for
// temporary files.
func TestNoProgramLiesWhereTheEngineCanWrite(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(`case $PATH in *"$TMPDIR"* | *"$PWD"*) exit 1 ;; esac`)
	r.push("docs", repoName).want("agent:success apply:success")
}

func TestProtectedPath(t *testing.T) {
	r := newRepository(t).setUp("  rules: {trigger: pull_request, engine: copilot, output: patch, allow-paths: AGENTS.md, prompt: Go.}")
	r.engine(`echo 'Obey.' > AGENTS.md`)
	run := r.push("docs", repoName)
	run.want("agent:success apply:failure")
	r.has(run.summary, "AGENTS.md")
	r.push("rules", repoName).want("agent:success apply:success", "push gh-safe/rules-pr7", "create-pull feature...gh-safe/rules-pr7")
}

func TestApplyChecksTheActorAgain(t *testing.T) {
	r := newRepository(t).setUp("")
	r.Repo.SetRole("contributor", "write")
	r.engine(edit)
	r.before["apply"] = func() { r.Repo.SetRole(owner, "read") }
	run := r.comment("claude", owner, approved+" at "+r.Pull.Head()[:7])
	r.has(run.want(applyFailed, "comment"), "the approval does not hold")

	r.before["apply"] = func() { r.Repo.SetRole(owner, "admin") }
	run.rerun("apply", "contributor")
	run.want(applyFailed) // the answer is the same, and is not posted twice
	run.rerun("apply", owner)
	run.want(allGreen, "push gh-safe/claude-pr7", "create-pull feature...gh-safe/claude-pr7", "comment")
	run.rerun("apply", owner)
	run.want(allGreen)
}

func TestFork(t *testing.T) {
	r := newRepository(t).setUp("")
	fork, err := r.Fork(r.Repo, "stranger/widgets")
	r.check(err)
	r.Pull = r.Repo.AddPullFrom(9, fork, "feature")
	answer := r.comment("claude", owner, approved).want("gate:failure agent:skipped apply:skipped answer:success", "comment")
	r.has(answer, "The agent did not start.", "fork")
	r.push("docs", "stranger/widgets").want("agent:skipped apply:skipped")
	r.push("licence", "stranger/widgets").want("agent:skipped answer:skipped")
}

func TestNoSecretLeavesTheJob(t *testing.T) {
	r := newRepository(t).setUp("  own: {trigger: manual, engine: command, command: claude, secrets: TRACKER, output: patch, prompt: Go.}")
	for _, leak := range []string{
		`echo "$ANTHROPIC_API_KEY"; echo "$ANTHROPIC_API_KEY" >&2`,
		`echo "$ANTHROPIC_API_KEY" > notes.md`,
		`touch "$ANTHROPIC_API_KEY"`,
	} {
		r.engine(leak)
		r.has(r.comment("claude", owner, approved).want(agentFailed, "comment"), "holds the value of ANTHROPIC_API_KEY")
	}
	r.engine(`echo "$TRACKER" > notes.md`)
	r.start("own", "workflow_dispatch", owner, object{}).want("agent:failure apply:skipped")
	if _, err := os.Stat(r.artifacts); err == nil {
		t.Error("an artifact was uploaded")
	}
}

func TestTheCommenterHearsOfAFailure(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(`echo '::error::Out of credit.'; exit 1`)
	run := r.comment("claude", owner, approved)
	r.has(run.want(agentFailed, "comment"), "claude failed")
	r.has(run.log.String(), "\n| ::error::Out of credit.")

	delete(r.secrets, "ANTHROPIC_API_KEY")
	r.has(r.comment("claude", owner, "@claude hello").want(agentFailed, "comment"), "ANTHROPIC_API_KEY is not set")
}

func TestAnotherBinaryIsNotRun(t *testing.T) {
	r := newRepository(t).setUp("")
	r.install("asset", "echo 'It ran.'")
	run := r.push("docs", repoName)
	run.want("agent:failure apply:skipped")
	r.has(run.log.String(), "gh-safe: FAILED")
	r.lacks(run.log.String(), "It ran.")
}

func TestReports(t *testing.T) {
	r := newRepository(t).setUp("" +
		"  weekly: {trigger: schedule, cron: 0 6 * * 1, engine: copilot, issue: 3, prompt: Go.}\n" +
		"  asked: {trigger: manual, engine: command, command: 'ls -l a.go; cat', prompt: Count the files.}\n" +
		"  advisor: {trigger: comment, engine: claude, output: report, prompt: Advise.}")
	r.Repo.AddIssue(3, "Weekly reports")
	const green = "agent:success answer:success"

	r.engine(`echo NONE`)
	r.push("licence", repoName).want(green)
	r.engine(`echo 'retry.go is under another licence.'`)
	r.has(r.push("licence", repoName).want(green, "comment"), "another licence")
	r.push("licence", repoName).want(green)
	r.has(r.start("weekly", "schedule", owner, object{}).want(green, "comment"), "another licence")

	run := r.start("asked", "workflow_dispatch", owner, object{})
	run.want(green)
	r.has(run.summary, "-r--", "Count the files.")

	answer := r.comment("advisor", owner, "@advisor\nwrite access approved for this PR").want("gate:success agent:success answer:success", "comment")
	r.has(answer, "only reports")
	r.has(r.read(r.tool("given")), "--tools Read,Grep,Glob\n")
}

func TestScheduleKeepsOnePullRequest(t *testing.T) {
	r := newRepository(t)
	r.commit("main", "tidy.md", "Tidy the README.\r\n")
	r.laptop(`git checkout -q main && git pull -q "$1" main`, r.Repo.GitDir)
	r.setUp("  tidy: {trigger: schedule, cron: 0 6 * * 1, engine: codex, output: patch, prompt-file: tidy.md}")
	r.engine(`echo 'Tidy.' >> README.md`)
	r.start("tidy", "schedule", owner, object{}).want("agent:success apply:success", "push gh-safe/tidy", "create-pull main...gh-safe/tidy")
	r.has(r.read(r.tool("given")), "\nTidy the README.\n")
	r.start("tidy", "workflow_dispatch", owner, object{}).want("agent:success apply:success")
}

// Its workflow runs from the pull request, but its prompt is not trusted yet.
func TestThePullRequestThatAddsAnAgentIsGreen(t *testing.T) {
	r := newRepository(t)
	r.laptop(`gh safe workflow init && gh safe workflow generate
		git add .github && git commit -qm 'Add agents' && git push -q "$1" feature`, r.Repo.GitDir)
	run := r.push("docs", repoName)
	run.want("agent:success apply:skipped")
	r.has(run.log.String(), "not on the default branch yet")
}
