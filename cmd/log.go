package cmd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
	"gh-safe/internal/ui"
	"gh-safe/internal/writelog"
)

type logOptions struct {
	since   pastTime
	repo    string
	refused bool
	export  exporter[writelog.Entry]
}

func newLogCmd(a *app) *cobra.Command {
	opts := logOptions{since: pastTime{"24h", time.Now().Add(-24 * time.Hour)}}
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what was written from this machine, and what was refused",
		Long: heredoc.Doc(`
			Show what was written to GitHub from this machine, and what was refused,
			oldest first. It covers every repository, and works in any directory.

			The log holds gh safe's own writes, the commands that the guard judged, and
			the requests that "gh safe run" saw. For an edit or a deletion, the JSON
			field "text" holds the old text.

			At a terminal, the entries are grouped by repository. Through a pipe, the
			columns are separated by tabs: time, repository, source, agent, outcome,
			action, URL, reason, and the start of the text.

			Set GH_SAFE_LOG=off to stop adding entries.`),
		Example: examples(`
			$ gh safe log --since 12h
			$ gh safe log --since 2d --refused
			$ gh safe log -R acme/widgets --json action,url,text`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error { return runLog(a, &opts) },
	}
	cmd.Flags().Var(&opts.since, "since", "Show entries since this `time`: 12h, 2d, or a date such as 2026-03-01")
	cmd.Flags().StringVarP(&opts.repo, "repo", "R", "", "Show only the entries of `OWNER/REPO`")
	cmd.Flags().BoolVar(&opts.refused, "refused", false, "Show only refusals")
	opts.export.addFlags(cmd)
	return cmd
}

func runLog(a *app, opts *logOptions) error {
	if parts := strings.Split(opts.repo, "/"); opts.repo != "" && (len(parts) < 2 || len(parts) > 3 || parts[len(parts)-1] == "") {
		return exit.Failed.Errorf("%q is not a repository's name", opts.repo).Hint("use the form: -R OWNER/REPO")
	}
	found, err := writelog.Read(writelog.Filter{Since: opts.since.at, Repository: opts.repo, OnlyRefused: opts.refused})
	if err != nil {
		return exit.Failed.Errorf("cannot read the log: %w", err).Hint("check that this user may read that path")
	}
	if writelog.IsOff() {
		a.io.Notice("GH_SAFE_LOG has turned the log off, so nothing new is added")
	}
	if found.Damaged > 0 {
		a.io.Notice("left out " + text.Count(found.Damaged, "damaged line"))
	}
	if found.NewerFormat > 0 {
		a.io.Notice("left out " + text.Count(found.NewerFormat, "entry") + " of a later gh safe; to read them, run: gh extension upgrade safe")
	}

	switch {
	case opts.export.wanted():
		return opts.export.printAll(a.io, found.Entries)
	case len(found.Entries) == 0:
		message := "the log has no such entries since " + opts.since.at.Format(logMinute)
		if found.Older > 0 {
			message += "; it has " + text.Count(found.Older, "older entry") + ", and --since looks further back"
		}
		a.io.Notice(message)
		return nil
	}
	// One write is much faster than a write for each column.
	var out strings.Builder
	if a.io.Terminal {
		printLogByRepository(&out, a.io, found.Entries)
	} else {
		printLogColumns(&out, found.Entries)
	}
	_, err = fmt.Fprint(a.io.Out, out.String())
	return err
}

const logMinute = "2006-01-02 15:04"

func printLogColumns(out *strings.Builder, entries []writelog.Entry) {
	for _, e := range entries {
		for _, column := range []string{e.Time.Local().Format(time.RFC3339), e.Repository, string(e.Source), e.Agent, string(e.Outcome), e.Action, e.URL, e.Reason} {
			out.WriteString(logCell(column))
			out.WriteByte('\t')
		}
		out.WriteString(logExcerpt(e.Text, 100) + "\n")
	}
}

// printLogByRepository gives each entry a row, and puts its reason and text
// beneath. A URL is never shortened, because other commands take it.
func printLogByRepository(out *strings.Builder, s *ui.IO, entries []writelog.Entry) {
	for i, group := range writelog.ByRepository(entries) {
		if i > 0 {
			out.WriteString("\n")
		}
		printLogHeading(out, s, group)
		var whoWidth, actionWidth int
		for _, e := range group {
			whoWidth, actionWidth = max(whoWidth, len(logAuthor(e))), max(actionWidth, min(len(e.Action), 20))
		}
		for _, e := range group {
			paint, mark := logMark(s, e.Outcome)
			row := fmt.Sprintf("%s %s  %-*s  %-*s  %s", s.Faint(e.Time.Local().Format("Jan _2 15:04")),
				paint(fmt.Sprintf("%s %-11s", mark, logCell(string(e.Outcome)))), whoWidth, logAuthor(e), actionWidth, logCell(e.Action), s.Cyan(logCell(e.URL)))
			out.WriteString(strings.TrimRight(row, " ") + "\n")

			const indent = "               "
			width := max(s.Width-len(indent), 30)
			if e.Reason != "" {
				out.WriteString(indent + paint(logCell(e.Reason)) + "\n")
			}
			if e.Text != "" {
				label := ""
				if e.OnlyCopy {
					label = "was: "
				}
				out.WriteString(indent + s.Faint(logExcerpt(label+e.Text, width)) + "\n")
			}
		}
	}
}

func printLogHeading(out *strings.Builder, s *ui.IO, group []writelog.Entry) {
	name := logCell(group[0].Repository)
	if name == "" {
		name = "No known repository"
	}
	out.WriteString(s.Bold(name) + "  " + text.Count(len(group), "entry"))
	counts := map[writelog.Outcome]int{}
	for _, e := range group {
		counts[e.Outcome]++
	}
	for _, outcome := range []writelog.Outcome{writelog.Refused, writelog.Unconfirmed, writelog.Failed} {
		if paint, _ := logMark(s, outcome); counts[outcome] > 0 {
			out.WriteString(", " + paint(fmt.Sprint(counts[outcome], " ", outcome)))
		}
	}
	out.WriteString("\n")
}

// logMark leaves the outcomes that went well plain, so that the others stand out.
func logMark(s *ui.IO, outcome writelog.Outcome) (paint func(string) string, mark string) {
	switch outcome {
	case writelog.Refused, writelog.Failed:
		return s.Red, "X"
	case writelog.Unconfirmed:
		return s.Yellow, "!"
	}
	return func(plain string) string { return plain }, " "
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

func logExcerpt(s string, width int) string { return text.Printable(text.Excerpt(s, width)) }

// A pastTime is a flag that takes a time ago or a date.
type pastTime struct {
	typed string
	at    time.Time
}

func (t *pastTime) Type() string { return "time" }

func (t *pastTime) String() string { return t.typed }

func (t *pastTime) Set(value string) error {
	at, ok := parsePastTime(value, time.Now())
	if !ok {
		return errors.New("give a time ago, such as 90m, 12h or 2d, or a date, such as 2026-03-01 or '2026-03-01 18:00'")
	}
	*t = pastTime{value, at}
	return nil
}

// parsePastTime takes a date without a zone as local.
func parsePastTime(value string, now time.Time) (time.Time, bool) {
	if ago, err := time.ParseDuration(value); err == nil {
		return now.Add(-ago), ago > 0
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		if count, err := strconv.ParseUint(strings.TrimSuffix(value, unit), 10, 16); err == nil && strings.HasSuffix(value, unit) {
			return now.AddDate(0, 0, -days*int(count)), count > 0
		}
	}
	for _, layout := range []string{time.DateOnly, logMinute, time.DateTime, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, value, now.Location()); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
