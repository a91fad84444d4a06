package cmd

import (
	"github.com/spf13/cobra"

	"gh-safe/verify"
)

func newUnresolveCmd(a *app) *cobra.Command {
	var flags writeFlags
	answer := verify.Answer{Then: verify.Unresolve}
	cmd := &cobra.Command{
		Use:   "unresolve [<pr>] <selector>",
		Short: "Reopen a resolved review thread",
		Long:  "Reopen one resolved review thread, and confirm it." + selectorHelp + pullHelp,
		Example: examples(`
			$ gh safe unresolve --thread 3f2a9c1
			$ gh safe unresolve 7 --path retry.go --match 'nil check'`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return a.answer(cmd, &flags, args, answer) },
	}
	addSelectorFlags(cmd, &answer.Selector)
	flags.addFlags(cmd)
	return cmd
}
