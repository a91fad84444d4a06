package agent

import (
	"cmp"
	"strings"

	"gh-safe/internal/guard"
	"gh-safe/internal/writelog"
	"gh-safe/origin"
)

// logEntries returns what the log keeps of a verdict: one entry for a denial,
// or one for each write that may run. Most calls have none.
func (a Agent) logEntries(call guard.Call, verdict guard.Verdict) []writelog.Entry {
	entry := func(outcome writelog.Outcome, action string, repo origin.Repo) writelog.Entry {
		e := writelog.Entry{
			Source: writelog.Guard, Agent: string(a.Name), Directory: call.Dir,
			Action: action, Outcome: outcome, Text: cmp.Or(call.Command, string(call.Arguments)),
		}
		// The verdict has … for an owner or a name that it could not work out.
		if name := repo.Owner + "/" + repo.Name; name != "/" && !strings.Contains(name, "…") {
			e.Repository = name
		}
		return e
	}

	if d := verdict.Denial; d != nil {
		action := cmp.Or(call.Tool, "command")
		for i, w := range verdict.Writes {
			if i == 0 || w.Repo == d.Repo {
				action = w.Command
			}
		}
		e := entry(writelog.Refused, action, d.Repo)
		e.Reason = string(d.Rule) + ": " + d.Problem
		return []writelog.Entry{e}
	}
	var entries []writelog.Entry
	for _, w := range verdict.Writes {
		// A sandbox keeps gh safe's own commands from writing to the log.
		if !w.LogsItself() || call.Sandboxed != nil && call.Sandboxed() {
			entries = append(entries, entry(writelog.Allowed, w.Command, w.Repo))
		}
	}
	return entries
}
