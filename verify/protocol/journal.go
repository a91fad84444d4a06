package protocol

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gh-safe/internal/cache"
	"gh-safe/internal/exit"
	"gh-safe/verify/target"
)

// memory is how long the journal keeps an entry after its write should have shown.
const memory = 10 * time.Minute

// A journal is this machine's lock on one target, with a record of the writes that were
// recently sent there. The lock keeps two running copies of gh safe from racing. The
// record protects against a run that ended before GitHub showed its write: the next run
// finds the entry, and does not send the write again. The journal stores hashes, never
// text.
type journal struct {
	Updated time.Time
	Entries map[string]entry // by [Write.key]

	name string
	path string // empty for a job without a lock, whose journal is not saved
	lock *flock.Flock

	file    *os.File // nil until the first save
	unsaved map[string]entry
}

// An entry is what the journal knows about the last sending of a write.
type entry struct {
	Value  string // of the write; see [Write.value]
	State  sendState
	Until  time.Time // GitHub's queries may not show the write before this time
	Again  bool
	Copies []string // hashes of the identical posts that existed before it was sent
}

type sendState string

const (
	unanswered sendState = "unanswered" // it may or may not have landed
	accepted   sendState = "accepted"   // GitHub took it, and no query has shown it
	confirmed  sendState = "confirmed"
)

func (e entry) mayStillShow() bool { return time.Now().Before(e.Until) }

// newCopy returns a copy of w that has appeared since the entry's sending, or nil.
func (e entry) newCopy(w *Write) *Copy {
	for _, c := range slices.Backward(w.Copies) {
		if !slices.Contains(e.Copies, cache.Digest(c.ID)) {
			return &c
		}
	}
	return nil
}

// key names what the write changes. Writes that set the same state share a key.
func (w *Write) key() string {
	place := cmp.Or(w.Thread, w.Subject) // A thread's subject holds its line, which a push can move.
	return cache.Digest(cmp.Or(w.kind.Sets, w.value()) + " " + place)
}

// value identifies the result that the write leaves at its [Write.key].
func (w *Write) value() string { return cache.Digest(string(w.Action) + " " + w.Body) }

func newJournal() *journal { return &journal{Entries: map[string]entry{}, unsaved: map[string]entry{}} }

func journalName(t *target.Target) string {
	return cache.Digest(fmt.Sprintf("%s#%d", strings.ToLower(t.Repo.String()), t.Number))
}

// openJournal takes the lock, waiting for any other copy that holds it.
func openJournal(ctx context.Context, t *target.Target, report Reporter) (*journal, error) {
	j := newJournal()
	j.name = journalName(t)
	var locked bool
	if err := cache.Use(func(dir string) (err error) {
		j.path = filepath.Join(dir, j.name+".json")
		j.lock = flock.New(filepath.Join(dir, j.name+".lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
		locked, err = j.lock.TryLock()
		return err
	}); err != nil {
		return nil, cannotJournal(err)
	}
	if !locked {
		report.Notice(fmt.Sprintf("waiting for another gh safe that is writing to %s", t))
		if _, err := j.lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
			return nil, err
		}
	}
	// Without the file, or without a line that a kill has cut short, the capture still decides.
	data, _ := os.ReadFile(j.path)
	for line := range bytes.Lines(data) {
		var saved journal
		if json.Unmarshal(line, &saved) == nil {
			j.Updated = saved.Updated
			maps.Copy(j.Entries, saved.Entries)
		}
	}
	maps.DeleteFunc(j.Entries, func(_ string, e entry) bool { return time.Since(e.Until) > memory })
	maps.Copy(j.unsaved, j.Entries)
	return j, nil
}

func cannotJournal(err error) error {
	return exit.Failed.Errorf("cannot write the files that keep two runs from sending the same thing: %w", err).Hint("set TMPDIR to a directory that you can write to")
}

func (j *journal) isFor(t *target.Target) bool { return j != nil && j.name == journalName(t) }

func (j *journal) close() {
	if j != nil && j.lock != nil {
		_ = j.file.Close() // Each write has been checked. A file that was never opened is nil.
		_ = j.lock.Close() // The lock ends with the process in any case.
	}
}

func (j *journal) entryFor(w *Write) (entry, bool) {
	e, ok := j.Entries[w.key()]
	return e, ok && time.Since(e.Until) <= memory
}

func (j *journal) set(w *Write, state sendState, showsWithin time.Duration) {
	e := entry{Value: w.value(), State: state, Until: time.Now().Add(showsWithin), Again: w.Again}
	if w.contested {
		// An earlier run sent the opposite write, and a query may show either of the two.
		// The entry therefore matches no value, and keeps the earlier write's deadline.
		e.Value, e.Until = "", j.Entries[w.key()].Until
	}
	for _, c := range w.Copies {
		e.Copies = append(e.Copies, cache.Digest(c.ID))
	}
	j.put(w, e)
}

// put replaces the write's entry. The zero entry is one that expired long ago.
func (j *journal) put(w *Write, e entry) { j.Entries[w.key()], j.unsaved[w.key()] = e, e }

// intend records writes that are about to be sent.
func (j *journal) intend(writes []*Write) error {
	for _, w := range writes {
		j.set(w, unanswered, w.kind.patience())
	}
	return j.save()
}

// record saves what has become of the writes that this run sent or found.
func (j *journal) record(writes []*Write) error {
	writes = filter(writes, func(w *Write) bool { return w.response != nil || w.inherited && w.Done() })
	if len(writes) == 0 {
		return nil
	}
	for _, w := range writes {
		switch {
		case w.Outcome == Failed && !w.contested && !w.resent, w.isStuck():
			j.put(w, entry{})
		case w.Done() && !w.kind.Posts && w.kind.Sets == "": // Sending it again would do no harm.
			j.put(w, entry{})
		case w.contested:
			j.set(w, unanswered, 0)
		case w.Done(): // The next query may reach a replica of GitHub that lags further.
			j.set(w, confirmed, lagWindow)
		case w.isPublished() && w.kind.Posts: // The post exists, so later runs must not send it for a long time.
			j.set(w, accepted, memory)
		case w.Accepted():
			j.set(w, accepted, lagWindow)
		default:
			j.set(w, unanswered, w.kind.patience())
		}
	}
	return j.save()
}

// save appends a line with the entries that have changed, so that a large batch does
// not rewrite the file for every request. A run's first save starts the file anew.
func (j *journal) save() (err error) {
	if j.path == "" {
		return nil
	}
	if j.file == nil {
		j.file, err = os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	}
	if err == nil {
		err = json.NewEncoder(j.file).Encode(journal{Updated: time.Now(), Entries: j.unsaved})
	}
	if err != nil {
		return cannotJournal(err)
	}
	clear(j.unsaved)
	return nil
}
