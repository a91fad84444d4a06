package cmd

import (
	"strconv"

	"github.com/spf13/cobra"

	"gh-safe/internal/github"
	"gh-safe/verify/target"
)

// selectorHelp explains how the commands that write choose their thread.
const selectorHelp = `

<selector> is one or more of --thread, --path, --line, --match, --author and
--outdated. A thread must fit all that you give. --thread takes a handle: the
short name that "gh safe threads" and "gh safe status" show for each thread.

If no thread fits, or several do, gh safe sends nothing and lists the candidates.
At a terminal, leave the selector out to pick the thread from a list.`

func addSelectorFlags(cmd *cobra.Command, sel *target.Selector) {
	flags := cmd.Flags()
	flags.StringVar(&sel.Thread, "thread", "", "The thread with this `handle`; the URL of one of its comments also works")
	flags.StringVar(&sel.Path, "path", "", "Threads on this `file`, from the repository's root")
	flags.Var((*lineNumber)(&sel.Line), "line", "Threads on this line; an outdated thread matches its original line")
	flags.StringVar(&sel.Match, "match", "", "Threads with this `text` in their first comment, ignoring case")
	flags.StringVar(&sel.Author, "author", "", "Threads started by this `login`, or by a bot such as @copilot or @codex")
	flags.BoolFunc("outdated", "Threads whose code has changed since the comment", func(value string) error {
		outdated, err := strconv.ParseBool(value)
		sel.Outdated = &outdated
		return err
	})
}

func addReasonFlag(cmd *cobra.Command, reason *github.Reason) {
	addChoiceFlag(cmd, reason, "reason", "Why a Copilot thread is resolved", github.Reasons...)
}
