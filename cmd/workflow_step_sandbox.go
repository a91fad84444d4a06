package cmd

// These are the steps of the agent's job that run in the sandbox.

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/lanes/engine"
	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/sandbox"
	"gh-safe/internal/lanes/step"
)

func newStepSetupCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "setup <script>",
		Short: "Prepare the checkout in the sandbox, with the network",
		Long: heredoc.Doc(`
			Run a bash script in the sandbox, with the network and without any secret. What
			it puts into the checkout or the home is there for the later steps. Its new
			files stay out of the patch.`),
		Example: examples(`$ gh safe workflow step setup 'npm ci'`),
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) error {
			return endStep(job.RunSetup(ctx, args[0], a.io.Err))
		}),
	}
}

func newStepAgentCmd(a *app) *cobra.Command {
	var (
		run        step.AgentRun
		secrets    []string
		name, mode = manifest.Command, "write"
	)
	cmd := &cobra.Command{
		Use:   "agent -- <command>...",
		Short: "Run an engine, and keep its answer",
		Long: heredoc.Doc(`
			Run an engine with the prompt on its standard input, and keep its answer as
			$RUNNER_TEMP/report.md. If that holds a secret, keep nothing and exit 3. Its
			standard error goes to the log, without the lines that hold a secret.

			A built-in engine runs in the sandbox, and so does a command with --confine.
			There each --secret is a placeholder, which a proxy exchanges for the real value
			in requests to the secret's host. Other hosts are refused, unless --host names
			them. In read mode the checkout is mounted read-only, also without --confine.`),
		Example: examples(`
			$ gh safe workflow step agent --engine claude --secret ANTHROPIC_API_KEY -- claude --print
			$ gh safe workflow step agent --confine --secret MODEL_KEY=api.example.com -- ./agent`),
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) error {
			run.Engine, run.Args, run.CanEdit = engine.Of(name), args, mode == "write"
			run.Confined = run.Confined || name != manifest.Command || len(run.Hosts) > 0
			for _, secret := range secrets {
				variable, host, _ := strings.Cut(secret, "=")
				run.Secrets, run.Confined = append(run.Secrets, step.Secret{Variable: variable, Host: host}), run.Confined || host != ""
			}
			return endStep(job.RunAgent(ctx, run, a.io.Err))
		}),
	}
	flags := cmd.Flags()
	addChoiceFlag(cmd, &name, "engine", "Which engine the command starts", manifest.Engines...)
	addChoiceFlag(cmd, &mode, "mode", "What the agent may do", "read", "write")
	flags.BoolVar(&run.Confined, "confine", false, "Run a command in the sandbox; naming a host does that too")
	flags.StringArrayVar(&secrets, "secret", nil, "A `variable` that must be set and is a secret, or VARIABLE=HOST")
	addHostFlag(cmd, &run.Hosts)
	flags.SetInterspersed(false)
	return cmd
}

func addHostFlag(cmd *cobra.Command, hosts *[]string) {
	cmd.Flags().StringArrayVar(hosts, "host", nil, "Let the sandbox reach this `host`; may be repeated")
}

func newStepPatchCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "patch -- <flag>...",
		Short: "Take the patch from the sandbox",
		Long: heredoc.Doc(`
			Run "patch create" with these flags in the sandbox, where the agent may have
			changed what git runs. The agent's answer becomes the body, and the patch is
			written to $RUNNER_TEMP/patch/change.patch.`),
		Example: examples(`$ gh safe workflow step patch -- --base "$HEAD_SHA" --title 'Update the docs'`),
		Args:    withUsage(cobra.ArbitraryArgs),
		RunE: inJob(func(ctx context.Context, job step.Job, flags []string) error {
			args := slices.Concat([]string{"patch", "create", "--body-file", "-", "--output", job.File(step.PatchFile)}, flags)
			return endStep(job.TakePatch(ctx, args, a.io.Err))
		}),
	}
}

func newStepCheckCmd(a *app) *cobra.Command {
	var check step.Check
	cmd := &cobra.Command{
		Use:   "check <script>",
		Short: "Test the agent's change in the sandbox",
		Long: heredoc.Doc(`
			Run a bash script in the sandbox, without any secret, unless the patch is empty.
			If the script fails, write the end of its output to
			$RUNNER_TEMP/patch/failed-check.txt; otherwise that file is empty. The step
			succeeds either way, so that the patch is kept.`),
		Example: examples(`$ gh safe workflow step check --host proxy.golang.org 'go test ./...'`),
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) error {
			check.Script = args[0]
			failed, err := job.RunCheck(ctx, check, a.io.Err)
			if err != nil || failed == "" {
				return endStep(err)
			}
			a.io.Notice("the check failed, so the change will be proposed as a draft")
			return setResult(step.Result{FailedCheck: failed})
		}),
	}
	addHostFlag(cmd, &check.Hosts)
	cmd.Flags().DurationVar(&check.Timeout, "timeout", 30*time.Minute, "Stop the script, and count it as failed, after this `duration`")
	return cmd
}

// newStepBridgeCmd returns the command that the sandbox starts inside itself.
func newStepBridgeCmd() *cobra.Command {
	return &cobra.Command{
		Use:    "bridge -- <socket> <command>...",
		Hidden: true,
		Args:   withUsage(cobra.MinimumNArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			code, err := sandbox.Bridge(cmd.Context(), args[0], args[1:])
			if code != 0 {
				os.Exit(code) // the command has said what went wrong
			}
			return err
		},
	}
}
