package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/patch"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

type patchCreateOptions struct {
	patch.CreateOptions
	bodyFile   string
	exclude    []string
	allowPaths []string
}

func newPatchCreateCmd(a *app) *cobra.Command {
	var opts patchCreateOptions
	cmd := &cobra.Command{
		Use:   "create --output <file>",
		Short: "Write the checkout's change to a file",
		Long: heredoc.Doc(`
			Write everything that differs from the base to one file: commits, staged and
			unstaged edits, new files, binaries and modes. Files that git ignores stay out.

			It needs no token and changes nothing in the checkout. The file can be read, and
			git apply takes it too. No change gives an empty file.

			It refuses a secret from the environment, and a private key or a well-known
			token in an added line. When it fails, it removes an older patch at --output.

			The default base is the newest ancestor of HEAD that origin is known to have.
			A pattern starts at the repository's root, and a folder covers what is in it.`),
		Example: examples(`
			$ gh safe patch create --output change.patch
			$ gh safe patch create --output change.patch --title 'Update the docs' --body-file notes.md --exclude '**/*.log'`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := runPatchCreate(cmd.Context(), a, &opts)
			if err != nil && patch.RemoveOutdated(cmd.Context(), opts.Output) {
				a.io.Notice("removed the older patch at " + opts.Output + ", so that it is not taken for this one")
			}
			return summarize(err)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&opts.Output, "output", "o", "", "The `file` to write")
	flags.StringVar(&opts.Base, "base", "", "The `commit` that the change starts from")
	flags.StringVar(&opts.Title, "title", "", "The pull request's title, as `text`")
	flags.StringVarP(&opts.bodyFile, "body-file", "F", "", "Read the pull request's body from `file`, or from standard input with -")
	flags.StringArrayVar(&opts.exclude, "exclude", nil, "Leave out the paths that match `glob`; may be repeated")
	flags.StringArrayVar(&opts.allowPaths, "allow-path", nil, "Allow a made-up key in the test fixtures that match `glob`; may be repeated")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

func runPatchCreate(ctx context.Context, a *app, opts *patchCreateOptions) (err error) {
	if opts.Output == "-" {
		return exit.Failed.Errorf("a patch is not written to standard output").Hint("name a file: --output change.patch")
	}
	if opts.Exclude, err = patch.ParseGlobs(opts.exclude); err != nil {
		return err
	}
	if opts.Allowed, err = patch.ParseGlobs(opts.allowPaths); err != nil {
		return err
	}
	if opts.bodyFile != "" {
		if opts.Body, err = a.io.ReadFile(opts.bodyFile, patch.MaxBody); err != nil {
			return err
		}
	}
	checkout, err := origin.Open(ctx, "")
	if err != nil {
		return err
	}
	opts.Secrets = secret.FromEnv()
	created, err := patch.Create(ctx, checkout, opts.CreateOptions)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(opts.Output), 0o777), os.WriteFile(opts.Output, created.Bytes(), 0o666)); err != nil {
		return exit.Failed.Errorf("cannot write the patch: %s", text.Line(err.Error())).Hint("give --output a file that you can write to")
	}

	summary := fmt.Sprintf("%s: %s changed since %.7s", text.Printable(opts.Output), text.Count(created.Files, "file"), created.Base)
	if created.Excluded > 0 {
		summary += fmt.Sprintf(", and %d excluded", created.Excluded)
	}
	fmt.Fprintln(a.io.Out, summary)
	for _, path := range created.Added {
		fmt.Fprintln(a.io.Out, "  new:", path)
	}
	for _, path := range created.Overlooked {
		a.io.Notice("left out, because git marks it skip-worktree or assume-unchanged: " + path)
	}
	if len(created.Overlooked) > 0 {
		a.io.Notice("to include such an edit, clear the mark with `git update-index --no-skip-worktree FILE`, or --no-assume-unchanged")
	}
	if created.ApplyRefusal != nil {
		a.io.Notice("`gh safe patch apply` will refuse it: " + created.ApplyRefusal.Error())
	}
	return nil
}
