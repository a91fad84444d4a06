package cmd

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/step"
	"gh-safe/internal/text"
	"gh-safe/verify/protocol"
)

func newStepRelayCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "relay <command>...",
		Short: "Run a gh safe command, and pass on how it ended",
		Long: heredoc.Doc(`
			Run a gh safe command as it is, and set the output "result" to its error or to
			the link of its last write. When "patch apply FILE" fails, also print the command
			that downloads the run's patch and replays it.`),
		Example: examples(`$ gh safe workflow step relay gate --trigger @claude`),
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) error {
			return runStepRelay(ctx, a, job, args)
		}),
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func runStepRelay(ctx context.Context, a *app, job step.Job, args []string) error {
	failure := a.runSubcommand(ctx, args...)
	result := step.ResultOf(failure)
	isApply := len(args) >= 3 && args[0] == "patch" && args[1] == "apply"
	switch {
	case failure == nil && len(a.receipts) > 0:
		// The pull request comes after its branch, so the last link is the one to show.
		last := a.receipts[len(a.receipts)-1]
		result.URL = last.URL
		if len(a.receipts) == 1 && last.Outcome == protocol.Unchanged {
			result.WhyUnchanged = last.Reason
		}
	case failure == nil:
		result.NothingToDo = isApply
	case isApply:
		result.Replay = replayCommand(job, args[3:])
		hinted, ok := errors.AsType[*exit.Error](failure)
		if !ok {
			hinted = result.Code.Errorf("%w", failure)
		}
		failure = hinted.Hint("to replay it in a checkout: %s", result.Replay)
		_ = appendToRunnerFile("GITHUB_STEP_SUMMARY", result.ReplayText()+"\n") // the log has it in any case
	}
	return errors.Join(failure, setResult(result))
}

// replayCommand returns the line that repeats the job's patch apply on another machine.
func replayCommand(job step.Job, flags []string) string {
	downloaded := func(file string) string { return `"$dir/` + path.Base(file) + `"` }
	// gh overwrites no file, so only with a new folder does the line work twice.
	words := []string{fmt.Sprintf(`dir=$(mktemp -d) && gh run download %s --repo %s --name %s --dir "$dir" && gh safe patch apply %s`,
		job.RunID, job.Repository, step.PatchArtifact, downloaded(step.PatchFile))}
	if i := slices.Index(flags, "--json"); i >= 0 {
		flags = slices.Delete(slices.Clone(flags), i, min(i+2, len(flags))) // a person reads it there
	}
	for _, flag := range flags {
		if flag == job.File(step.FailedCheckFile) {
			words = append(words, downloaded(step.FailedCheckFile))
		} else {
			words = append(words, text.Quote(flag))
		}
	}
	return strings.Join(words, " ")
}
