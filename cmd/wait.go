package cmd

import (
	"context"
	"time"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/verify"
)

type waitOptions struct {
	targetFlags
	waitFlags
	reviewers []string
	head      string
	export    exporter[review.Digest]
}

func newWaitCmd(a *app) *cobra.Command {
	var opts waitOptions
	cmd := &cobra.Command{
		Use:   "wait [<pr>]",
		Short: "Wait until the head is reviewed",
		Long: heredoc.Doc(`
			Wait until a review covers the head, then print the digest of "gh safe status"
			with that review's whole body. It writes nothing.

			A review of an older commit does not count, nor does the empty one that a
			reply creates. The exit code is 6 if the reviewer says that it could not
			review, and 8 when time is up, or when nobody has asked the reviewer after
			five minutes.`) + pullHelp,
		Example: examples(`
			$ gh safe wait
			$ gh safe wait 7 --reviewer LOGIN --timeout 2h --interval 1m`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runWait(cmd.Context(), a, &opts, args) },
	}
	cmd.Flags().StringSliceVar(&opts.reviewers, "reviewer", []string{"@copilot"}, "Who to wait for: `logins`, ORG/TEAM or @copilot")
	cmd.Flags().StringVar(&opts.head, "head", "", "Wait for a review of this `commit` instead of the head")
	opts.waitFlags.addFlags(cmd)
	opts.targetFlags.addFlags(cmd)
	opts.export.addFlags(cmd)
	return cmd
}

func runWait(ctx context.Context, a *app, opts *waitOptions, args []string) error {
	head, err := review.ParseHead(opts.head)
	if err != nil {
		return err
	}
	reviewers, err := verify.ParseReviewers(opts.reviewers...)
	if err != nil {
		return err
	}
	s, err := a.session(ctx)
	if err != nil {
		return err
	}
	wait := a.newWait(s, opts.waitFlags, opts.target(args), reviewers)
	wait.Head = head
	reviewed, err := wait.Run(ctx)
	if err != nil {
		return err
	}
	a.io.Progress("")
	if opts.export.wanted() {
		return opts.export.printOne(a.io, reviewed.Digest)
	}
	printDigest(a.io, reviewed.Digest, reviewed.Arg, reviewed.URLs)
	return nil
}

func (a *app) newWait(s *verify.Session, f waitFlags, t verify.Name, reviewers []github.Actor) *review.Wait {
	return &review.Wait{
		Find:     func(ctx context.Context) (review.Subject, error) { return s.Subject(ctx, t) },
		Checkout: s.Checkout, Reviewers: reviewers,
		Timeout: time.Duration(f.timeout), Interval: time.Duration(f.interval),
		Progress: a.io.Progress, Notice: a.io.Notice,
	}
}

// waitFlags are shared with request-review --wait.
type waitFlags struct{ timeout, interval positiveDuration }

func (f *waitFlags) addFlags(cmd *cobra.Command) {
	f.timeout, f.interval = positiveDuration(30*time.Minute), positiveDuration(15*time.Second)
	cmd.Flags().Var(&f.timeout, "timeout", "How long to wait for the review")
	cmd.Flags().Var(&f.interval, "interval", "How often to look for the review")
}
