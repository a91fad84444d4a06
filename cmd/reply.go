package cmd

import (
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
		Short: "Reply to a review thread, and optionally resolve it",
		Long: heredoc.Doc(`
			Reply to one unresolved review thread, and confirm that the reply is there.

			Running it again is safe: it does not post a reply that this account has already
			posted in the thread. The same text counts as new only after the pull request
			has a new commit and somebody else has commented or reviewed.

			With --resolve, it resolves the thread once the reply is published. It leaves
			the thread open in two cases:
			  - somebody has written there since gh safe last showed you the thread
			  - this reply was posted earlier, and then a person answered it or the thread
			    was reopened`) + selectorHelp + pullHelp,
		Example: examples(`
			$ gh safe reply --path retry.go --line 12 -b 'Fixed.' --resolve
			$ gh safe reply 7 --match 'nil check' -F answer.md
			$ gh safe reply 7 --thread 3f2a9c1 -b 'It cannot be nil here.' --resolve --reason invalid`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runReply(cmd, a, &opts, args) },
	}
	addSelectorFlags(cmd, &opts.answer.Selector)
	opts.body.addFlags(cmd)
	addUntrustedFlag(cmd, &opts.body.untrusted)
	cmd.Flags().BoolVar(&opts.resolve, "resolve", false, "Resolve the thread after replying")
	addReasonFlag(cmd, &opts.answer.Reason)
	cmd.Flags().BoolVar(&opts.answer.IncludeResolved, "include-resolved", false, "Select among resolved threads too")
	cmd.Flags().BoolVar(&opts.answer.Again, "again", false, "Post even if the same reply is there")
	opts.addFlags(cmd)
	return cmd
}

func runReply(cmd *cobra.Command, a *app, opts *replyOptions, args []string) error {
	body, err := opts.body.read(a.io)
	if err != nil {
		return err
	}
	answer := opts.answer
	answer.Body = &body
	if opts.resolve {
		answer.Then = verify.Resolve
	}
	return a.answer(cmd, &opts.writeFlags, args, answer)
}
