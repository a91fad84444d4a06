package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// commentURLHelp explains the argument of edit-comment and delete-comment.
const commentURLHelp = `

<url> is the comment's link, from a receipt, from "gh safe log", or from "Copy
link" on GitHub. The comment must be this account's, in origin or a granted
repository. It can be in a conversation or in a review thread.`

type editCommentOptions struct {
	writeFlags
	body bodyFlags
}

func newEditCommentCmd(a *app) *cobra.Command {
	var opts editCommentOptions
	cmd := &cobra.Command{
		Use:   "edit-comment <url> {-b <text> | -F <file>}",
		Short: "Replace the text of one of your comments",
		Long: heredoc.Doc(`
			Replace the text of one of your comments, and confirm the new text.

			The log keeps the old text. So does the comment's edit history on GitHub,
			which others can read: to take back a secret, delete the comment.`) + commentURLHelp,
		Example: examples(`
			$ gh safe edit-comment 'https://github.com/acme/widgets/pull/7#issuecomment-3000000001' -b 'The fix.'`),
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runEditComment(cmd, a, &opts, args[0]) },
	}
	opts.body.addFlags(cmd)
	opts.addOutputFlags(cmd)
	return cmd
}

func runEditComment(cmd *cobra.Command, a *app, opts *editCommentOptions, url string) error {
	comment, err := target.ParseCommentURL(url)
	if err != nil {
		return err
	}
	body, err := opts.body.read(a.io)
	if err != nil {
		return err
	}
	return a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		return verify.EditComment(ctx, s, verify.EditOptions{Comment: comment, Body: body})
	})
}
