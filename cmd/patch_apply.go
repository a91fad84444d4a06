package cmd

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/patch"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
)

type patchApplyOptions struct {
	writeFlags
	verify.ApplyOptions
	pull       string
	allowPaths []string
	checkFile  string
}

func newPatchApplyCmd(a *app) *cobra.Command {
	var opts patchApplyOptions
	cmd := &cobra.Command{
		Use:   "apply <file>",
		Short: "Publish a patch as a pull request",
		Long: heredoc.Doc(`
			Push a patch to the branch gh-safe/NAME and open a pull request for it.

			Nothing in the file is trusted. The commit is built away from the work tree, no
			hook runs, and the title and body are made inert. An empty patch does nothing.
			The same patch again is unchanged. A new patch under the same name replaces the
			earlier one, unless someone else has committed to its branch. A title or a
			description that a person has edited stays.

			With an App's or Actions' token, GitHub makes and signs the commit. If it does
			not sign, nothing is pushed.

			With --push-to-pr the commit goes to the head branch of --pr instead, and only
			if that is still at the patch's base. This is the agent writing into the branch
			that it has just read.

			If the file of --failed-check is not empty, the pull request is a draft that
			quotes it, also with --push-to-pr.

			It refuses, with exit 3:
			  - a patch to a file that has changed on the target since the patch's base
			  - a pull request that is closed or comes from a fork
			  - a submodule, or a symlink that leaves the tree
			  - more than 500 files or 50 MB
			  - a private key or a token in an added line, unless --allow-path names the file
			  - a model key in the environment of an Actions job
			  - a protected path that --allow-path does not name: .github, CODEOWNERS,
			    .gitmodules, hook folders, and agents' settings and instruction files

			In Actions, the reason for a failure also goes to the step summary.`),
		Example: examples(`
			$ gh safe patch apply change.patch --dry-run
			$ gh safe patch apply change.patch --name docs --allow-path AGENTS.md
			$ gh safe patch apply change.patch --pr 7 --push-to-pr`),
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return summarize(runPatchApply(cmd, a, &opts, args[0]))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Base, "base", "", "Propose the change for `branch` instead of the default branch")
	flags.StringVar(&opts.pull, "pr", "", "Propose the change for the head branch of the pull request with this `number`")
	flags.StringVar(&opts.Name, "name", "", "Push to gh-safe/`name`; the default is a hash of the change")
	flags.BoolVar(&opts.PushToPull, "push-to-pr", false, "Commit to the head branch of --pr, and open no pull request")
	flags.StringVar(&opts.ExpectHead, "expect-head", "", "Refuse unless the target branch is at `commit`")
	flags.StringArrayVar(&opts.allowPaths, "allow-path", nil, "Allow the protected paths and key fixtures that match `glob`; may be repeated")
	flags.StringVar(&opts.checkFile, "failed-check", "", "Open a draft that quotes the output in `file`, unless that is empty")
	flags.BoolVar(&opts.Unsigned, "unsigned", false, "Push a commit without a signature, also with an App's token")
	cmd.MarkFlagsMutuallyExclusive("base", "pr")
	opts.addFlags(cmd)
	return cmd
}

func runPatchApply(cmd *cobra.Command, a *app, opts *patchApplyOptions, file string) (err error) {
	if opts.Allowed, err = patch.ParseGlobs(opts.allowPaths); err != nil {
		return err
	}
	if opts.checkFile != "" {
		if opts.FailedCheck, err = a.io.ReadFile(opts.checkFile, patch.MaxBody); err != nil {
			return err
		}
	}
	if opts.Patch, err = readPatch(a.io.In, file); err != nil {
		return err
	}
	return a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		return verify.Apply(ctx, s, opts.target([]string{opts.pull}), opts.ApplyOptions)
	})
}

// readPatch reads bytes rather than text: a diff holds files in any encoding.
func readPatch(stdin io.Reader, name string) (*patch.Patch, error) {
	if name == "-" {
		return patch.Read(stdin)
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, exit.Failed.Errorf("cannot read %s: %w", name, errors.Unwrap(err)).
			Hint("give the file that `gh safe patch create` wrote; `gh run download` fetches a run's")
	}
	defer f.Close() //nolint:errcheck // only read
	return patch.Read(f)
}
