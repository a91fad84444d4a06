package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/verify"
	"gh-safe/verify/protocol"
)

type createOptions struct {
	writeFlags
	verify.CreateOptions
	body bodyFlags
}

func newCreateCmd(a *app) *cobra.Command {
	var opts createOptions
	cmd := &cobra.Command{
		Use:   "create --title <text> {-b <text> | -F <file>}",
		Short: "Push the current branch and open its pull request",
		Long: heredoc.Doc(`
			Push the current branch, open its pull request, and confirm both.

			The pull request opens in origin, or in the repository that -R names if a
			person has granted it. In a fork, name the parent with -R.

			Running it again is safe. If the branch has an open pull request, new commits
			are pushed, and the title, body and base stay as they are.

			It refuses the default branch, and it never replaces commits on GitHub.`),
		Example: examples(`
			$ gh safe create --title 'Retry failed requests' -F description.md
			$ gh safe create --title 'Fix a typo' -b 'In the README.' -R PARENT/REPO --draft`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return runCreate(cmd, a, &opts) },
	}
	cmd.Flags().StringVar(&opts.Title, "title", "", "The pull request's title, as one line of `text`")
	cobra.CheckErr(cmd.MarkFlagRequired("title"))
	opts.body.addFlags(cmd)
	cmd.Flags().StringVar(&opts.Base, "base", "", "Propose the change for `branch` instead of the default branch")
	cmd.Flags().BoolVar(&opts.Draft, "draft", false, "Open it as a draft")
	opts.addFlags(cmd)
	return cmd
}

func runCreate(cmd *cobra.Command, a *app, opts *createOptions) (err error) {
	if opts.Body, err = opts.body.read(a.io); err != nil {
		return err
	}
	return a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		result, err := verify.Create(ctx, s, opts.target(nil), opts.CreateOptions)
		hintDiverged(err, "")
		if result.InFork {
			a.io.Notice("origin is a fork, and this pull request is for the fork itself; for the parent, add -R PARENT/REPO")
		}
		return result.Result, err
	})
}
