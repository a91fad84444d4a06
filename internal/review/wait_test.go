package review

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/review/bot"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
	"gh-safe/origin"
)

// waiting runs a default wait for Copilot on a fake clock.
func waiting(t *testing.T, scene func(*fakehub.Hub, *fakehub.Pull), check func(*testing.T, *fakehub.Hub, Result, error, time.Duration)) {
	waitingFor(t, "@copilot", scene, check)
}

// waitingFor waits for a reviewer, or for the checks if the reviewer is empty.
func waitingFor(t *testing.T, reviewer string, scene func(*fakehub.Hub, *fakehub.Pull), check func(*testing.T, *fakehub.Hub, Result, error, time.Duration)) {
	t.Setenv("GH_TOKEN", fakehub.Token)
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		hub := fakehub.New()
		defer hub.Close()
		scene(hub, hub.AddRepo("acme/widgets").AddPull(7, "feature"))
		ignore := func(string) {}
		client, err := github.Connect("github.com", github.Options{Notify: ignore, Transport: hub.Transport()})
		if err != nil {
			t.Fatal(err)
		}
		w := Wait{
			Find: func(ctx context.Context) (Subject, error) {
				pull, err := client.Pull(ctx, origin.Repo{Host: "github.com", Owner: "acme", Name: "widgets"}, 7, Everything)
				return Subject{client, pull, "7"}, err
			},
			Checkout: origin.New(git.Runner{}, nil), Reviewers: []github.Actor{bot.ParseActor(reviewer)},
			Timeout: 30 * time.Minute, Interval: 15 * time.Second, Progress: ignore, Notice: ignore,
		}
		if reviewer == "" {
			w.Reviewers, w.Checks = nil, true
		}
		began := time.Now()
		reviewed, err := w.Run(t.Context())
		check(t, hub, reviewed, err, time.Since(began))
	})
}

func reviewLater(pull *fakehub.Pull, after time.Duration) {
	pull.AddRequest(fakehub.Copilot)
	time.AfterFunc(after, func() { pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot)) })
}

func TestWaitPollsWithTheSmallQuery(t *testing.T) {
	waiting(t, func(_ *fakehub.Hub, pull *fakehub.Pull) { reviewLater(pull, 10*time.Minute-time.Second) },
		func(t *testing.T, hub *fakehub.Hub, reviewed Result, err error, took time.Duration) {
			large := slices.DeleteFunc(hub.Requests(), func(r fakehub.Request) bool { return strings.Contains(r.Query, "query Pulse") })
			if err != nil || took != 10*time.Minute || len(large) != 2 || reviewed.Digest.Reviews[0].Body != "Overview" {
				t.Errorf("%v after %s and %d large queries", err, took, len(large))
			}
		})
}

func TestWaitPollsChecksWithTheSmallQuery(t *testing.T) {
	waitingFor(t, "", func(_ *fakehub.Hub, pull *fakehub.Pull) {
		pull.AddCheck(fakehub.Check{Name: "test", State: "IN_PROGRESS"})
		time.AfterFunc(10*time.Minute-time.Second, func() { pull.AddCheck(fakehub.Check{Name: "test", State: "SUCCESS"}) })
	}, func(t *testing.T, hub *fakehub.Hub, result Result, err error, took time.Duration) {
		large := slices.DeleteFunc(hub.Requests(), func(r fakehub.Request) bool { return strings.Contains(r.Query, "query ChecksPulse") })
		if err != nil || result.Ending != Done || took != 10*time.Minute || len(large) != 7 {
			t.Errorf("%v, %v after %s and %d large queries", result.Ending, err, took, len(large))
		}
	})
}

func TestWaitSurvivesOutagesAndRateLimits(t *testing.T) {
	for _, fault := range []fakehub.Fault{
		{Kind: fakehub.BadGatewayBefore, Times: 40},
		{Kind: fakehub.HangBefore, Nth: 3, Times: 5},
		{Kind: fakehub.SecondaryLimit, Nth: 2, Wait: time.Minute},
		{Kind: fakehub.PrimaryLimit, Wait: 20 * time.Minute},
	} {
		waiting(t, func(hub *fakehub.Hub, pull *fakehub.Pull) {
			hub.Inject(fault)
			reviewLater(pull, time.Minute)
		}, func(t *testing.T, _ *fakehub.Hub, r Result, err error, _ time.Duration) {
			if err != nil || r.Ending != Done {
				t.Errorf("%s: %v", fault.Kind, err)
			}
		})
	}
}

func TestWaitGivesUp(t *testing.T) {
	for want, scene := range map[time.Duration]func(*fakehub.Hub, *fakehub.Pull){
		5 * time.Minute: func(*fakehub.Hub, *fakehub.Pull) {},
		2 * time.Minute: func(_ *fakehub.Hub, pull *fakehub.Pull) { // the request was for the commit before
			pull.AddRequest(fakehub.Copilot)
			old := pull.Head()
			pull.HeadRepo.Push("feature")
			time.AfterFunc(61*time.Second, func() { pull.AddReview(fakehub.Commented, "Old", fakehub.By(fakehub.Copilot), fakehub.On(old)) })
		},
		30 * time.Minute: func(_ *fakehub.Hub, pull *fakehub.Pull) { pull.AddRequest(fakehub.Copilot) },
	} {
		waiting(t, scene, func(t *testing.T, _ *fakehub.Hub, r Result, err error, took time.Duration) {
			if err != nil || r.Ending != TimedOut && r.Ending != Unasked || took != want {
				t.Errorf("%v after %s, want %s", err, took, want)
			}
		})
	}
}

func TestAReviewIsFoundUnderABatchOfReplies(t *testing.T) {
	waiting(t, func(_ *fakehub.Hub, pull *fakehub.Pull) {
		pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot))
		thread := pull.AddThread("a.go", 1, "Finding")
		for i := range 250 {
			thread.AddReply("Fixed.", fakehub.By(fakehub.Maintainer))
			pull.AddCheck(fakehub.Check{Name: strings.Repeat("x", i+1), State: "SUCCESS"})
		}
	}, func(t *testing.T, _ *fakehub.Hub, reviewed Result, err error, _ time.Duration) {
		if d := reviewed.Digest; err != nil || len(d.Reviews) != 1 || len(d.Checks) != 250 {
			t.Errorf("%d reviews and %d checks: %v", len(d.Reviews), len(d.Checks), err)
		}
	})
}

func TestWhatWasSaidDuringTheFixesIsInTheNextDigest(t *testing.T) {
	waiting(t, func(_ *fakehub.Hub, pull *fakehub.Pull) {
		for _, said := range []string{"Two rounds ago", "During the fixes"} {
			pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot))
			pull.AddComment(said)
			time.Sleep(time.Minute)
			pull.HeadRepo.Push("feature")
		}
		pull.AddReview(fakehub.Commented, "Overview", fakehub.By(fakehub.Copilot))
	}, func(t *testing.T, _ *fakehub.Hub, reviewed Result, err error, _ time.Duration) {
		if said := reviewed.Digest.Comments; err != nil || len(said) != 2 || said[0].Extent != Start || said[1].Extent != Whole {
			t.Errorf("%v, %v", said, err)
		}
	})
}

func TestADeclineInTheConversation(t *testing.T) {
	waiting(t, func(_ *fakehub.Hub, pull *fakehub.Pull) {
		pull.AddComment("Copilot was unable to review this pull request.", fakehub.By(fakehub.Copilot))
	}, func(t *testing.T, _ *fakehub.Hub, r Result, err error, _ time.Duration) {
		if err != nil || r.Ending != WasDeclined {
			t.Error(err)
		}
	})
}

func TestTheCheckoutThatPushedKnowsTheHeadFirst(t *testing.T) {
	w := world.Enter(t)
	run := func(args ...string) string {
		out, err := w.Git(args...)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(out)
	}
	old := run("rev-parse", "HEAD")
	checkout, err := origin.Open(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	headRepo, _ := checkout.Origin()
	headWhenGitHubSays := func(tip string) string {
		return Locate(t.Context(), checkout, &github.Pull{Issue: &github.Issue{}, State: "OPEN", Head: github.Head{Repo: headRepo, Branch: "feature", OID: old, Tip: tip}}, time.Now()).Head
	}

	run("commit", "--amend", "-m", "reworded")
	if got := headWhenGitHubSays(old); got != old {
		t.Errorf("before the push: %s", got)
	}
	run("push", "--force")
	if got, want := headWhenGitHubSays(old), run("rev-parse", "HEAD"); got != want {
		t.Errorf("after the push: %s, want %s", got, want)
	}
	theirs := strings.Repeat("c", 40)
	if got := headWhenGitHubSays(theirs); got != theirs {
		t.Errorf("after somebody else's push: %s", got)
	}
	if headRepo.Owner = "stranger"; headWhenGitHubSays(old) != old {
		t.Error("origin's branch was taken for a fork's of the same name")
	}
}
