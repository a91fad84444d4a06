package protocol

import (
	"cmp"
	"crypto/rand"
	"errors"

	"gh-safe/internal/exit"
	"gh-safe/internal/writelog"
)

// logSending records writes that are about to be sent, so that the log has them even
// if this process is killed. [run.log] replaces the entries, and reports a failure.
func (r *run) logSending(writes []*Write) {
	for _, w := range writes {
		w.logID = cmp.Or(w.logID, rand.Text())
		sending := *w
		sending.end(Unconfirmed, errNoOutcome)
		_ = r.append(sending.logEntry())
	}
}

var errNoOutcome = errors.New("gh safe is still running, or was killed before it knew the outcome")

// log records what became of each write, or that the job was refused. A failure to
// log changes nothing about the job.
func (r *run) log(err error) {
	var entries []writelog.Entry
	if r.plan != nil {
		for _, w := range r.plan.writes {
			entries = append(entries, w.logEntry())
		}
	} else if exit.CodeOf(err) == exit.Refused {
		entries = append(entries, r.refusalEntry(err))
	}
	for _, entry := range entries {
		if err := r.append(entry); err != nil {
			r.Report.Notice("this is not in the log: " + err.Error())
			return
		}
	}
}

// append adds the entry to the log. If it has no URL, it gets the target's.
func (r *run) append(entry writelog.Entry) error {
	entry.Source = writelog.Command
	if r.target == nil {
		return writelog.Append(entry)
	}
	if issue := r.target.Issue; issue != nil {
		entry.URL = cmp.Or(entry.URL, issue.URL)
	}
	return writelog.Append(entry, r.target.Client.Token())
}

func (r *run) refusalEntry(err error) writelog.Entry {
	entry := writelog.Entry{Action: string(r.job.Action), Outcome: writelog.Refused, Reason: err.Error()}
	if r.target != nil {
		entry.Repository = r.target.Repo.FullName()
	} else if r.address.Repo.Name != "" {
		entry.Repository = r.address.Repo.FullName()
	}
	if bodies := r.job.Input.Bodies(); len(bodies) == 1 {
		entry.Text = bodies[0].Text
	}
	return entry
}

func (w *Write) logEntry() writelog.Entry {
	entry := writelog.Entry{
		Repository: w.Repository, Action: string(w.Action), Subject: w.Subject, Outcome: writelog.Outcome(w.Outcome),
		URL: w.URL, Reason: w.Reason, Text: w.Body, ID: w.logID,
	}
	if exit.CodeOf(w.err) == exit.Refused {
		entry.Outcome = writelog.Refused
	}
	if w.Replaces != "" && (w.Outcome == Confirmed || w.Outcome == Unconfirmed) {
		entry.Text, entry.OnlyCopy, entry.NewText = w.Replaces, true, w.Body
		entry.Routine = w.kind.Routine
	}
	return entry
}
