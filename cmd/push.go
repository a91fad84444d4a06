package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/verify"
)

func newPushCmd(a *app) *cobra.Command {
	var opts writeFlags
	cmd := &cobra.Command{
		Use:   "push [<pr>]",
		Short: "Push HEAD to a pull request's branch",
		Long: heredoc.Doc(`
			Push HEAD to a pull request's head branch in origin, and read the branch back.

			The branch's name comes from GitHub, and only a fast-forward is sent. It refuses
			a closed pull request, a head that is not in origin, the default branch, a
			deleted branch, and git settings that would send the push elsewhere.

			Your pre-push hook runs as usual. Over HTTPS, git is given gh's token, which is
			not stored.`) + pullHelp,
		Example: examples(`
			$ gh safe push
			$ gh safe push 7 --dry-run`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runPush(cmd.Context(), a, &opts, args) },
	}
	opts.addFlags(cmd)
	return cmd
}

func runPush(ctx context.Context, a *app, opts *writeFlags, args []string) error {
	return a.write(ctx, opts, func(s *verify.Session) ([]verify.Receipt, error) {
		return s.Push(ctx, opts.target(args))
	})
}
