package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/verify"
	"gh-safe/verify/protocol"
)

type commentOptions struct {
	writeFlags
	body   bodyFlags
	again  bool
	sticky string
}

func newCommentCmd(a *app) *cobra.Command {
	var opts commentOptions
	cmd := &cobra.Command{
		Use:   "comment [<pr> | <issue>] {-b <text> | -F <file>}",
		Short: "Comment on a pull request or an issue",
		Long: heredoc.Doc(`
			Comment on a pull request or an issue, and confirm that the comment is there.

			Running it again is safe: it does not post text that this account has already
			posted there. The same text counts as new only after two things have happened.
			Somebody else has commented or reviewed, and the pull request has a new commit
			(on an issue: ten minutes have passed). To post it sooner, add --again.

			--sticky NAME keeps one comment up to date, such as a report. The first run
			posts the comment, and later runs with the same name replace its text.

			Use --untrusted for text that a model wrote. Mentions, closing keywords, slash
			commands, images and HTML in the text then have no effect. Text over GitHub's
			limit is cut, with a note that says so.`) + pullHelp,
		Example: examples(`
			$ gh safe comment -b 'Ready for another look.'
			$ gh safe comment 7 -F report.md --untrusted
			$ gh safe comment 7 --sticky coverage -b 'Coverage is 91%.'`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runComment(cmd, a, &opts, args) },
	}
	opts.body.addFlags(cmd)
	cmd.Flags().BoolVar(&opts.again, "again", false, "Post even if the same comment is there")
	cmd.Flags().StringVar(&opts.sticky, "sticky", "", "Keep the one comment with this `name` up to date")
	addUntrustedFlag(cmd, &opts.body.untrusted)
	opts.addFlags(cmd)
	return cmd
}

func runComment(cmd *cobra.Command, a *app, opts *commentOptions, args []string) error {
	body, err := opts.body.read(a.io)
	if err != nil {
		return err
	}
	return a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		if opts.sticky != "" {
			return verify.Sticky(ctx, s, opts.target(args), verify.StickyOptions{Name: opts.sticky, Body: body, Again: opts.again})
		}
		return verify.Comment(ctx, s, opts.target(args), verify.CommentOptions{Body: body, Again: opts.again})
	})
}
