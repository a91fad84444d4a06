package run

import (
	"os"
	"slices"
	"sync"

	"gh-safe/internal/proxy/judge"
	"gh-safe/internal/writelog"
	"gh-safe/origin"
)

// maxListed bounds a summary. The log has every write.
const maxListed = 50

// A Summary holds what a person must hear of, even if the command hid it.
type Summary struct {
	Refused, Unconfirmed List
}

// A List holds events of one outcome, in the order that they first came in.
type List struct {
	Total   int // it also counts the events that did not fit
	Entries []Entry
}

// An Entry is an event, and how often it came.
type Entry struct {
	judge.Event
	Times int
}

func (l *List) add(event judge.Event) {
	l.Total++
	same := slices.IndexFunc(l.Entries, func(e Entry) bool {
		return e.Action == event.Action && e.Reason == event.Reason && slices.Equal(e.Places, event.Places)
	})
	if same >= 0 {
		l.Entries[same].Times++
	} else if len(l.Entries) < maxListed {
		l.Entries = append(l.Entries, Entry{event, 1})
	}
}

// A recorder puts the judge's events into the log and the summary.
type recorder struct {
	nested bool // inside another run, which logs whatever this one lets through

	mu      sync.Mutex
	summary Summary
}

func newRecorder() *recorder { return &recorder{nested: os.Getenv(origin.RunVariable) != ""} }

func (r *recorder) add(event judge.Event) {
	if !r.nested || event.Outcome == writelog.Refused {
		logEvent(event)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch event.Outcome {
	case writelog.Refused:
		r.summary.Refused.add(event)
	case writelog.Unconfirmed:
		r.summary.Unconfirmed.add(event)
	}
}

// logEvent adds one entry for each place, so that the log of a repository is complete.
func logEvent(event judge.Event) {
	places := event.Places
	if len(places) == 0 {
		places = []string{""}
	}
	for _, place := range places {
		_ = writelog.Append(writelog.Entry{ // failing to log never blocks a write
			Source: writelog.Run, Repository: place, Action: event.Action, Outcome: event.Outcome, URL: event.URL, Reason: event.Reason,
		})
	}
}
