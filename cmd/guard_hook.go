package cmd

import (
	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
)

type guardHookOptions struct {
	agent agent.Name
	skip  []string
}

func newGuardHookCmd(a *app) *cobra.Command {
	var opts guardHookOptions
	cmd := &cobra.Command{
		Use:   "hook --agent AGENT",
		Short: "Judge one tool call for an agent",
		Long: heredoc.Doc(`
			Judge one tool call for an agent. The agent runs this; see "guard install".

			The agent describes the call in JSON on standard input. If the call breaks a
			rule, the hook prints a denial in that agent's format, which names the rule and
			what to do instead. Otherwise it prints nothing. The exit code is 0 either way,
			also for input that it cannot read. Denials, and GitHub writes that may run, go
			into "gh safe log".

			The hook uses no network and runs no part of the command. It ignores rules and
			flags that it does not know, because another version may have installed it.
			"guard doctor" points out such rules.`),
		Example: examples(`
			$ echo '{"tool_name":"Bash","tool_input":{"command":"gh pr merge 7 --admin"}}' | gh safe guard hook --agent claude`),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		// An empty --skip must not fail either: to Copilot, a failure is a denial.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			return usageError(cmd, cmd.ValidateRequiredFlags())
		},
		Run: func(cmd *cobra.Command, _ []string) {
			var skip []guard.Rule
			for _, rule := range opts.skip {
				skip = append(skip, guard.Rule(rule))
			}
			answer := agent.Named(opts.agent)[0].Answer(cmd.Context(), agent.ThisMachine(), a.io.In, skip...)
			_, _ = a.io.Out.Write(answer) // nobody is left to tell
		},
	}
	addChoiceFlag(cmd, &opts.agent, "agent", "The agent that is calling", agent.Names()...)
	cobra.CheckErr(cmd.MarkFlagRequired("agent"))
	cmd.Flags().StringSliceVar(&opts.skip, "skip", nil, "Turn off these `rules`")
	return cmd
}
