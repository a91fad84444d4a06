package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/spf13/cobra"

	"gh-safe/internal/guard/agent"
	"gh-safe/internal/guard/install"
	"gh-safe/internal/text"
	"gh-safe/internal/ui"
)

type guardDoctorOptions struct {
	agents []agent.Name
}

func newGuardDoctorCmd(a *app) *cobra.Command {
	var opts guardDoctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that each agent's guard works",
		Long: heredoc.Doc(`
			Check that each agent's guard works in the current directory.

			This starts each installed hook twice: once with a harmless command, and once
			with a command that the hook must deny. Neither command is run. It then looks
			in your environment, your settings and the project's settings for anything that
			keeps the agent from starting the hook, such as a folder that is not trusted.

			The exit code is 1 if a hook is broken or turned off, if no agent has a hook, or
			if an agent named with --agent has none. After a warning it is 0.`),
		Example: examples(`
			$ gh safe guard doctor
			$ gh safe guard doctor --agent claude`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runGuardDoctor(cmd.Context(), a.io, opts)
		},
	}
	addChoicesFlag(cmd, &opts.agents, "agent", "Check only these agents", agent.Names()...)
	return cmd
}

func runGuardDoctor(ctx context.Context, io *ui.IO, opts guardDoctorOptions) error {
	in, err := install.New()
	if err != nil {
		return err
	}
	reports, verdict := in.Doctor(ctx, opts.agents...)
	table := io.Table()
	for _, r := range reports {
		paint := [...]func(string) string{
			install.Absent: io.Faint, install.Working: io.Green, install.Doubtful: io.Yellow, install.Broken: io.Red,
		}[r.Health]
		where := r.Path
		if len(r.Skip) > 0 {
			where += ", skipping " + strings.Join(words(r.Skip), ",")
		}
		table.AddField(r.Agent.Title)
		table.AddField(r.Health.String(), tableprinter.WithColor(paint))
		table.AddField(where, tableprinter.WithTruncate(nil))
		table.EndRow()
	}
	if err := table.Render(); err != nil {
		return err
	}
	for _, r := range reports {
		for _, p := range r.Problems {
			fmt.Fprintf(io.Out, "\n%s %s\nhint: %s\n", io.Bold(r.Agent.Title+":"), text.Printable(p.Problem), text.Printable(p.Hint))
		}
	}
	return verdict
}
