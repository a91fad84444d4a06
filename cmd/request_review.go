package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/review"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

type requestReviewOptions struct {
	writeFlags
	waitFlags
	reviewers   []string
	again, wait bool
}

func newRequestReviewCmd(a *app) *cobra.Command {
	var opts requestReviewOptions
	cmd := &cobra.Command{
		Use:   "request-review [<pr>]",
		Short: "Ask Copilot or people for a review",
		Long: heredoc.Doc(`
			Ask for a review, by default from Copilot, and confirm that the request is
			there. No other reviewer is removed.

			Nothing is sent if the request is pending, or if Copilot has reviewed the
			head. If Copilot cannot be asked, such as for lack of quota, the exit code
			is 6.

			With --wait, it goes on as "gh safe wait" does, and prints the digest. With
			--json as well, only the receipts are printed.`) + pullHelp,
		Example: examples(`
			$ gh safe request-review --wait
			$ gh safe request-review 7 --reviewer LOGIN,@copilot`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runRequestReview(cmd, a, &opts, args) },
	}
	cmd.Flags().StringSliceVar(&opts.reviewers, "reviewer", []string{"@copilot"}, "Who to ask: `logins`, ORG/TEAM or @copilot")
	cmd.Flags().BoolVar(&opts.again, "again", false, "Ask even if the request is pending or the head is reviewed")
	cmd.Flags().BoolVar(&opts.wait, "wait", false, "Wait for the review, then print the digest")
	opts.waitFlags.addFlags(cmd)
	opts.writeFlags.addFlags(cmd)
	return cmd
}

func runRequestReview(cmd *cobra.Command, a *app, opts *requestReviewOptions, args []string) error {
	reviewers, err := review.ParseReviewers(opts.reviewers...)
	if err != nil {
		return err
	}
	var requested verify.RequestResult
	opts.finish = func(ref target.Ref) []string {
		return []string{a.sameCommand(cmd, ref, "reviewer") + " " + reviewerFlag(requested.Left)}
	}
	err = a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (_ protocol.Result, err error) {
		requested, err = verify.RequestReview(ctx, s, opts.target(args), verify.RequestOptions{Reviewers: reviewers, Again: opts.again})
		return requested.Result, err
	})
	if err != nil || !opts.wait || opts.dryRun {
		return err
	}

	ctx := cmd.Context()
	wait := a.newWait(a.targets, opts.waitFlags, requested.Target.Name(), reviewers)
	wait.Stale = requested.Stale
	result, err := wait.Run(ctx)
	if err != nil {
		return err
	}
	if result.Ending != review.Done || opts.export.wanted() {
		return waitError(wait, result)
	}
	return a.showDigest(ctx, digestFlags{}, result.Subject, result.Digest)
}
