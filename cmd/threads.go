package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/spf13/cobra"

	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/verify/target"
)

type threadsOptions struct {
	targetFlags
	selector target.Selector
	state    target.State
	export   exporter[review.Thread]
}

func newThreadsCmd(a *app) *cobra.Command {
	opts := threadsOptions{state: target.Unresolved}
	cmd := &cobra.Command{
		Use:   "threads [<pr>]",
		Short: "List review threads with their handles",
		Long: heredoc.Doc(`
			List a pull request's review threads.

			Each has a handle, which --thread takes. A handle never changes, and means
			nothing in any other pull request. Through a pipe, the columns are separated
			by tabs: handle, location, state, author, first comment.

			The comment is shown as in the digest of "gh safe status": without a bot's
			boilerplate or hidden text, and only as a link if a stranger wrote it. --json
			has every comment as GitHub sent it.`) + pullHelp,
		Example: examples(`
			$ gh safe threads
			$ gh safe threads 7 --author @copilot --state all
			$ gh safe threads 7 --json handle,path,line,body`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runThreads(cmd.Context(), a, &opts, args) },
	}
	addSelectorFlags(cmd, &opts.selector)
	addChoiceFlag(cmd, &opts.state, "state", "Which threads", target.Unresolved, target.Resolved, target.AnyState)
	opts.addFlags(cmd)
	opts.export.addFlags(cmd)
	return cmd
}

func runThreads(ctx context.Context, a *app, opts *threadsOptions, args []string) error {
	finder, err := a.finder(ctx)
	if err != nil {
		return err
	}
	found, err := finder.Find(ctx, opts.target(args), target.Pull(github.ThreadsOnly))
	if err != nil {
		return err
	}
	matches, err := found.Threads(ctx, opts.selector, opts.state)
	if err != nil {
		return err
	}
	threads := make([]review.Thread, len(matches))
	for i, t := range matches {
		threads[i] = review.ShowThread(found.Pull, t)
	}
	defer a.noteShown(found.Pull, threads, slices.Contains(opts.export.fields, "comments"))
	if opts.export.wanted() {
		return opts.export.printAll(a.io, threads)
	}
	if len(threads) == 0 {
		a.io.Notice(strings.TrimSuffix(fmt.Sprintf("%s has no %s with %s", found, opts.state.Noun(), opts.selector), " with "))
		return nil
	}

	table := a.io.Table()
	table.AddHeader([]string{"HANDLE", "LOCATION", "STATE", "AUTHOR", "COMMENT"}, tableprinter.WithColor(a.io.Faint))
	for _, t := range threads {
		table.AddField(t.Handle, tableprinter.WithColor(a.io.Cyan), tableprinter.WithTruncate(nil))
		table.AddField(text.Line(t.Location), tableprinter.WithTruncate(func(width int, s string) string { return text.Tail(s, width) }))
		table.AddField(threadState(t))
		table.AddField(displayName(t.Author))
		if first := t.First(); first.IsWithheld() {
			table.AddField(first.Withheld())
		} else {
			table.AddField(text.Line(first.Gist))
		}
		table.EndRow()
	}
	return table.Render()
}

func threadState(t review.Thread) string {
	state := string(target.Unresolved)
	if t.IsResolved {
		state = string(target.Resolved)
	}
	if t.IsOutdated {
		state += ",outdated"
	}
	return state
}
