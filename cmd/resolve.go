package cmd

import (
	"github.com/spf13/cobra"

	"gh-safe/verify"
)

func newResolveCmd(a *app) *cobra.Command {
	var flags writeFlags
	answer := verify.Answer{Then: verify.Resolve}
	cmd := &cobra.Command{
		Use:   "resolve [<pr>] <selector>",
		Short: "Resolve a review thread",
		Long:  "Resolve one review thread, and confirm it. With --all, the selector may fit several\nthreads, and all of them are resolved." + selectorHelp + pullHelp,
		Example: examples(`
			$ gh safe resolve --thread 3f2a9c1
			$ gh safe resolve 7 --outdated --all --reason addressed`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return a.answer(cmd, &flags, args, answer) },
	}
	addSelectorFlags(cmd, &answer.Selector)
	cmd.Flags().BoolVar(&answer.All, "all", false, "Resolve every thread that the selector matches")
	addReasonFlag(cmd, &answer.Reason)
	flags.addFlags(cmd)
	return cmd
}
