package cmd

import (
	"context"
	"fmt"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/lanes/check"
	"gh-safe/internal/lanes/workflow"
	"gh-safe/internal/text"
	"gh-safe/internal/ui"
)

func newWorkflowCheckCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check [<file>...]",
		Short: "Find jobs that have both a model key and write access",
		Long: heredoc.Doc(`
			Find jobs that have both a model key and write access, and exit 3 if there is
			one. It reads any workflow; by default, all in .github/workflows.

			A model key is a secret that is named or handed over as one, all secrets at
			once, an engine's action, or the permission copilot-requests or models.

			Write access is any write permission (id-token too), the job's own or the
			workflow's; no permissions at all; or a personal token, App token or deploy key.

			Reusable workflows of the same repository are followed. To excuse a job, give
			the reason in a comment above its name:

			  # gh-safe: allow id-token is for the model's keyless sign-in`),
		Example: examples(`
			$ gh safe workflow check
			$ gh safe workflow check .github/workflows/gh-safe-docs.yml`),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runWorkflowCheck(cmd.Context(), a.io, args)
		},
	}
}

func runWorkflowCheck(ctx context.Context, s *ui.IO, paths []string) error {
	if len(paths) == 0 {
		var err error
		if paths, err = workflow.DefaultPaths(ctx); err != nil {
			return err
		}
	}
	report := check.Paths(paths...)
	for _, finding := range report.Excused {
		fmt.Fprintf(s.Out, "%s %s\n", s.Yellow("excused"),
			text.Printable(fmt.Sprintf("%s: job %s: %s", finding.Place, finding.Job, finding.Excuse.Reason)))
	}
	if err := report.Err(); err != nil {
		return err
	}
	verdict := "none has"
	if len(report.Excused) > 0 {
		verdict = "no other has"
	}
	fmt.Fprintf(s.Out, "%s %s in %s: %s both a model key and write access\n",
		s.Green("checked"), text.Count(report.Jobs, "job"), text.Count(report.Workflows, "workflow"), verdict)
	return nil
}
