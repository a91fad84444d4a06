package cmd

import (
	"context"
	"fmt"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

type requestReviewOptions struct {
	writeFlags
	waitFlags
	reviewers         []string
	again, wait, full bool
}

func newRequestReviewCmd(a *app) *cobra.Command {
	var opts requestReviewOptions
	cmd := &cobra.Command{
		Use:   "request-review [<pr>]",
		Short: "Ask bots or people for a review",
		Long: heredoc.Doc(`
			Ask for a review, by default from Copilot, and confirm that the request is
			there. No other reviewer is removed.

			A reviewer is a login, ORG/TEAM, or one of the bots @copilot, @codex,
			@coderabbit, @gemini, @cursor and @claude. Each bot but Copilot is asked by a
			comment, such as "@codex review". That comment is posted once for each head,
			and again after the bot has declined.

			Nothing is sent if the request is pending, or if the bot has reviewed the
			head. If Copilot cannot be asked, such as for lack of quota, the exit code
			is 6. Commits that you have not pushed are not reviewed, and it says so.

			With --wait, it goes on as "gh safe wait" does, and prints the digest. With
			--json as well, only the receipts are printed.`) + pullHelp,
		Example: examples(`
			$ gh safe request-review --wait
			$ gh safe request-review 7 --reviewer LOGIN,@codex`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runRequestReview(cmd, a, &opts, args) },
	}
	cmd.Flags().StringSliceVar(&opts.reviewers, "reviewer", []string{"@copilot"}, "Who to ask: `logins`, ORG/TEAM, or a bot such as @codex")
	cmd.Flags().BoolVar(&opts.again, "again", false, "Ask even if the request is pending or the head is reviewed")
	cmd.Flags().BoolVar(&opts.wait, "wait", false, "Wait for the review, then print the digest")
	addFullFlag(cmd, &opts.full)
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
	if requested.Unpushed > 0 {
		a.io.Notice(fmt.Sprintf("the review will not cover %s; to include them, run gh safe push %s and ask again", text.Count(requested.Unpushed, "unpushed commit"), refArgs(requested.Target)))
	}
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
	return a.showDigest(ctx, digestFlags{full: opts.full}, result.Subject, result.Digest)
}
