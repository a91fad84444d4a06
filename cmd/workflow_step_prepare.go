package cmd

import (
	"context"
	"errors"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/lanes/step"
	"gh-safe/internal/review"
	"gh-safe/origin"
)

func newStepPrepareCmd(a *app) *cobra.Command {
	mode, pull := "read", 0
	cmd := &cobra.Command{
		Use:   "prepare <agent>",
		Short: "Write the agent's task as files",
		Long: heredoc.Doc(`
			Write prompt.md into $RUNNER_TEMP/task: a few lines that say what the agent may
			do, then its prompt from the default branch. With --pr, add diff.patch,
			description.md and digest.md. On a comment, add comment.md, and thread.md if it
			is in a review thread or on an issue. The checkout needs fetch-depth: 0.

			Sets the output "ready", except on the pull request that first adds the agent.`),
		Example: examples(`$ gh safe workflow step prepare docs --mode write --pr "$PR"`),
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) error {
			err := runStepPrepare(ctx, a, job, step.Task{Agent: args[0], CanEdit: mode == "write"}, pull)
			switch {
			case errors.Is(err, step.ErrNotMerged):
				a.io.Notice(err.Error())
				return nil
			case err != nil:
				return endStep(err)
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
	repo, ok := checkout.Origin()
	if !ok {
		return exit.Failed.Errorf("there is no origin here").Hint("check the repository out first")
	}
	client, err := github.Connect(repo.Host, github.Options{Notify: a.io.Notice})
	if err != nil {
		return err
	}
	event, err := job.Event()
	if err != nil {
		return err
	}

	var live github.Repository
	switch {
	case pull != 0:
		if task.Pull, err = client.Pull(ctx, repo, pull, review.Everything); err != nil {
			return err
		}
		step.TrustCaller(task.Pull.Issue, event)
		live, task.Digest = task.Pull.Repo, plainDigest(review.Read(ctx, review.Subject{Client: client, Pull: task.Pull}, checkout))
	case event.OnIssue():
		if task.Issue, err = client.Issue(ctx, repo, event.Number()); err != nil {
			return err
		}
		step.TrustCaller(task.Issue, event)
		live = task.Issue.Repo
	default:
		if live, err = client.Repository(ctx, repo); err != nil {
			return err
		}
	}
	task.DefaultBranch = live.DefaultBranch
	return job.Prepare(ctx, checkout.Git, task)
}
