package cmd

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"gh-safe/internal/text"
	"gh-safe/internal/ui"
	"gh-safe/internal/writelog"
)

// logColumns returns the log for a pipe: one line for each entry.
func logColumns(entries []writelog.Entry) string {
	var out strings.Builder
	for _, e := range entries {
		for _, column := range []string{e.Time.Local().Format(time.RFC3339), e.Repository, string(e.Source), e.Agent, string(e.Outcome), e.Action, e.URL, e.Reason} {
			out.WriteString(logCell(column))
			out.WriteByte('\t')
		}
		out.WriteString(logExcerpt(labelledText(e), 100) + "\n")
	}
	return out.String()
}

// logTable returns the log for a terminal, grouped by repository.
func logTable(s *ui.IO, entries []writelog.Entry) string {
	p := newLogPrinter(s, entries)
	groups := writelog.ByRepository(entries)
	if len(groups) > 1 {
		p.heading("All repositories", entries)
		p.out.WriteString("\n")
	}
	for i, group := range groups {
		if i > 0 {
			p.out.WriteString("\n")
		}
		p.heading(cmp.Or(logCell(group[0].Repository), "No known repository"), group)
		for _, e := range group {
			p.entry(e)
		}
	}
	return p.out.String()
}

const (
	logTime         = "Jan _2 15:04"
	logOutcomeWidth = len(writelog.Unconfirmed)
)

// A logPrinter gives each entry a row, and puts its reason and its texts beneath.
type logPrinter struct {
	*ui.IO
	out strings.Builder

	authorWidth, actionWidth int
	indent                   string // of the lines beneath a row
	narrow                   bool   // the URLs go beneath too
}

func newLogPrinter(s *ui.IO, entries []writelog.Entry) *logPrinter {
	p := &logPrinter{IO: s, indent: strings.Repeat(" ", len(logTime+" X "))}
	var urlWidth int
	for _, e := range entries {
		p.authorWidth = max(p.authorWidth, len(logAuthor(e)))
		p.actionWidth = max(p.actionWidth, min(len(e.Action), 20))
		urlWidth = max(urlWidth, len(e.URL))
	}
	const gaps = 3 * len("  ")
	if len(p.indent)+logOutcomeWidth+p.authorWidth+p.actionWidth+urlWidth+gaps > s.Width {
		p.narrow, p.indent = true, "    "
	}
	return p
}

func (p *logPrinter) heading(name string, entries []writelog.Entry) {
	p.out.WriteString(p.Bold(name) + "  " + text.Count(len(entries), "entry"))
	counts := map[writelog.Outcome]int{}
	for _, e := range entries {
		counts[e.Outcome]++
	}
	for _, outcome := range []writelog.Outcome{writelog.Refused, writelog.Unconfirmed, writelog.Failed} {
		if paint, _ := p.style(outcome); counts[outcome] > 0 {
			p.out.WriteString(", " + paint(fmt.Sprint(counts[outcome], " ", outcome)))
		}
	}
	p.out.WriteString("\n")
}

// entry never shortens or breaks a URL, because other commands take it.
func (p *logPrinter) entry(e writelog.Entry) {
	paint, mark := p.style(e.Outcome)
	row := fmt.Sprintf("%s %s  %-*s  %-*s  ", p.Faint(e.Time.Local().Format(logTime)),
		paint(fmt.Sprintf("%s %-*s", mark, logOutcomeWidth, logCell(string(e.Outcome)))), p.authorWidth, logAuthor(e), p.actionWidth, logCell(e.Action))
	if e.URL != "" && p.narrow {
		row = strings.TrimRight(row, " ") + "\n" + p.indent
	}
	if e.URL != "" {
		row += p.Cyan(logCell(e.URL))
	}
	p.out.WriteString(strings.TrimRight(row, " ") + "\n")

	if !strings.HasSuffix(e.URL, e.Subject) { // An edit's subject is the end of its URL.
		p.out.WriteString(p.Wrap(p.indent+logCell(e.Subject), p.indent))
	}
	if e.Reason != "" {
		p.out.WriteString(p.Wrap(p.indent+paint(logCell(e.Reason)), p.indent))
	}
	if e.Text != "" {
		p.excerpt(labelledText(e))
	}
	if e.NewText != "" {
		p.excerpt("now: " + e.NewText)
	}
}

func (p *logPrinter) excerpt(content string) {
	p.out.WriteString(p.indent + p.Faint(logExcerpt(content, max(p.Width-len(p.indent), 30))) + "\n")
}

// style leaves the outcomes that went well plain, so that the others stand out.
func (p *logPrinter) style(outcome writelog.Outcome) (paint func(string) string, mark string) {
	switch outcome {
	case writelog.Refused, writelog.Failed:
		return p.Red, "X"
	case writelog.Unconfirmed:
		return p.Yellow, "!"
	}
	return func(plain string) string { return plain }, " "
}

// labelledText keeps the old text of an edit from being taken for what was posted.
func labelledText(e writelog.Entry) string {
	if e.OnlyCopy {
		return "was: " + e.Text
	}
	return e.Text
}

func logAuthor(e writelog.Entry) string {
	if e.Agent == "" {
		return logCell(string(e.Source))
	}
	return logCell(e.Agent + "/" + string(e.Source))
}

// logCell escapes control characters itself. The terminal's writer lets ESC
// through for our colours, and the log's text comes from anywhere.
func logCell(s string) string { return text.Printable(text.Line(s)) }

func logExcerpt(s string, width int) string {
	excerpt := text.Excerpt(s, width)
	if escaped := text.Printable(excerpt); escaped != excerpt {
		return text.Excerpt(escaped, width) // Escaping has made it wider.
	}
	return excerpt
}
