package cmd

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/proxy/run"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

type runOptions struct {
	allow    []string
	readOnly bool
}

func newRunCmd(a *app) *cobra.Command {
	var opts runOptions
	cmd := &cobra.Command{
		Use:   "run [--allow <grant>]... [--read-only] -- <command> [<arg>...]",
		Short: "Run a script or an agent, and check every request that it sends to GitHub",
		Long: heredoc.Doc(`
			Run a script or a whole agent behind a proxy that checks each request to GitHub.

			The proxy refuses a write outside this checkout's origin and the grants, and a
			write that holds a secret. Without the grant admin, it also refuses to delete,
			transfer or publish a repository, or to remove its branch protection. It looks
			up each id in a GraphQL mutation to find its repository. It checks a git push
			over HTTPS or ssh. Reads may go anywhere, and other hosts are not looked at.

			The command keeps its terminal, its signals and its exit code. When it ends,
			the refused writes and those of unknown outcome are listed on standard error.
			Every write goes into "gh safe log".

			This catches mistakes. A program that ignores HTTPS_PROXY is not stopped.`),
		Example: examples(`
			$ gh safe run -- claude
			$ gh safe run --allow acme/docs -- ./release.sh
			$ gh safe run --read-only -- python3 triage.py`),
		DisableFlagsInUseLine: true,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return exit.Failed.Errorf("there is no command to run").Hint("name it after two dashes, as in: %s -- claude", cmd.CommandPath())
			}
			return nil
		},
		// The command's own arguments may be empty.
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error { return checkUsage(cmd, args[:1]) },
		RunE:              func(cmd *cobra.Command, args []string) error { return runCommand(cmd, a, opts, args) },
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringArrayVar(&opts.allow, "allow", nil, "Add a `grant` for this run: OWNER/REPO, OWNER/REPO#N, OWNER/*, skip-hooks or admin")
	cmd.Flags().BoolVar(&opts.readOnly, "read-only", false, "Refuse every write")
	return cmd
}

func runCommand(cmd *cobra.Command, a *app, opts runOptions, argv []string) error {
	checkout, err := origin.Open(cmd.Context(), "")
	if err != nil {
		return err
	}
	grants, err := parseGrants(checkout, origin.GrantWords(opts.allow...))
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	result, err := run.Run(run.Options{
		Command: argv, Checkout: checkout, Allow: grants, ReadOnly: opts.readOnly,
		AskCommand: []string{self, askAboutSSH},
	})
	if err != nil {
		return err
	}
	printRunList(a.io.Err, "refused %s", result.Refused)
	printRunList(a.io.Err, "%s may or may not have landed", result.Unconfirmed, "look on GitHub before you send any of them again")
	result.PassInterrupt()
	a.exitCode = exit.Code(result.ExitCode)
	return nil
}

// printRunList prints nothing for an empty list. The heading has a %s for the count.
func printRunList(w io.Writer, heading string, list run.List, hints ...string) {
	if list.Total == 0 {
		return
	}
	fmt.Fprintf(w, "gh safe run: "+heading+"\n", text.Count(list.Total, "write"))
	unlisted := list.Total
	for _, entry := range list.Entries {
		line := entry.Action
		if places := strings.Join(entry.Places, ", "); !strings.Contains(entry.Action+entry.Reason, places) {
			line += " in " + places
		}
		if entry.Times > 1 {
			line += fmt.Sprintf(" (%d times)", entry.Times)
		}
		fmt.Fprintf(w, "  %s: %s\n", line, entry.Reason)
		unlisted -= entry.Times
		for _, hint := range entry.Hints {
			if !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}
	}
	if unlisted > 0 {
		fmt.Fprintf(w, "  and %d more, which gh safe log lists\n", unlisted)
	}
	for _, hint := range hints {
		fmt.Fprintln(w, "hint:", hint)
	}
}

// askAboutSSH is the command that run's stand-in for ssh calls.
const askAboutSSH = "__ask-about-ssh"

func newAskAboutSSHCmd() *cobra.Command {
	return &cobra.Command{
		Use:                askAboutSSH,
		Hidden:             true,
		Args:               cobra.MinimumNArgs(2),
		DisableFlagParsing: true,
		PersistentPreRunE:  func(*cobra.Command, []string) error { return nil }, // an argument of ssh may be empty
		RunE:               func(cmd *cobra.Command, args []string) error { return run.AskAboutSSH(cmd.Context(), args) },
	}
}
