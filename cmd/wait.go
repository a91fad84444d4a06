package cmd

import (
	"context"
	"slices"
	"time"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/verify/target"
)

type waitOptions struct {
	targetFlags
	waitFlags
	digestFlags
	reviewers []string
	checks    bool
	head      string
}

func newWaitCmd(a *app) *cobra.Command {
	var opts waitOptions
	cmd := &cobra.Command{
		Use:   "wait [<pr>]",
		Short: "Wait until the head is reviewed, or its checks have finished",
		Long: heredoc.Doc(`
			Wait until each reviewer has reviewed the head, then print the digest of
			"gh safe status". It writes nothing.

			A reviewer is a login, ORG/TEAM, or one of @copilot, @codex, @coderabbit,
			@gemini, @cursor and @claude. A bot's clean pass counts also when it is a
			comment or a thumbs-up. An answer about an older commit never counts.

			With --checks, it waits for the head's checks instead. It then waits for
			reviewers only if --reviewer names them.

			The exit code is 6 if a reviewer says that it could not review, and 7 as soon
			as a check fails. It is 8 when time is up, or when nobody has asked the
			reviewer after five minutes.`) + pullHelp,
		Example: examples(`
			$ gh safe wait
			$ gh safe wait --checks
			$ gh safe wait 7 --reviewer @codex,LOGIN --timeout 2h --interval 1m`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.checks && !cmd.Flags().Changed("reviewer") {
				opts.reviewers = nil
			}
			return runWait(cmd.Context(), a, &opts, args)
		},
	}
	cmd.Flags().StringSliceVar(&opts.reviewers, "reviewer", []string{"@copilot"}, "Who to wait for: `logins`, ORG/TEAM, or a bot such as @codex")
	cmd.Flags().BoolVar(&opts.checks, "checks", false, "Wait for the head's checks")
	cmd.Flags().StringVar(&opts.head, "head", "", "Wait for a review of this `commit` instead of the head")
	opts.waitFlags.addFlags(cmd)
	opts.targetFlags.addFlags(cmd)
	opts.digestFlags.addFlags(cmd)
	return cmd
}

func runWait(ctx context.Context, a *app, opts *waitOptions, args []string) error {
	head, err := review.ParseHead(opts.head)
	if err != nil {
		return err
	}
	reviewers, err := review.ParseReviewers(opts.reviewers...)
	if err != nil {
		return err
	}
	if len(reviewers) == 0 && !opts.checks {
		return exit.Failed.Errorf("--reviewer names nobody").Hint("name a reviewer, or wait for the checks with --checks")
	}
	finder, err := a.finder(ctx)
	if err != nil {
		return err
	}
	wait := a.newWait(finder, opts.waitFlags, opts.target(args), reviewers)
	wait.Head, wait.Checks = head, opts.checks
	result, err := wait.Run(ctx)
	if err != nil {
		return err
	}
	if result.Ending == review.Done || result.Ending == review.CheckFailed || result.Ending == review.ChecksHidden {
		if err := a.showDigest(ctx, opts.digestFlags, result.Subject, result.Digest); err != nil {
			return err
		}
	}
	return waitError(wait, result)
}

func (a *app) newWait(finder *target.Finder, f waitFlags, name target.Name, reviewers []github.Actor) *review.Wait {
	return &review.Wait{
		Find:     func(ctx context.Context) (review.Subject, error) { return findSubject(ctx, finder, name) },
		Checkout: finder.Checkout, Reviewers: reviewers,
		Timeout: time.Duration(f.timeout), Interval: time.Duration(f.interval),
		Progress: a.io.Progress, Notice: a.io.Notice,
	}
}

// waitError turns the ending of a wait into an exit code and a next step.
func waitError(w *review.Wait, r review.Result) error {
	arg, head, missing := r.Subject.Arg, git.Short(r.Digest.Head), github.JoinActors(r.Missing)
	ask := "gh safe request-review " + arg + " " + reviewerFlag(r.Missing) + " --wait"
	switch r.Ending {
	case review.Done:
		return nil
	case review.CheckFailed:
		return exit.CheckFailed.Errorf("%s failed on %s", text.Count(r.Digest.CountChecks(review.Failed), "check"), head).
			Hint("%s", nextForFailure(r.Digest, arg))
	case review.ChecksHidden:
		return exit.Failed.Errorf("checks on %s are hidden from this token, so waiting cannot tell how they end", head).
			Hint("a person looks at %s/checks, or gives the token read access to checks and commit statuses", r.Digest.URL)
	case review.WasDeclined:
		err := exit.Declined.Errorf("%s declined to review: %s", r.Missing[0], r.Decline.Text).List(r.Decline.URL)
		const useless = "asking again will not help while that cause lasts"
		switch {
		case r.Decline.Idle:
			return err.Hint("ask with: %s", ask)
		case r.Decline.Lasts() && (r.Digest.IsReviewed() || len(r.Digest.Pending) > 0):
			return err.Hint("%s; go on with the other reviewers: gh safe status %s", useless, arg)
		case r.Decline.Lasts():
			return err.Hint("%s; ask somebody else: gh safe request-review %s --reviewer LOGIN", useless, arg)
		}
		return err.Hint("asking again may help: %s", ask)
	case review.Closed:
		return exit.Failed.Errorf("#%d is %s, and %s has not reviewed its head", r.Digest.Number, r.Digest.State.Word(), missing).
			Hint("see where it stands with: gh safe status %s", arg)
	case review.HeadMoved:
		return exit.Failed.Errorf("%s is not the head, and only the head's checks can be waited for", head).
			Hint("for the present head: gh safe wait %s --checks", arg)
	case review.Unasked:
		return exit.TimedOut.Errorf("nobody has asked %s to review %s", missing, head).Hint("ask with: %s", ask)
	case review.TimedOut:
	}

	var err *exit.Error
	switch {
	case r.Subject.Pull == nil:
		err = exit.TimedOut.Errorf("could not read the pull request in %s", w.Timeout).Hint("run the command again")
	case len(r.Missing) == 0:
		err = exit.TimedOut.Errorf("still waiting for %s after %s", r.Awaited(), w.Timeout).Hint("to go on waiting: gh safe wait %s --checks", arg)
	default:
		err = exit.TimedOut.Errorf("%s has not reviewed %s after %s", missing, head, w.Timeout)
		again := "gh safe wait " + arg + " " + reviewerFlag(r.Missing)
		if w.Checks {
			again += " --checks"
		}
		switch {
		case slices.ContainsFunc(r.Digest.Overdue, func(a github.Actor) bool { return slices.ContainsFunc(r.Missing, a.Is) }):
			err = err.Hint("%s", overdueStep(r.Digest))
		case r.Asked:
			err = err.Hint("the request stands; to go on waiting: %s", again)
		default:
			err = err.Hint("ask with: %s", ask)
		}
	}
	if r.Trouble != nil {
		return err.List("the last poll failed: " + r.Trouble.Error())
	}
	return err
}

// waitFlags are shared with request-review --wait.
type waitFlags struct{ timeout, interval positiveDuration }

func (f *waitFlags) addFlags(cmd *cobra.Command) {
	f.timeout, f.interval = positiveDuration(30*time.Minute), positiveDuration(15*time.Second)
	cmd.Flags().Var(&f.timeout, "timeout", "How long to wait")
	cmd.Flags().Var(&f.interval, "interval", "How often to look")
}
