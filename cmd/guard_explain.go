package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
	"gh-safe/internal/guard/shell"
	"gh-safe/internal/text"
)

const maxCommand = 16 << 20

type guardExplainOptions struct {
	command    string
	powerShell bool
}

func newGuardExplainCmd(a *app) *cobra.Command {
	var opts guardExplainOptions
	cmd := &cobra.Command{
		Use:   "explain COMMAND",
		Short: "Show the guard's verdict on a command, and why",
		Long: heredoc.Doc(`
			Show the guard's verdict on a command, and why. The command is not run.

			It is judged as if an agent ran it in the current directory. Give it as one
			quoted argument, or as - to read it from standard input. The exit code is 0
			if the guard lets it pass, and 3 if the guard denies it.`),
		Example: examples(`
			$ gh safe guard explain 'gh pr comment 7 -b hi >/dev/null'
			$ gh safe guard explain 'git push --force-with-lease origin feature'
			$ gh safe guard explain --powershell 'gh pr comment 7 -b hi | Out-Null'`),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				return nil
			}
			return errUnquoted()
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.command = args[0]
			return a.runGuardExplain(cmd.Context(), opts)
		},
	}
	cmd.Flags().BoolVar(&opts.powerShell, "powershell", false, "Read the command as PowerShell")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if cmd.Flags().NArg() > 1 { // the flag is the command's own
			return errUnquoted()
		}
		return usageError(cmd, err)
	})
	return cmd
}

func errUnquoted() error {
	return exit.Failed.Errorf("explain takes the command as one argument").
		Hint("put it in single quotes: gh safe guard explain 'gh pr merge 7 --admin'")
}

func (a *app) runGuardExplain(ctx context.Context, opts guardExplainOptions) error {
	if opts.command == "-" {
		var err error
		if opts.command, err = a.io.ReadFile("-", maxCommand); err != nil {
			return err
		}
	}
	machine := agent.ThisMachine()
	project := cmp.Or(machine.Getenv("CLAUDE_PROJECT_DIR"), machine.Dir)
	verdict := guard.Explain(ctx, guard.Call{
		Command: opts.command, PowerShell: opts.powerShell, Dir: machine.Dir, Project: project,
		Sandboxed: func() bool { return agent.Sandboxed(project) },
		HookFiles: machine.HookFiles,
	})
	if err := ctx.Err(); err != nil {
		return err
	}

	if err := shell.SyntaxError(opts.command); err != nil && !opts.powerShell {
		fmt.Fprintln(a.io.Out, "note: only the statements before this error are judged:", text.Printable(err.Error()))
	}
	if verdict.GitFailed {
		fmt.Fprintln(a.io.Out, "note: git failed or was too slow, so origin and the grants are unknown, and cross-origin is not checked")
	}
	for _, write := range verdict.Writes {
		fmt.Fprintln(a.io.Out, "write:", text.Printable(write.String()))
	}
	d := verdict.Denial
	if d == nil {
		why := "no rule objects"
		if len(verdict.Writes) == 0 {
			why = "no write to GitHub was found, and no rule objects"
		}
		fmt.Fprintln(a.io.Out, a.io.Green("pass:"), why)
		return nil
	}
	var broken []string
	for _, part := range append([]guard.Denial{*d}, d.Also...) {
		broken = append(broken, string(part.Rule))
		fmt.Fprintf(a.io.Out, "%s %s: %s\n", a.io.Red("deny:"), part.Rule, text.Printable(part.Problem))
		for _, hint := range part.Hints {
			fmt.Fprintln(a.io.Out, "hint:", text.Printable(hint))
		}
	}
	return exit.Refused.Errorf("the guard denies this command (%s)", strings.Join(broken, ", "))
}
