package cmd

import (
	"context"
	"errors"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/lanes/step"
)

func newWorkflowStepCmd(a *app) *cobra.Command {
	return newGroupCmd(&cobra.Command{
		Use:   "step",
		Short: "The steps of a generated workflow",
		Long: heredoc.Doc(`
			The steps of a generated workflow. They run only in an Actions job, and keep
			their files in $RUNNER_TEMP, outside the checkout.

			The first step that uses the sandbox moves the checkout into it. Later steps of
			the job find the workspace empty, so they cannot run what an agent left there.`),
		Example: examples(`
			$ gh safe workflow step prepare docs --mode write --pr "$PR"
			$ gh safe workflow step agent --engine claude --secret ANTHROPIC_API_KEY -- claude --print`),
	},
		newStepPrepareCmd(a), newStepSetupCmd(a), newStepAgentCmd(a), newStepPatchCmd(a), newStepCheckCmd(a),
		newStepRelayCmd(a), newStepAnswerCmd(a), newStepPostCmd(a), newStepBridgeCmd(),
	)
}

// inJob adapts the run function of a step.
func inJob(run func(context.Context, step.Job, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		job, err := step.CurrentJob()
		if err != nil {
			return err
		}
		job.Bridge = []string{"workflow", "step", "bridge", "--"}
		return run(cmd.Context(), job, args)
	}
}

// endStep tells the run's page and the answering job how a step ended, and
// returns its failure.
func endStep(failure error) error {
	return errors.Join(summarize(failure), setResult(step.ResultOf(failure)))
}

func setResult(result step.Result) error { return appendToRunnerFile("GITHUB_OUTPUT", result.Output()) }

// runSubcommand runs a gh safe command in this process. The receipts of its
// write, if it makes one, are then in a.receipts.
func (a *app) runSubcommand(ctx context.Context, args ...string) error {
	a.receipts = nil
	return execute(ctx, newRootCmd(a), args)
}
