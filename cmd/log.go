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
	"gh-safe/internal/writelog"
	"gh-safe/origin"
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
			field "text" holds the old text, and "newText" what replaced it.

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
	filter := writelog.Filter{Since: opts.since.at, OnlyRefused: opts.refused}
	if opts.repo != "" {
		repo, err := origin.Parse(opts.repo, "github.com") // The filter ignores the host.
		if err != nil {
			return err
		}
		filter.Repository = repo.FullName()
	}
	found, err := writelog.Read(filter)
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
	if a.io.Terminal {
		a.io.Page(logTable(a.io, found.Entries))
		return nil
	}
	_, err = fmt.Fprint(a.io.Out, logColumns(found.Entries))
	return err
}

const logMinute = "2006-01-02 15:04"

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
