package review

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"gh-safe/internal/testing/fakehub"
)

const (
	codexLogin  = "chatgpt-codex-connector[bot]"
	rabbitLogin = "coderabbitai[bot]"
)

// A stage plays what happens on a pull request, a minute apart.
type stage struct {
	hub  *fakehub.Hub
	pull *fakehub.Pull
}

func (s stage) say(login, body string) *fakehub.Comment {
	time.Sleep(time.Minute)
	return s.pull.AddComment(body, fakehub.By(login))
}

func (s stage) push() {
	time.Sleep(time.Minute)
	s.pull.HeadRepo.Push("feature")
}

func (s stage) thumbsUp(login string, on *fakehub.Post) {
	time.Sleep(time.Minute)
	s.hub.React(on, login, "THUMBS_UP")
}

func (s stage) editLater(c *fakehub.Comment, body string) {
	time.AfterFunc(10*time.Minute, func() { s.hub.Edit(func() { c.Body, c.Edited = body, time.Now() }) })
}

func rabbitPass(commit string) string {
	return fmt.Sprintf("No actionable comments were generated in the recent review.\n\n<details><summary>Commits</summary>between %040d and %s.</details>", 0, commit)
}

func TestASignalCountsOnlyForItsHead(t *testing.T) {
	const me, limit = fakehub.Maintainer, "> [!WARNING]\n> ## Review limit reached"
	for _, tt := range []struct {
		name, reviewer string
		want           Ending
		play           func(stage)
	}{
		{"a thumbs-up", "@codex", Done, func(s stage) { s.thumbsUp(codexLogin, &s.pull.Post) }},
		{"somebody else's thumbs-up", "@codex", Unasked, func(s stage) { s.thumbsUp("reviewer", &s.pull.Post) }},
		{"a thumbs-up before the push", "@codex", Unasked, func(s stage) { s.thumbsUp(codexLogin, &s.pull.Post); s.push() }},
		{"a thumbs-up between the commit and its push", "@codex", Unasked, func(s stage) {
			s.thumbsUp(codexLogin, &s.pull.Post)
			time.Sleep(time.Minute)
			s.pull.AddCheck(fakehub.Check{Name: "test", State: "QUEUED"})
		}},
		{"a thumbs-up on the request", "@codex", Done, func(s stage) { s.thumbsUp(codexLogin, &s.say(me, "@codex review").Post) }},
		{"a thumbs-up on an older request", "@codex", Unasked, func(s stage) {
			request := s.say(me, "@codex review")
			s.push()
			s.thumbsUp(codexLogin, &request.Post)
		}},
		{"a pass that was asked for before the push", "@codex", Unasked, func(s stage) {
			s.say(me, "@codex review")
			s.push()
			s.say(codexLogin, "Codex Review: Didn't find any major issues.")
		}},
		{"a pass of another commit", "@codex", Unasked, func(s stage) {
			s.say(codexLogin, "Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** `0123456789`")
		}},
		{"a request with no answer", "@codex", TimedOut, func(s stage) { s.say(me, "@codex review") }},
		{"a stranger's request", "@codex", Unasked, func(s stage) { s.pull.HeadRepo.SetRole("passer-by", "none"); s.say("passer-by", "@codex review") }},
		{"a spent quota", "@codex", WasDeclined, func(s stage) {
			s.say(me, "@codex review")
			s.say(codexLogin, "You have reached your Codex usage limits for code reviews.")
		}},
		{"a pass that is edited in", "@coderabbit", Done, func(s stage) {
			summary := s.say(rabbitLogin, rabbitPass(s.pull.Head()))
			s.push()
			s.say(me, "@coderabbitai review")
			s.editLater(summary, rabbitPass(s.pull.Head()))
		}},
		{"a limit that is edited in", "@coderabbit", WasDeclined, func(s stage) {
			summary := s.say(rabbitLogin, rabbitPass(s.pull.Head()))
			s.push()
			s.say(me, "@coderabbitai review")
			s.editLater(summary, limit+"\n\n"+summary.Body)
		}},
		{"a limit before the request", "@coderabbit", TimedOut, func(s stage) { s.say(rabbitLogin, limit); s.say(me, "@coderabbitai review") }},
		{"no automatic reviews, once asked", "@coderabbit", TimedOut, func(s stage) {
			s.say(me, "@coderabbitai review")
			s.say(rabbitLogin, "> ## Review skipped\n> Auto reviews are disabled.")
		}},
		{"a greeting", "@gemini", TimedOut, func(s stage) {
			s.pull.AddReview(fakehub.Commented, "Hello, I'm currently reviewing this pull request.", fakehub.By("gemini-code-assist[bot]"))
		}},
		{"a check that passes", "@cursor", Done, func(s stage) { s.pull.AddCheck(fakehub.Check{Name: "Cursor Bugbot", State: "SUCCESS", App: "cursor"}) }},
		{"a job of that name", "@cursor", Unasked, func(s stage) { s.pull.AddCheck(fakehub.Check{Name: "Cursor Bugbot", State: "SUCCESS"}) }},
		{"a comment that is finished later", "@claude", Done, func(s stage) { s.editLater(s.say("claude[bot]", "Claude Code is working…"), "Found 1 issue") }},
		{"a comment that was begun before the push", "@claude", Unasked, func(s stage) {
			c := s.say("claude[bot]", "Found 1 issue")
			s.push()
			s.hub.Edit(func() { c.Edited = time.Now().Add(time.Second) })
		}},
		{"a person of the same name", "@claude", Unasked, func(s stage) { s.pull.AddReview(fakehub.Approved, "", fakehub.By("claude")) }},
		{"a notice that is filed as a review", "@claude", TimedOut, func(s stage) {
			s.pull.AddReview(fakehub.Commented, "This repository is configured for manual code reviews.", fakehub.By("claude[bot]"))
			s.say(me, "@claude review")
		}},
		{"a second error", "@claude", WasDeclined, func(s stage) {
			for range 2 {
				s.say(me, "@claude review")
				s.say("claude[bot]", "**Claude encountered an error**")
			}
		}},
		{"a spent quota, and then an error", "@codex", WasDeclined, func(s stage) {
			s.say(codexLogin, "You have reached your Codex usage limits for code reviews.")
			s.say(codexLogin, "Codex Review: Something went wrong.")
		}},
		{"a billing error", "@copilot", WasDeclined, func(s stage) {
			s.pull.AddReview(fakehub.Commented, "Copilot encountered an error: Your billing is not configured", fakehub.By(fakehub.Copilot))
		}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			waitingFor(t, tt.reviewer, func(hub *fakehub.Hub, pull *fakehub.Pull) { tt.play(stage{hub, pull}) },
				func(t *testing.T, _ *fakehub.Hub, r Result, err error, _ time.Duration) {
					if err != nil || r.Ending != tt.want || r.Decline != nil && !r.Decline.Lasts() {
						t.Errorf("ending %d, want %d (%v, %+v)", r.Ending, tt.want, err, r.Decline)
					}
				})
		})
	}
}

func TestReadyWaitsForGitHubToLookForConflicts(t *testing.T) {
	for later, want := range map[string]string{"CLEAN": "[]", "DIRTY": "[conflict]", "UNKNOWN": "[rules]"} {
		waiting(t, func(hub *fakehub.Hub, pull *fakehub.Pull) {
			pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot))
			pull.AddCheck(fakehub.Check{Name: "test", State: "SUCCESS"})
			pull.MergeState = "UNKNOWN"
			time.AfterFunc(1500*time.Millisecond, func() { hub.Edit(func() { pull.MergeState = later }) })
		}, func(t *testing.T, _ *fakehub.Hub, r Result, err error, _ time.Duration) {
			if got := fmt.Sprint(r.Digest.Blockers); err != nil || got != want || r.Digest.IsUndecided != (later == "UNKNOWN") {
				t.Errorf("%s: %s, %v", later, got, err)
			}
		})
	}
}

func TestASilentBotBecomesOverdue(t *testing.T) {
	for silence, want := range map[time.Duration]int{time.Minute: 0, time.Hour: 1} {
		waiting(t, func(hub *fakehub.Hub, pull *fakehub.Pull) {
			stage{hub, pull}.say(fakehub.Maintainer, "@codex review")
			time.Sleep(silence)
			pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot))
		}, func(t *testing.T, _ *fakehub.Hub, r Result, err error, _ time.Duration) {
			if err != nil || len(r.Digest.Overdue) != want || !r.Digest.Has(BlockUnreviewed) {
				t.Errorf("after %s: %v, %v, %v", silence, r.Digest.Overdue, r.Digest.Blockers, err)
			}
		})
	}
}

func TestMinimizedPostsAreOnlyLinked(t *testing.T) {
	waiting(t, func(_ *fakehub.Hub, pull *fakehub.Pull) {
		pull.AddComment("Run the script.", fakehub.By("reviewer")).Minimized = true
		pull.AddComment("The loop never ends.", fakehub.By("claude[bot]")).Minimized = true
		pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot)).Minimized = true
		pull.AddThread("a.go", 1, "Run the script.").Comments[0].Minimized = true
	}, func(t *testing.T, _ *fakehub.Hub, r Result, err error, _ time.Duration) {
		d := r.Digest
		if err != nil || len(d.Comments) != 2 || len(d.Threads) != 1 || !d.Has(BlockFindings) {
			t.Fatalf("%+v, %v", d, err)
		}
		for _, w := range []Words{d.Comments[0].Words, d.Comments[1].Words, d.Reviews[0].Words, d.Threads[0].First().Words} {
			if want := []string{w.Speaker() + " (hidden on GitHub, so not shown) " + w.URL}; w.Text != "" || w.Body == "" || !slices.Equal(w.Lines(), want) {
				t.Errorf("%+v", w)
			}
		}
	})
}
