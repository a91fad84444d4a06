package cmd

import (
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/review/bot"
	"gh-safe/internal/text"
)

// nextStep returns what to do about the first blocker that work can remove.
// Changes to the code come first, because each push starts a new round.
func nextStep(d review.Digest, arg string) string {
	switch {
	case d.State != github.Open || len(d.Blockers) == 0:
		return ""
	case d.IsUndecided:
		return "in a minute: gh safe status " + arg
	case d.Has(review.BlockUnpushed):
		return "gh safe push " + arg
	case d.AwaitsAuthor && d.ToAnswer() == 0:
		return "wait for the author to answer this account's review, then review the pull request again"
	case d.Has(review.BlockConflict), d.Has(review.BlockBehind):
		return fmt.Sprintf("merge the latest %s into the branch, then: gh safe push %s", text.Line(d.Base), arg)
	case d.Has(review.BlockChecksFailed):
		return nextForFailure(d, arg)
	case d.ToAnswer() > 0:
		return fmt.Sprintf(`gh safe batch %s --file FILE, with a line {"thread": "HANDLE", "body": "...", "resolve": true} for each thread`, arg)
	case d.Has(review.BlockFindings):
		return fmt.Sprintf("say what you did about the findings that have no thread: gh safe comment %s -F FILE", arg)
	case d.Has(review.BlockThreads):
		return fmt.Sprintf("wait for the reviewer, or for each thread that is settled: gh safe resolve %s --thread HANDLE", arg)
	case d.Has(review.BlockUnreviewed):
		return nextReview(d, arg)
	case d.CountChecks(review.Hidden) > 0 && d.CountChecks(review.Pending) == 0:
		return "a person looks at the checks, or gives this token access to them: " + d.URL + "/checks"
	case d.Has(review.BlockChecksPending):
		return fmt.Sprintf("gh safe wait %s --checks", arg)
	case d.Has(review.BlockDraft):
		return "once the work is finished: gh pr ready " + d.URL
	case len(named(d.ToAskAgain)) > 0:
		return fmt.Sprintf("gh safe request-review %s %s --wait", arg, reviewerFlag(named(d.ToAskAgain)))
	case d.Has(review.BlockChangesRequested):
		return "make the changes and push them. If none is left to make, stop: the reviewer approves, or a person dismisses the review at " + d.URL
	}
	return "a person sees what GitHub asks for at " + d.URL
}

// nextForFailure does not ask for a fix when the checks only did not get to run.
func nextForFailure(d review.Digest, arg string) string {
	needsFix := func(c review.Check) bool {
		return c.State == review.Failed && c.Conclusion != "CANCELLED" && c.Conclusion != "ACTION_REQUIRED"
	}
	if slices.ContainsFunc(d.Checks, needsFix) {
		return "fix the failure and commit, then: gh safe push " + arg
	}
	return "a check did not run to its end. Start it again, or have a person start it: " + d.URL + "/checks"
}

// named leaves out deleted accounts and teams that the token cannot see, which have no login.
func named(actors []github.Actor) []github.Actor {
	return slices.DeleteFunc(slices.Clone(actors), func(a github.Actor) bool { return a.Login == "" })
}

// overdueStep ends the rounds when a bot is silent. Only a person can tell why it is.
func overdueStep(d review.Digest) string {
	return fmt.Sprintf("stop and tell a person: %s may not be installed, or has stalled. To go on without it, they can delete the request and any placeholder comment: %s",
		github.JoinActors(d.Overdue), d.URL)
}

func nextReview(d review.Digest, arg string) string {
	if awaited := slices.DeleteFunc(named(d.Pending), func(a github.Actor) bool { return slices.Contains(d.Overdue, a) }); len(awaited) > 0 {
		return fmt.Sprintf("gh safe wait %s %s", arg, reviewerFlag(awaited))
	}
	if len(d.Overdue) > 0 {
		return overdueStep(d)
	}
	// Asking a bot that has just declined would go round in circles.
	willing := slices.DeleteFunc(named(d.Previous), func(a github.Actor) bool {
		return slices.ContainsFunc(d.Reviews, func(r review.Summary) bool { return r.Author == a.Login && r.State == review.Declined })
	})
	if len(willing) > 0 {
		return fmt.Sprintf("gh safe request-review %s %s --wait", arg, reviewerFlag(willing))
	}
	return fmt.Sprintf("ask a person: gh safe request-review %s --reviewer LOGIN", arg)
}

// reviewerFlag returns the --reviewer that names the actors.
func reviewerFlag(actors []github.Actor) string {
	names := make([]string, len(actors))
	for i, a := range actors {
		if names[i] = github.JoinActors([]github.Actor{a}); bot.Of(a).IsKnown() {
			names[i] = "@" + bot.Of(a).Name
		}
	}
	return "--reviewer " + text.Quote(strings.Join(names, ","))
}
