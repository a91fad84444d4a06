package cmd

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gh-safe/internal/ui"
	"gh-safe/internal/writelog"
)

func TestParsePastTime(t *testing.T) {
	now := time.Date(2026, 3, 10, 8, 0, 0, 0, time.FixedZone("", 2*60*60))
	for value, want := range map[string]string{
		"12h":                  "2026-03-09 20:00",
		"1h30m":                "2026-03-10 06:30",
		"2d":                   "2026-03-08 08:00",
		"1w":                   "2026-03-03 08:00",
		"2026-03-01":           "2026-03-01 00:00",
		"2026-03-01 18:00":     "2026-03-01 18:00",
		"2026-03-01T18:00:00Z": "2026-03-01 20:00",
		"12":                   "",
		"-2h":                  "",
		"0d":                   "",
		"03/01/2026":           "",
	} {
		var got string
		if at, ok := parsePastTime(value, now); ok {
			got = at.In(now.Location()).Format(logMinute)
		}
		if got != want {
			t.Errorf("%s is %q, want %q", value, got, want)
		}
	}
}

func TestTheLogAtATerminal(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("GH_SAFE_LOG", "")
	t.Setenv("GH_PAGER", "cat")
	const url = "https://github.com/acme/widgets/pull/7#discussion_r3000000002"
	for i, e := range []writelog.Entry{
		{Source: writelog.Command, Repository: "acme/widgets", Action: "reply", Subject: "a.go:10", Outcome: writelog.Confirmed, URL: url, Text: "Fixed.\n\x1b[2JThanks."},
		{Source: writelog.Guard, Repository: "stranger/jobs", Action: "gh issue close", Outcome: writelog.Refused, Reason: "cross-origin"},
		{Source: writelog.Command, Repository: "acme/widgets", Action: "edit-comment", Outcome: writelog.Unconfirmed, URL: url, Subject: "discussion_r3000000002", Text: "Tha", NewText: "The", OnlyCopy: true},
	} {
		e.Time, e.Agent = time.Date(2026, 3, 1, 2, i, 0, 0, time.Local), "claude"
		if err := writelog.Append(e); err != nil {
			t.Fatal(err)
		}
	}
	for width, want := range map[int]string{
		140: `All repositories  3 entries, 1 refused, 1 unconfirmed

acme/widgets  2 entries, 1 unconfirmed
Mar  1 02:00   confirmed    claude/command  reply           ` + url + `
               a.go:10
               Fixed. \u001b[2JThanks.
Mar  1 02:02 ! unconfirmed  claude/command  edit-comment    ` + url + `
               was: Tha
               now: The

stranger/jobs  1 entry, 1 refused
Mar  1 02:01 X refused      claude/guard    gh issue close
               cross-origin
`,
		80: `All repositories  3 entries, 1 refused, 1 unconfirmed

acme/widgets  2 entries, 1 unconfirmed
Mar  1 02:00   confirmed    claude/command  reply
    ` + url + `
    a.go:10
    Fixed. \u001b[2JThanks.
Mar  1 02:02 ! unconfirmed  claude/command  edit-comment
    ` + url + `
    was: Tha
    now: The

stranger/jobs  1 entry, 1 refused
Mar  1 02:01 X refused      claude/guard    gh issue close
    cross-origin
`,
	} {
		var out strings.Builder
		a := &app{io: &ui.IO{Out: &out, Err: &out, Terminal: true, Width: width}}
		a.run(context.Background(), newRootCmd(a), []string{"log", "--since", "2026-03-01"})
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("%d columns: %s", width, diff)
		}
	}
}
