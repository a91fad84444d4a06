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

			An entry selects one thread with thread, path, line, match, author and
			outdated, as the flags of reply do. "line": null selects a thread on a whole
			file. An entry has a body, "resolve": true, or both, and may have reason and
			includeResolved.

			The whole file is checked first. If any entry has a problem, the problems are
			listed and nothing is sent. A thread stays open if its reply fails or somebody
			has objected to that reply, and the other entries go on. Running the same file
			again repeats nothing.

			Writes are paced to GitHub's limits: 20 threads take about 7 seconds, and 200
			over two minutes. A file may have 5,000 entries, 500 of them replies.`) + pullHelp,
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
