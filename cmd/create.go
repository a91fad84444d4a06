package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/origin"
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

			The pull request opens in origin. To open it in another repository, name that
			one with -R. A person must first allow it, with "gh safe allow OWNER/REPO".

			If origin is your fork, name the parent with -R. Without it, the pull request
			opens in the fork itself. Opening one in the parent needs permission for the
			whole repository. After that, "gh safe allow PARENT/REPO#N" is enough to reply
			and comment on pull request N, and pushing to your fork needs no permission.

			Running it again is safe. If the branch already has an open pull request, create
			pushes any new commits, and leaves the title, body and base as they are.

			It refuses to run on the default branch, and never replaces commits on GitHub.`),
		Example: examples(`
			$ gh safe create --title 'Retry failed requests' -F description.md
			$ gh safe create --title 'Fix a typo' -b 'In the README.' -R PARENT/REPO --draft`),
		Args: withUsage(cobra.MatchAll(cobra.NoArgs, needsTitle)),
		RunE: func(cmd *cobra.Command, _ []string) error { return runCreate(cmd, a, &opts) },
	}
	cmd.Flags().StringVar(&opts.Title, "title", "", "The pull request's title, as one line of `text`")
	opts.body.addFlags(cmd)
	cmd.Flags().StringVarP(&opts.Base, "base", "B", "", "Propose the change for `branch` instead of the default branch")
	cmd.Flags().BoolVarP(&opts.Draft, "draft", "d", false, "Open it as a draft")
	opts.addFlags(cmd)
	return cmd
}

// needsTitle runs before the output flags are checked, because people who know
// `gh pr create` give the title with -t.
func needsTitle(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Changed("title") {
		return nil
	}
	err := exit.Failed.Errorf("no title was given").Hint("give it with --title TEXT")
	if cmd.Flags().Changed("template") {
		err.Hint("in gh safe, -t is short for --template")
	}
	return err
}

func runCreate(cmd *cobra.Command, a *app, opts *createOptions) (err error) {
	if opts.Body, err = opts.body.read(a.io); err != nil {
		return err
	}
	return a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		result, err := verify.Create(ctx, s, opts.target(nil), opts.CreateOptions)
		hintDiverged(err, "")
		if result.InFork {
			a.io.Notice("origin is a fork, and this pull request is for the fork itself; for the parent, add -R " + parentName(s.Checkout))
		}
		return result.Result, err
	})
}

// parentName returns a fork's parent as -R takes it, or a placeholder if no remote names it.
func parentName(checkout *origin.Checkout) string {
	if repo, ok := checkout.GHDefault(); ok && !checkout.IsOrigin(repo) {
		return repo.NameOn(checkout.Host())
	}
	return "PARENT/REPO"
}
