package cmd

import (
	"strconv"

	"github.com/spf13/cobra"

	"gh-safe/internal/github"
	"gh-safe/verify/target"
)

// selectorHelp explains how the commands that write choose their thread.
const selectorHelp = `

Select with --thread, --path, --line, --match, --author and --outdated; all that
are given must hold. With no match or several, nothing is sent and the
candidates are listed. At a terminal, leaving them all out opens a picker.`

func addSelectorFlags(cmd *cobra.Command, sel *target.Selector) {
	flags := cmd.Flags()
	flags.StringVar(&sel.Thread, "thread", "", "The thread with this `handle`, or with the comment at this URL")
	flags.StringVar(&sel.Path, "path", "", "Threads on this `file`, from the repository's root")
	flags.Var((*lineNumber)(&sel.Line), "line", "Threads on this line; for an outdated one, its original line")
	flags.StringVar(&sel.Match, "match", "", "Threads with this `text` in their first comment, in any case")
	flags.StringVar(&sel.Author, "author", "", "Threads started by this `login`, or by a bot such as @copilot or @codex")
	flags.BoolFunc("outdated", "Threads whose code has since changed", func(value string) error {
		outdated, err := strconv.ParseBool(value)
		sel.Outdated = &outdated
		return err
	})
}

func addReasonFlag(cmd *cobra.Command, reason *github.Reason) {
	addChoiceFlag(cmd, reason, "reason", "Why a Copilot thread is resolved", github.Reasons...)
}
