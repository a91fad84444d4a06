package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gh-safe/internal/text"
	"gh-safe/internal/ui"
	"gh-safe/verify"
)

// writeFlags are what every write takes.
type writeFlags struct {
	targetFlags
	dryRun bool
	export exporter[verify.Receipt]
}

func (f *writeFlags) addFlags(cmd *cobra.Command) {
	f.targetFlags.addFlags(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "Capture and check, show the plan, and send nothing")
	f.export.addFlags(cmd)
}

// write runs a verified write and prints its receipts, also when it fails.
func (a *app) write(ctx context.Context, f *writeFlags, run func(*verify.Session) ([]verify.Receipt, error)) error {
	s, err := a.session(ctx)
	if err != nil {
		return err
	}
	printer := &receiptPrinter{IO: a.io, quiet: f.export.wanted()}
	s.Report, s.DryRun = printer, f.dryRun

	receipts, err := run(s)
	a.receipts = receipts
	a.io.Progress("")
	if receipts == nil {
		return err
	}
	if f.export.wanted() {
		failed := f.export.printAll(a.io, receipts)
		if failed == nil {
			return err
		}
		// The exit code is about the writes, and the receipts must be seen.
		a.io.Notice("cannot use the output format: " + failed.Error())
		printer.quiet = false
		for _, r := range receipts {
			printer.Responded(r)
		}
	}
	for _, r := range receipts {
		printer.outcome(r)
	}
	return err
}

// A receiptPrinter shows a job's progress and its receipts.
type receiptPrinter struct {
	*ui.IO
	quiet bool // the responses go into the JSON instead
}

// Responded prints a response at once, so that it is seen even if the process
// is killed.
func (p *receiptPrinter) Responded(r verify.Receipt) {
	if !p.quiet && r.Response != nil {
		p.Progress("")
		fmt.Fprintln(p.Out, p.Faint(string(r.Response)))
	}
}

func (p *receiptPrinter) outcome(r verify.Receipt) {
	paint, mark := p.Red, "X"
	switch r.Outcome {
	case verify.Confirmed:
		paint, mark = p.Green, "✓"
	case verify.Unchanged:
		paint, mark = p.Green, "="
	case verify.Planned:
		paint, mark = p.Yellow, "-"
	case verify.Unconfirmed, verify.Skipped:
		paint, mark = p.Yellow, "!"
	}
	label := string(r.Outcome)
	if p.Terminal {
		label = fmt.Sprintf("%s %-11s", mark, label)
	}
	where := r.URL
	if where == "" {
		// A push goes to a repository, which may be a fork of the pull request's.
		where = r.Repository
		if r.Number != 0 && r.Action != verify.Push {
			where += fmt.Sprint("#", r.Number)
		}
	}
	line := strings.Join(strings.Fields(fmt.Sprintln(r.Action, p.Cyan(r.Thread), text.Printable(r.Subject), where)), " ")
	if r.Reason != "" {
		line += " (" + text.Printable(text.Line(r.Reason)) + ")"
	}
	fmt.Fprintln(p.Out, paint(label), line)
	if r.Outcome == verify.Planned && r.Body != "" {
		printIndented(p.Out, text.Printable(r.Body))
	}
}
