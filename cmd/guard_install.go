package cmd

import (
	"context"
	"fmt"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/spf13/cobra"

	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
	"gh-safe/internal/guard/install"
	"gh-safe/internal/ui"
	"gh-safe/internal/version"
)

type guardInstallOptions struct {
	agents       []agent.Name
	skip         []guard.Rule
	instructions string
	plugin       string
	dryRun       bool
}

func newGuardInstallCmd(a *app) *cobra.Command {
	var opts guardInstallOptions
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Register the guard with your agents",
		Long: heredoc.Doc(`
			Install the guard in each agent that has a settings directory, or in the agents
			named with --agent.

			After a self-test, this adds the hook to the agent's user settings. It also adds
			instructions to the agent's instruction file: the rules for writing to GitHub,
			and the steps from a new pull request to its merge. Everything else in those
			files stays byte for byte, and each file is first copied to FILE.gh-safe.bak.
			Only a byte order mark that the agent cannot read is dropped. If a file does
			not parse, no file is changed.

			Run it again to bring the hook and the instructions up to date. The hook then
			skips only the rules that you name with --skip in that run.

			--instructions writes only the instructions, into one file. --plugin writes the
			hook as a Claude Code plugin that a team can share.`),
		Example: examples(`
			$ gh safe guard install
			$ gh safe guard install --agent claude,codex --skip blanket-add --dry-run
			$ gh safe guard install --instructions AGENTS.md
			$ gh safe guard install --plugin plugins/gh-safe-guard`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			plan, err := planGuardInstall(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return carryOut(a.io, plan, opts.dryRun)
		},
	}
	addChoicesFlag(cmd, &opts.agents, "agent", "Install for these agents", agent.Names()...)
	addChoicesFlag(cmd, &opts.skip, "skip", "Turn off these rules", guard.Rules()...)
	cmd.Flags().StringVar(&opts.instructions, "instructions", "", "Write only the instruction block, into `file`")
	cmd.Flags().StringVar(&opts.plugin, "plugin", "", "Write only a Claude Code plugin, into `directory`")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "Show what would change, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("agent", "instructions", "plugin")
	cmd.MarkFlagsMutuallyExclusive("skip", "instructions")
	return cmd
}

func planGuardInstall(ctx context.Context, opts guardInstallOptions) (*install.Plan, error) {
	if opts.instructions != "" {
		return install.AddInstructions(opts.instructions)
	}
	if err := guard.SelfTest(ctx); err != nil {
		return nil, fmt.Errorf("nothing was installed: %w", err)
	}
	if opts.plugin != "" {
		return install.Plugin(opts.plugin, version.String(), opts.skip...)
	}
	in, err := install.New()
	if err != nil {
		return nil, err
	}
	return in.Install(in.Agents(opts.agents...), opts.skip...)
}

// carryOut applies a plan, unless this is a dry run, and prints its steps.
func carryOut(io *ui.IO, plan *install.Plan, dryRun bool) error {
	if !dryRun {
		if err := plan.Apply(); err != nil {
			return err
		}
	}
	table := io.Table()
	for _, step := range plan.Steps {
		outcome, paint := string(step.Outcome), io.Green
		switch {
		case step.Outcome == install.Unchanged:
			paint = io.Faint
		case dryRun:
			outcome, paint = "would be "+outcome, io.Yellow
		}
		if step.Agent != "" {
			table.AddField(step.Agent)
		}
		table.AddField(string(step.Part))
		table.AddField(outcome, tableprinter.WithColor(paint))
		table.AddField(step.Path, tableprinter.WithTruncate(nil))
		table.EndRow()
	}
	if err := table.Render(); err != nil || dryRun {
		return err
	}
	for _, step := range plan.NextSteps {
		fmt.Fprintln(io.Out, io.Bold("next:"), step)
	}
	return nil
}
