package cmd

import (
	"fmt"
	"strings"

	"gh-safe/internal/text"
	"gh-safe/internal/ui"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
)

// printReceipts prints the receipts, and never fails the command, because the exit code
// must describe the writes. If the chosen format fails, it prints plain receipts. If
// standard output fails, it prints them on standard error.
func (a *app) printReceipts(f *writeFlags, receipts []protocol.Receipt) {
	printer := &receiptPrinter{IO: a.io}
	if !f.export.wanted() {
		printer.outcomes(receipts)
	} else if err := f.export.printAll(a.io, receipts); err != nil && a.output.err == nil {
		a.io.Notice("cannot use the output format: " + err.Error())
		for _, r := range receipts {
			printer.Responded(r)
		}
		printer.outcomes(receipts)
	}
	if a.output.err != nil {
		a.io.Notice(fmt.Sprintf("cannot write to standard output (%v), so the receipts are here", a.output.err))
		(&receiptPrinter{IO: &ui.IO{Out: a.io.Err}}).outcomes(receipts)
		a.output.err = nil
	}
}

// A receiptPrinter shows a job's progress and its receipts.
type receiptPrinter struct {
	*ui.IO
	quiet bool // the responses go into the JSON instead
}

// Responded prints a response at once, so that it is seen even if the process
// is killed.
func (p *receiptPrinter) Responded(r protocol.Receipt) {
	if !p.quiet && r.Response != nil {
		p.Progress("")
		fmt.Fprintln(p.Out, p.Faint(string(r.Response)))
	}
}

func (p *receiptPrinter) outcomes(receipts []protocol.Receipt) {
	for _, r := range receipts {
		p.outcome(r)
	}
}

func (p *receiptPrinter) outcome(r protocol.Receipt) {
	paint, mark := p.Red, "X"
	switch r.Outcome {
	case protocol.Confirmed:
		paint, mark = p.Green, "✓"
	case protocol.Unchanged:
		paint, mark = p.Green, "="
	case protocol.Planned:
		paint, mark = p.Yellow, "-"
	case protocol.Unconfirmed, protocol.Skipped:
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
		if r.Number != 0 && r.Action != verify.PushAction {
			where += fmt.Sprint("#", r.Number)
		}
	}
	line := strings.Join(strings.Fields(fmt.Sprintln(r.Action, p.Cyan(r.Thread), text.Printable(r.Subject), where)), " ")
	if r.Reason != "" {
		line += " (" + text.Printable(text.Line(r.Reason)) + ")"
	}
	fmt.Fprintln(p.Out, paint(label), line)
	if r.Outcome == protocol.Planned && r.Body != "" {
		printIndented(p.Out, text.Printable(r.Body))
	}
}
