package cmd

import (
	"context"
	"errors"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

type mergeOptions struct {
	writeFlags
	verify.MergeOptions
	squash, merge, rebase bool
}

func newMergeCmd(a *app) *cobra.Command {
	var opts mergeOptions
	cmd := &cobra.Command{
		Use:   "merge [<pr>] {--squash | --merge | --rebase}",
		Short: "Merge a pull request that is ready",
		Long: heredoc.Doc(`
			Merge a pull request, and confirm the merge.

			It refuses while "gh safe status" shows a blocker, such as a failed check or an
			unresolved thread. To merge anyway, name each blocker with --despite. That flag
			never overrides GitHub's own rules, not even for an administrator.

			It merges only the commit that it has just checked. If somebody pushes in the
			meantime, nothing is merged. To be sure that this is also the commit that you
			have read, give that commit with --head.

			If the base branch has a merge queue, the pull request joins the queue. The
			output then says "enqueue", and the queue chooses the merge method. If the pull
			request is part of a stack, merge the ones below it first.`) + pullHelp,
		Example: examples(`
			$ gh safe merge --squash
			$ gh safe merge 7 --rebase --head 3f2a9c1 --despite unreviewed`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runMerge(cmd, a, &opts, args) },
	}
	cmd.Flags().BoolVarP(&opts.squash, "squash", "s", false, "Squash the commits into one")
	cmd.Flags().BoolVarP(&opts.merge, "merge", "m", false, "Make a merge commit")
	cmd.Flags().BoolVarP(&opts.rebase, "rebase", "r", false, "Put the commits on top of the base")
	cmd.MarkFlagsMutuallyExclusive("squash", "merge", "rebase")
	cmd.Flags().StringVar(&opts.Head, "head", "", "Refuse unless this is the pull request's latest `commit`")
	addChoicesFlag(cmd, &opts.Despite, "despite", "Merge in spite of these blockers", review.Blockers()...)
	opts.addFlags(cmd)
	return cmd
}

func runMerge(cmd *cobra.Command, a *app, opts *mergeOptions, args []string) error {
	switch {
	case opts.squash:
		opts.Method = github.Squash
	case opts.merge:
		opts.Method = github.MergeCommit
	case opts.rebase:
		opts.Method = github.Rebase
	default:
		return exit.Failed.Errorf("no merge method was given").Hint("add --squash, --merge or --rebase")
	}
	var result verify.MergeResult
	opts.finish = func(ref target.Ref) []string {
		return []string{a.sameCommand(cmd, ref, "head") + " --head " + result.Head}
	}
	return a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (_ protocol.Result, err error) {
		result, err = verify.Merge(ctx, s, opts.target(args), opts.MergeOptions)
		if blocked, ok := errors.AsType[*verify.Blocked](err); ok {
			addHint(err, "next: %s", nextStep(blocked.Digest, refArgs(result.Target)))
			addHint(err, "for the details: gh safe status %s", refArgs(result.Target))
		}
		return result.Result, err
	})
}
