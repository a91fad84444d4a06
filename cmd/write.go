package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// writeFlags are what every write takes.
type writeFlags struct {
	targetFlags
	dryRun bool
	export exporter[protocol.Receipt]

	// finish, if not nil, returns the commands that finish a job that ended in exit 5.
	// The default is the same command again, with the captured target named.
	finish func(target.Ref) []string
}

func (f *writeFlags) addFlags(cmd *cobra.Command) {
	f.targetFlags.addFlags(cmd)
	f.addOutputFlags(cmd)
}

// addOutputFlags is addFlags for a command whose argument names the repository.
func (f *writeFlags) addOutputFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "Make every check and show what would be sent, but write nothing")
	f.export.addFlags(cmd)
}

// write runs a verified write. It prints the receipts, also when the write fails,
// and adds the commands that finish a half-done job to the error.
func (a *app) write(cmd *cobra.Command, f *writeFlags, run func(context.Context, *protocol.Session) (protocol.Result, error)) error {
	finder, err := a.finder(cmd.Context())
	if err != nil {
		return err
	}
	printer := &receiptPrinter{IO: a.io, quiet: f.export.wanted()}
	result, err := run(cmd.Context(), &protocol.Session{Finder: finder, Report: printer, DryRun: f.dryRun, Discarded: a.io.Discarded})
	a.receipts = result.Receipts
	a.io.Progress("")
	if result.Receipts != nil {
		a.printReceipts(f, result.Receipts)
	}

	if errors.Is(err, protocol.ErrSentBefore) && cmd.Flags().Lookup("again") != nil && !cmd.Flags().Changed("again") {
		addHint(err, "only if you know that it was deleted, add --again")
	}
	if exit.CodeOf(err) == exit.Unconfirmed {
		if f.finish == nil {
			f.finish = func(ref target.Ref) []string { return []string{a.sameCommand(cmd, ref)} }
		}
		for _, command := range f.finish(result.Target) {
			addHint(err, "to finish, run: %s", command)
		}
	}
	return err
}
