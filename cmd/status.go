package cmd

import (
	"context"
	"slices"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/review"
)

type statusOptions struct {
	targetFlags
	digestFlags
}

func newStatusCmd(a *app) *cobra.Command {
	var opts statusOptions
	cmd := &cobra.Command{
		Use:   "status [<pr>]",
		Short: "Show what a pull request still needs",
		Long: heredoc.Doc(`
			Print the digest of a pull request: its head, its reviews, why each failed
			check failed, and every open finding. A finding may be in a thread, in a
			review's body or in a comment.

			The digest ends with "ready: yes", or with the blockers and the next command.
			The exit code is 0 either way.

			It leaves out the bots' known boilerplate and text that GitHub's page hides.
			In a public repository, it only links to what strangers wrote. --full and
			--json leave nothing out, so treat their output as untrusted.`) + pullHelp,
		Example: examples(`
			$ gh safe status
			$ gh safe status 7 --json blockers --jq '.blockers[]'`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runStatus(cmd.Context(), a, &opts, args) },
	}
	opts.targetFlags.addFlags(cmd)
	opts.digestFlags.addFlags(cmd)
	return cmd
}

func runStatus(ctx context.Context, a *app, opts *statusOptions, args []string) error {
	finder, err := a.finder(ctx)
	if err != nil {
		return err
	}
	subject, err := findSubject(ctx, finder, opts.target(args))
	if err != nil {
		return err
	}
	digest := review.Settle(ctx, &subject, finder.Checkout)
	return a.showDigest(ctx, opts.digestFlags, subject, digest)
}

// digestFlags say how a digest is shown.
type digestFlags struct {
	full   bool
	export exporter[review.Digest]
}

func (f *digestFlags) addFlags(cmd *cobra.Command) {
	addFullFlag(cmd, &f.full)
	f.export.addFlags(cmd)
}

func addFullFlag(cmd *cobra.Command, full *bool) {
	cmd.Flags().BoolVar(full, "full", false, "Print every body as GitHub sent it, also hidden text and what strangers wrote")
}

// showDigest reads the logs of failed checks if they will be shown, and prints the digest.
func (a *app) showDigest(ctx context.Context, f digestFlags, subject review.Subject, d review.Digest) error {
	a.io.Progress("")
	if !f.export.wanted() || slices.Contains(f.export.fields, "checks") {
		d.ReadLogs(ctx, subject)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !f.export.wanted() {
		printDigest(a.io, d, subject.Arg, f.full)
	} else if err := f.export.printOne(a.io, d); err != nil || !slices.Contains(f.export.fields, "threads") {
		return err
	}
	threads := make([]review.Thread, len(d.Threads))
	for i, t := range d.Threads {
		threads[i] = t.Thread
	}
	a.noteShown(subject.Pull, threads, true)
	return nil
}
