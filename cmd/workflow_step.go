package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/lanes/step"
	"gh-safe/origin"
	"gh-safe/verify/protocol"
)

func newWorkflowStepCmd(a *app) *cobra.Command {
	return newGroupCmd(&cobra.Command{
		Use:   "step",
		Short: "The steps of a generated workflow",
		Long: heredoc.Doc(`
			The steps of a generated workflow. They run only in an Actions job, and keep
			their files in $RUNNER_TEMP, outside the checkout.`),
		Example: examples(`
			$ gh safe workflow step prepare docs --mode write --pr "$PR"
			$ gh safe workflow step agent --secret ANTHROPIC_API_KEY -- claude --print`),
	}, newStepPrepareCmd(a), newStepAgentCmd(a), newStepRelayCmd(a), newStepAnswerCmd(a))
}

// inJob adapts the run function of a step.
func inJob(run func(context.Context, step.Job, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		job, err := step.CurrentJob()
		if err != nil {
			return err
		}
		return run(cmd.Context(), job, args)
	}
}

// relay passes on how a command ended, and returns its failure.
func relay(job step.Job, args []string, receipts []protocol.Receipt, failure error) error {
	result := job.Result(args, failure)
	if failure == nil && len(receipts) > 0 {
		// The pull request comes after its branch, so the last link is the one to show.
		last := receipts[len(receipts)-1]
		result.URL = last.URL
		if len(receipts) == 1 && last.Outcome == protocol.Unchanged {
			result.WhyUnchanged = last.Reason
		}
	}
	if result.Replay != "" {
		hinted, ok := errors.AsType[*exit.Error](failure)
		if !ok {
			hinted = result.Code.Errorf("%w", failure)
		}
		failure = hinted.Hint("to replay it in a checkout: %s", result.Replay)
		_ = appendToRunnerFile("GITHUB_STEP_SUMMARY", result.ReplayText()+"\n") // the log has it in any case
	}
	return errors.Join(failure, appendToRunnerFile("GITHUB_OUTPUT", result.Output()))
}

func newStepPrepareCmd(a *app) *cobra.Command {
	mode, pull := "read", 0
	cmd := &cobra.Command{
		Use:   "prepare <agent>",
		Short: "Write the agent's prompt, the diff and the comment as files",
		Long: heredoc.Doc(`
			Write prompt.md into $RUNNER_TEMP/task: a few lines of framing for the mode, then
			the agent's prompt from the default branch. With --pr, add diff.patch; on a
			comment, add comment.md. The checkout needs fetch-depth: 0.

			Sets the output "ready", except on the pull request that first adds the agent.`),
		Example: examples(`$ gh safe workflow step prepare docs --mode write --pr "$PR"`),
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) error {
			err := runStepPrepare(ctx, a, job, step.Task{Agent: args[0], Write: mode == "write"}, pull)
			switch {
			case errors.Is(err, step.ErrNotMerged):
				a.io.Notice(err.Error())
				return nil
			case err != nil:
				return relay(job, nil, nil, summarize(err))
			}
			return appendToRunnerFile("GITHUB_OUTPUT", "ready=true\n")
		}),
	}
	addChoiceFlag(cmd, &mode, "mode", "What the agent may do", "read", "write")
	cmd.Flags().IntVar(&pull, "pr", 0, "The `number` of the pull request that is checked out")
	return cmd
}

func runStepPrepare(ctx context.Context, a *app, job step.Job, task step.Task, pull int) error {
	checkout, err := origin.Open(ctx, "")
	if err != nil {
		return err
	}
	if task.Branches, err = step.FindBranches(ctx, checkout, pull, github.Options{Notify: a.io.Notice}); err != nil {
		return err
	}
	return job.Prepare(ctx, checkout.Git, task)
}

func newStepAgentCmd(a *app) *cobra.Command {
	var secrets []string
	cmd := &cobra.Command{
		Use:   "agent -- <command>...",
		Short: "Run an engine, and check what it prints for secrets",
		Long: heredoc.Doc(`
			Run an engine with the prompt on its standard input, and keep its standard output
			as $RUNNER_TEMP/report.md. If that holds a secret of the environment, keep nothing
			and exit 3. Its standard error goes to the log, without the lines that hold one.`),
		Example: examples(`$ gh safe workflow step agent --secret ANTHROPIC_API_KEY -- claude --print`),
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) error {
			return relay(job, nil, nil, summarize(job.RunAgent(ctx, args, secrets, a.io.Err)))
		}),
	}
	cmd.Flags().StringArrayVar(&secrets, "secret", nil, "A `variable` that must be set, and is a secret whatever its name")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func newStepRelayCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "relay <command>...",
		Short: "Run a gh safe command, and pass on how it ended",
		Long: heredoc.Doc(`
			Run a gh safe command as it is, and set the output "result" to its error or to
			the link of its last write. When "patch apply FILE" fails, also print the command that
			downloads the run's patch and replays it.`),
		Example: examples(`$ gh safe workflow step relay gate --trigger @claude`),
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) error {
			err := execute(ctx, newRootCmd(a), args)
			return relay(job, args, a.receipts, err)
		}),
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func newStepAnswerCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "answer <agent> <report>",
		Short: "Print the text to post for a run",
		Long: heredoc.Doc(`
			Print the text to post for a run: the link or the refusal, then the agent's report,
			made inert. The variable NEEDS holds toJSON(needs) of the jobs gate, agent and apply.

			Without a gate nobody is waiting, so an empty report or the one word NONE prints
			nothing.`),
		Example: examples(`$ gh safe workflow step answer docs report.md > answer.md`),
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE: inJob(func(_ context.Context, job step.Job, args []string) error {
			needs, err := step.ParseNeeds(os.Getenv("NEEDS"))
			if err != nil {
				return err
			}
			answer, err := job.Answer(args[0], needs, args[1])
			fmt.Fprint(a.io.Out, answer)
			return err
		}),
	}
}
