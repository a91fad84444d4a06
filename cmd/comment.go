package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/verify"
)

type commentOptions struct {
	writeFlags
	body bodyFlags
	note verify.CommentOptions
}

func newCommentCmd(a *app) *cobra.Command {
	var opts commentOptions
	cmd := &cobra.Command{
		Use:   "comment [<pr> | <issue>] {-b <text> | -F <file>}",
		Short: "Comment on a pull request or an issue",
		Long: heredoc.Doc(`
			Comment on a pull request or an issue, and confirm that the comment is there.

			Running it again is safe. The comment is left out if it is this account's
			latest there, and either still the last or under ten minutes old.

			Use --untrusted for a model's text. Its mentions, closing keywords, slash
			commands, images and HTML then do nothing, and text over GitHub's limit is
			cut with a note.`) + pullHelp,
		Example: examples(`
			$ gh safe comment -b 'Ready for another look.'
			$ gh safe comment 7 -F report.md --untrusted`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runComment(cmd.Context(), a, &opts, args) },
	}
	opts.body.addFlags(cmd)
	cmd.Flags().BoolVar(&opts.note.Again, "again", false, "Post even if the same comment is there")
	cmd.Flags().BoolVar(&opts.note.Untrusted, "untrusted", false, "Make the text inert, for what a model wrote")
	opts.addFlags(cmd)
	return cmd
}

func runComment(ctx context.Context, a *app, opts *commentOptions, args []string) (err error) {
	note := opts.note
	if note.Body, err = opts.body.read(a.io); err != nil {
		return err
	}
	return a.write(ctx, &opts.writeFlags, func(s *verify.Session) ([]verify.Receipt, error) {
		return s.Comment(ctx, opts.target(args), note)
	})
}
