package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/workflow"
	"gh-safe/internal/ui"
)

func newWorkflowInitCmd(a *app) *cobra.Command {
	var install manifest.Install
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a manifest with three agents",
		Long: heredoc.Doc(`
			Write .github/gh-safe.yml, a commented manifest with three agents: a licence
			review, a documentation updater, and @claude in the owner's comments.

			The manifest pins the release of gh safe that the workflows download. By default
			that is the release that gh installed this program from, with the checksum from
			its checksums.txt. A build from source has no release: name one with the flags,
			or fill in the manifest later.`),
		Example: examples(`
			$ gh safe workflow init

			# Pin another release
			$ gh safe workflow init --from "$OWNER/gh-safe" --release v1.0.0`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := install.Check(); err != nil {
				return usageError(cmd, err)
			}
			return runWorkflowInit(cmd.Context(), a.io, install)
		},
	}
	cmd.Flags().StringVar(&install.Repository, "from", "", "The `OWNER/REPO` whose releases hold gh safe")
	cmd.Flags().StringVar(&install.Version, "release", "", "The release's `tag`")
	cmd.Flags().StringVar(&install.SHA256, "sha256", "", "The `checksum` of its linux-amd64 binary, instead of downloading it")
	return cmd
}

func runWorkflowInit(ctx context.Context, s *ui.IO, install manifest.Install) error {
	project, err := workflow.Find(ctx)
	if err != nil {
		return err
	}
	if install, err = workflow.Pin(ctx, install); err != nil {
		s.Notice(err.Error()) // the manifest can be completed by hand
	}
	if err := project.Init(install); err != nil {
		return err
	}
	m, err := project.Manifest()
	if err != nil {
		return err
	}
	fmt.Fprintln(s.Out, s.Green("created"), project.Path(manifest.Path))
	fmt.Fprintln(s.Out, "next: keep the agents that you want, then run:", s.Cyan("gh safe workflow generate"))
	noteUnpinned(s, m.Install)
	return nil
}

// noteUnpinned tells the operator what only they can fill in.
func noteUnpinned(s *ui.IO, install manifest.Install) {
	missing := install.Missing()
	if len(missing) == 0 {
		return
	}
	s.Notice(fmt.Sprintf("%s:%d: every run stops at its first step until install has: %s", manifest.Path, install.Line, strings.Join(missing, ", ")))
	if install.Repository == "" {
		fmt.Fprintln(s.Err, "hint: name a release of gh safe; for a build from source, publish its binary and checksums.txt as a release of your own")
	}
	fmt.Fprintf(s.Err, "hint: the sha256 is on the linux-amd64 line of: gh release download %s --repo %s --pattern checksums.txt --output -\n",
		cmp.Or(install.Version, "TAG"), cmp.Or(install.Repository, "OWNER/gh-safe"))
}
