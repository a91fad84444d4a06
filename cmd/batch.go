package cmd

import (
	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/entries"
	"gh-safe/verify"
)

type batchOptions struct {
	writeFlags
	file      string
	untrusted bool
}

func newBatchCmd(a *app) *cobra.Command {
	var opts batchOptions
	cmd := &cobra.Command{
		Use:   "batch [<pr>] --file <file>",
		Short: "Answer a whole review from one file",
		Long: heredoc.Doc(`
			Reply to and resolve many review threads, from a JSON array or JSON Lines:

			  {"thread": "3f2a9c1", "body": "Fixed.", "resolve": true}
			  {"path": "retry.go", "line": 40, "body": "Why would that be needed?"}
			  {"match": "typo", "resolve": true, "reason": "addressed"}

			Each entry selects one thread with the keys thread, path, line, match, author
			and outdated. They work like the flags of "gh safe reply". The value of thread
			is a handle: the short name that "gh safe threads" shows. "line": null selects
			a thread that is on a whole file.

			Each entry needs a body, "resolve": true, or both. It may also have the keys
			reason and includeResolved.

			gh safe checks the whole file first. If any entry has a problem, it lists the
			problems and sends nothing. Once sending has begun, one entry does not stop the
			others. A thread stays open if its reply fails, or if somebody has objected to
			that reply. Running the same file again repeats nothing.

			gh safe pauses between writes to stay within GitHub's limits. 20 threads take
			about 7 seconds, and 200 take over two minutes. A file may have 5,000 entries,
			of which 500 may be replies.`) + pullHelp,
		Example: examples(`
			$ gh safe batch --file answers.json
			$ gh safe batch 7 --file - --dry-run < answers.json`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runBatch(cmd, a, &opts, args) },
	}
	cmd.Flags().StringVarP(&opts.file, "file", "F", "", "Read the answers from `file`, or from standard input with -")
	cobra.CheckErr(cmd.MarkFlagRequired("file"))
	addUntrustedFlag(cmd, &opts.untrusted)
	opts.addFlags(cmd)
	return cmd
}

func runBatch(cmd *cobra.Command, a *app, opts *batchOptions, args []string) error {
	content, err := a.io.ReadFile(opts.file, entries.MaxSize)
	if err != nil {
		return err
	}
	answers, err := verify.ParseBatch(content, opts.untrusted)
	if err != nil {
		return err
	}
	return a.answer(cmd, &opts.writeFlags, args, answers...)
}
