package protocol

import (
	"cmp"

	"gh-safe/internal/exit"
	"gh-safe/internal/secret"
	"gh-safe/internal/writelog"
)

// log records what became of each write, or that the job was refused. A failure to
// log changes nothing about the job.
func (r *run) log(err error) {
	var secrets []secret.Secret
	var repository, url string
	if r.address.Repo.Name != "" {
		repository = r.address.Repo.FullName()
	}
	if t := r.target; t != nil {
		secrets, repository = append(secrets, t.Client.Token()), t.Repo.FullName()
		if t.Issue != nil {
			url = t.Issue.URL
		}
	}

	var entries []writelog.Entry
	if r.plan != nil {
		for _, w := range r.plan.writes {
			entries = append(entries, w.logEntry(url))
		}
	} else if exit.CodeOf(err) == exit.Refused {
		refusal := writelog.Entry{Repository: repository, Action: string(r.job.Action), Outcome: writelog.Refused, URL: url, Reason: err.Error()}
		if bodies := r.job.Input.Bodies(); len(bodies) == 1 {
			refusal.Text = bodies[0].Text
		}
		entries = append(entries, refusal)
	}
	for _, entry := range entries {
		entry.Source = writelog.Command
		if err := writelog.Append(entry, secrets...); err != nil {
			r.Report.Notice("this is not in the log: " + err.Error())
			return
		}
	}
}

func (w *Write) logEntry(targetURL string) writelog.Entry {
	entry := writelog.Entry{
		Repository: w.Repository, Action: string(w.Action), Subject: w.Subject, Outcome: writelog.Outcome(w.Outcome),
		URL: cmp.Or(w.URL, targetURL), Reason: w.Reason, Text: w.Body,
	}
	if exit.CodeOf(w.err) == exit.Refused {
		entry.Outcome = writelog.Refused
	}
	if w.Replaces != "" && (w.Outcome == Confirmed || w.Outcome == Unconfirmed) {
		entry.Text, entry.OnlyCopy, entry.NewText = w.Replaces, true, w.Body
	}
	return entry
}
