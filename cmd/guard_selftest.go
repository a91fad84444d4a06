package cmd

import (
	"fmt"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/guard"
)

func newGuardSelftestCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "selftest",
		Short: "Check that every rule works on this machine",
		Long: heredoc.Doc(`
			Check that every rule works on this machine.

			Each rule judges one built-in command that it must deny and one that it must
			let pass. Neither is run. The exit code is 1 if a verdict is wrong. To check
			that an agent really calls the guard, see "guard doctor".`),
		Example: examples(`
			$ gh safe guard selftest`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := guard.SelfTest(cmd.Context()); err != nil {
				return err
			}
			for _, rule := range guard.Rules() {
				fmt.Fprintln(a.io.Out, a.io.Green("ok"), rule)
			}
			return nil
		},
	}
}
