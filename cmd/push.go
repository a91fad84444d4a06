package cmd

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/text"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
)

type pushOptions struct {
	writeFlags
	verify.PushOptions
}

func newPushCmd(a *app) *cobra.Command {
	var opts pushOptions
	cmd := &cobra.Command{
		Use:   "push [<pr>]",
		Short: "Push HEAD to a pull request's branch",
		Long: heredoc.Doc(`
			Push HEAD to a pull request's branch, and confirm that the branch has it.

			The branch must be in origin, or in a fork that a person has allowed with
			"gh safe allow". By default, push only adds commits to the branch. After a
			rebase or an amend, add --force-with-lease. That flag replaces only commits
			that your local branch once had, so it cannot drop work that you never saw.

			It refuses to push when:
			  - the pull request is closed
			  - its branch is the default branch, or has been deleted
			  - your local branch is the base, or belongs to another pull request
			  - HEAD holds the temporary merge commit that CI checks out
			  - git's settings would send the push to another repository

			Your pre-push hook runs as usual. Over HTTPS, git uses gh's token for this one
			push and does not store it.`) + pullHelp,
		Example: examples(`
			$ gh safe push
			$ gh safe push --force-with-lease
			$ gh safe push 7 --dry-run`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runPush(cmd, a, &opts, args) },
	}
	cmd.Flags().BoolVar(&opts.ForceWithLease, "force-with-lease", false, "Replace the pushed commits, but only if your local branch once had them all")
	opts.addFlags(cmd)
	return cmd
}

func runPush(cmd *cobra.Command, a *app, opts *pushOptions, args []string) error {
	return a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		result, err := verify.Push(ctx, s, opts.target(args), opts.PushOptions)
		if errors.Is(err, verify.OtherName{}) {
			addHint(err, "only if these commits belong in that pull request, name it: gh safe push %s", refArgs(result.Target))
		}
		hintDiverged(err, refArgs(result.Target))
		return result, err
	})
}

// hintDiverged adds the safe next step to the refusal of a push that is not a
// fast-forward. Pull names the pull request. It is empty if there may be none yet.
func hintDiverged(err error, pull string) {
	diverged, ok := errors.AsType[*verify.Diverged](err)
	if !ok {
		return
	}
	pull = cmp.Or(pull, diverged.Pull)
	branch := diverged.Branch
	if strings.IndexAny(branch, "-+") == 0 { // git would read an option, or a forced update of another branch.
		branch = "refs/heads/" + branch
	}
	source := text.Quote(diverged.Remote) + " " + text.Quote(branch)
	switch diverged.Way {
	case verify.WayReplace:
		command := "gh safe push " + pull + " --force-with-lease"
		if pull == "" {
			command = "git push " + text.Quote("--force-with-lease="+diverged.Branch+":"+diverged.Tip) + " " + source
		}
		addHint(err, "if you meant to replace the pushed commits: %s", command)
	case verify.WayRename:
		addHint(err, "that branch is somebody else's; give yours another name, then run this again: git branch --move NEW-NAME")
	case verify.WayRebase:
		addHint(err, "put your commits on top of those, then run this again: git pull --rebase %s", source)
	case verify.WayMerge:
		addHint(err, "merge those commits in, then run this again: git pull --no-rebase --no-edit %s", source)
	case verify.WayCheckOut:
		addHint(err, "another branch is checked out; switch to the pull request's with: gh pr checkout %s", pull)
	}
}
