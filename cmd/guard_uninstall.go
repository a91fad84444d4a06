package cmd

import (
	"fmt"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/guard/agent"
	"gh-safe/internal/guard/install"
)

type guardUninstallOptions struct {
	agents       []agent.Name
	instructions string
	dryRun       bool
}

func newGuardUninstallCmd(a *app) *cobra.Command {
	var opts guardUninstallOptions
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Take the guard out of your agents' settings",
		Long: heredoc.Doc(`
			Take the guard out of your agents' settings. Run this before you remove the
			extension.

			This removes only what "guard install" added: the hook, the instructions, and
			the keys and files that it made for them. Your own changes stay. A backup is
			deleted if the file is the same as the backup again.`),
		Example: examples(`
			$ gh safe guard uninstall
			$ gh safe guard uninstall --agent cursor --dry-run
			$ gh safe guard uninstall --instructions AGENTS.md`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error {
			plan, err := planGuardUninstall(opts)
			if err != nil {
				return err
			}
			if len(plan.Steps) == 0 {
				fmt.Fprintln(a.io.Out, "nothing to remove")
			}
			return carryOut(a.io, plan, opts.dryRun)
		},
	}
	addChoicesFlag(cmd, &opts.agents, "agent", "Uninstall only for these agents", agent.Names()...)
	cmd.Flags().StringVar(&opts.instructions, "instructions", "", "Remove only the instruction block, from `file`")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "Show what would change, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("agent", "instructions")
	return cmd
}

func planGuardUninstall(opts guardUninstallOptions) (*install.Plan, error) {
	if opts.instructions != "" {
		return install.RemoveInstructions(opts.instructions)
	}
	in, err := install.New()
	if err != nil {
		return nil, err
	}
	return in.Uninstall(in.Agents(opts.agents...))
}
