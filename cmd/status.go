package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/review"
)

type statusOptions struct {
	targetFlags
	export exporter[review.Digest]
}

func newStatusCmd(a *app) *cobra.Command {
	var opts statusOptions
	cmd := &cobra.Command{
		Use:   "status [<pr>]",
		Short: "Show where a pull request's review stands",
		Long: heredoc.Doc(`
			Show the head, who has reviewed it, pending requests, checks, and every
			unresolved thread with its handle.

			Findings that stand only in a review's body are shown too. Of Copilot's body,
			only what is known to be boilerplate is left out, so a new format is shown
			whole.`) + pullHelp,
		Example: examples(`
			$ gh safe status
			$ gh safe status 7 --json threads --jq '.threads[].handle'`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runStatus(cmd.Context(), a, &opts, args) },
	}
	opts.addFlags(cmd)
	opts.export.addFlags(cmd)
	return cmd
}

func runStatus(ctx context.Context, a *app, opts *statusOptions, args []string) error {
	s, err := a.session(ctx)
	if err != nil {
		return err
	}
	found, err := s.Find(ctx, opts.target(args), review.Everything)
	if err != nil {
		return err
	}
	digest := review.Summarize(found.Pull, review.Head(ctx, s.Checkout, found.Pull))
	if opts.export.wanted() {
		return opts.export.printOne(a.io, digest)
	}
	printDigest(a.io, digest, found.Arg, nil)
	return nil
}
