package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

func newDeleteCommentCmd(a *app) *cobra.Command {
	var flags writeFlags
	cmd := &cobra.Command{
		Use:   "delete-comment <url>",
		Short: "Delete one of your comments",
		Long: heredoc.Doc(`
			Delete one of your comments, and confirm that it is gone. The log keeps its text.

			A comment that starts a review thread is not deleted once it has replies.
			A comment that is not there is refused, because the link may be wrong. If the
			log shows that this machine deleted it, the outcome is unchanged.`) + commentURLHelp,
		Example: examples(`
			$ gh safe delete-comment 'https://github.com/acme/widgets/pull/7#discussion_r3000000002'`),
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runDeleteComment(cmd, a, &flags, args[0]) },
	}
	flags.addOutputFlags(cmd)
	return cmd
}

func runDeleteComment(cmd *cobra.Command, a *app, flags *writeFlags, url string) error {
	comment, err := target.ParseCommentURL(url)
	if err != nil {
		return err
	}
	return a.changeComment(cmd, flags, comment, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		return verify.DeleteComment(ctx, s, verify.DeleteOptions{Comment: comment})
	})
}
