package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/verify"
)

type replyOptions struct {
	writeFlags
	body    bodyFlags
	answer  verify.Answer
	resolve bool
}

func newReplyCmd(a *app) *cobra.Command {
	var opts replyOptions
	cmd := &cobra.Command{
		Use:   "reply [<pr>] <selector> {-b <text> | -F <file>}",
		Short: "Reply to a review thread, and resolve it",
		Long: heredoc.Doc(`
			Reply to one unresolved review thread, and confirm that the reply is there.

			Running it again is safe. The reply is left out if it is this account's latest
			in the thread, and either still the last or under ten minutes old. With
			--resolve, the thread is resolved only once the reply is published.`) + selectorHelp + pullHelp,
		Example: examples(`
			$ gh safe reply --path retry.go --line 12 -b 'Fixed.' --resolve
			$ gh safe reply 7 --match 'nil check' -F answer.md
			$ gh safe reply 7 --thread 3f2a9c1 -b 'It cannot be nil here.' --resolve --reason invalid`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runReply(cmd.Context(), a, &opts, args) },
	}
	addSelectorFlags(cmd, &opts.answer.Selector)
	opts.body.addFlags(cmd)
	cmd.Flags().BoolVar(&opts.resolve, "resolve", false, "Resolve the thread after replying")
	addReasonFlag(cmd, &opts.answer.Reason)
	cmd.Flags().BoolVar(&opts.answer.IncludeResolved, "include-resolved", false, "Select among resolved threads too")
	cmd.Flags().BoolVar(&opts.answer.Again, "again", false, "Post even if the same reply is there")
	opts.addFlags(cmd)
	return cmd
}

func runReply(ctx context.Context, a *app, opts *replyOptions, args []string) error {
	body, err := opts.body.read(a.io)
	if err != nil {
		return err
	}
	answer := opts.answer
	answer.Body = &body
	if opts.resolve {
		answer.Then = verify.Resolve
	}
	return a.answer(ctx, &opts.writeFlags, args, answer)
}

// answer is the run function that reply, resolve and unresolve share.
func (a *app) answer(ctx context.Context, f *writeFlags, args []string, answer verify.Answer) error {
	return a.write(ctx, f, func(s *verify.Session) ([]verify.Receipt, error) {
		return s.Answer(ctx, f.target(args), answer)
	})
}
