package cmd

import (
	"fmt"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/cli/go-gh/v2"
	"github.com/spf13/cobra"
)

// gh does not ask its extensions for completions. So our script completes all of gh by
// calling this hidden command. The command answers for gh safe itself, and passes every
// other request on to gh.
const completeGH = "__gh"

func newCompletionCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "completion {bash | zsh | fish | powershell}",
		Short: "Print a script that completes gh safe in a shell",
		Long: heredoc.Doc(`
			Print a script that completes gh safe's commands and flags in a shell. The script
			also completes the rest of gh, so it can replace gh's own. If you keep both, load
			this one last in your shell's start-up file. Bash needs the bash-completion package.`),
		Example: examples(`
			$ eval "$(gh safe completion bash)"
			$ gh safe completion fish | source`),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      withUsage(cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs)),
		RunE:      func(_ *cobra.Command, args []string) error { return runCompletion(a, args[0]) },
	}
}

func runCompletion(a *app, shell string) (err error) {
	var script strings.Builder
	host := &cobra.Command{Use: "gh"}
	switch shell {
	case "bash":
		err = host.GenBashCompletionV2(&script, true)
	case "zsh":
		err = host.GenZshCompletion(&script)
	case "fish":
		err = host.GenFishCompletion(&script, true)
	default:
		err = host.GenPowerShellCompletionWithDesc(&script)
	}
	fmt.Fprint(a.io.Out, strings.ReplaceAll(script.String(), " "+cobra.ShellCompRequestCmd+" ", " safe "+completeGH+" "))
	return err
}

func newCompleteGHCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:                completeGH,
		Hidden:             true,
		DisableFlagParsing: true,
		PersistentPreRun:   func(*cobra.Command, []string) {}, // the word being completed may be empty
		RunE: func(cmd *cobra.Command, words []string) error {
			request := []string{cobra.ShellCompRequestCmd}
			if len(words) > 1 && words[0] == "safe" {
				root := newRootCmd(a)
				root.SetArgs(append(request, words[1:]...))
				return root.ExecuteContext(cmd.Context())
			}
			out, _, err := gh.ExecContext(cmd.Context(), append(request, words...)...)
			fmt.Fprint(a.io.Out, out.String())
			return err
		},
	}
}
