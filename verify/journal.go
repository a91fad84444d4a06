package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gh-safe/internal/exit"
)

// A journal is this machine's lock on one pull request, with an entry of what
// was lately sent to it. The lock keeps two copies from racing. The entry covers
// what a lock cannot: a run that ended before GitHub showed its write.
// It holds digests, never text, and nothing in it matters for long.
type journal struct {
	Updated time.Time
	Sent    map[string]entry // by [slot]

	name string
	path string
	lock *flock.Flock
}

type entry struct {
	Digest string
	URL    string    // if GitHub gave one
	Until  time.Time // while it may yet show up

	// Repeats is the URL of the same text that was there before, while a post
	// with --again is not confirmed.
	Repeats string
}

func journalName(f *Target) string {
	return digest(fmt.Sprintf("%s#%d", strings.ToLower(f.Repo.String()), f.Number))
}

func digest(s string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(s))) }

// openJournal takes the lock, waiting for any other copy that holds it.
func openJournal(ctx context.Context, f *Target, report Reporter) (*journal, error) {
	j := &journal{name: journalName(f)}
	// An agent's sandbox may let it write only to the temporary directory.
	dirs := []string{filepath.Join(os.TempDir(), fmt.Sprint("gh-safe-", os.Getuid()))}
	if cache, err := os.UserCacheDir(); err == nil {
		dirs = append([]string{filepath.Join(cache, "gh-safe")}, dirs...)
	}
	var locked bool
	var err error
	for _, dir := range dirs {
		j.path = filepath.Join(dir, j.name+".json")
		j.lock = flock.New(filepath.Join(dir, j.name+".lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
		if err = makePrivate(dir); err == nil {
			if locked, err = j.lock.TryLock(); err == nil {
				break
			}
		}
	}
	if err != nil {
		return nil, cannotJournal(err)
	}
	if !locked {
		report.Notice(fmt.Sprintf("waiting for another gh safe that is writing to %s", f))
		if _, err := j.lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
			return nil, err
		}
	}
	if data, err := os.ReadFile(j.path); err == nil {
		_ = json.Unmarshal(data, j) // without the entry, the capture still decides
	}
	if j.Sent == nil {
		j.Sent = map[string]entry{}
	}
	return j, nil
}

// makePrivate makes sure that nobody else has prepared dir, which may be in a
// directory that all users share.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700) // only its owner can
}

func cannotJournal(err error) error {
	return exit.Failed.Errorf("cannot keep two runs apart: %w", err).Hint("set TMPDIR to a directory that you can write to")
}

func (j *journal) covers(f *Target) bool { return j != nil && j.name == journalName(f) }

func (j *journal) close() {
	if j != nil {
		_ = j.lock.Close() // the lock ends with the process in any case
	}
}

// slot names what a write changes. A later write to it replaces the note.
func slot(w *write) string {
	// A thread's subject holds its line, which a push can move.
	return fmt.Sprint(w.post != nil, " ", cmp.Or(w.Thread, w.Subject))
}

func digestOf(w *write) string { return digest(fmt.Sprintln(w.Action, w.Body)) }

func newEntry(w *write, lasts time.Duration) entry {
	n := entry{Digest: digestOf(w), URL: w.URL, Until: time.Now().Add(lasts)}
	if w.post != nil && w.post.again && !w.Done() {
		n.Repeats = cmp.Or(w.post.latestCopy(), "none")
	}
	return n
}

// entryOf returns the entry of an earlier run that sent w. With --again, only an
// unfinished run of the same kind counts.
func (j *journal) entryOf(w *write) (entry, bool) {
	sent := j.Sent[slot(w)]
	return sent, sent.Digest == digestOf(w) && (w.post == nil || !w.post.again || sent.Repeats != "")
}

// expects returns until when an earlier run's sending of w may still show up.
func (j *journal) expects(w *write) (time.Time, bool) {
	sent, ok := j.entryOf(w)
	return sent.Until, ok && time.Now().Before(sent.Until) && (w.post == nil || !w.post.hadComment(sent.URL))
}

// landed returns the comment that an unfinished run with --again turns out to
// have posted.
func (j *journal) landed(w *write) (url string, ok bool) {
	if sent, ok := j.entryOf(w); ok && sent.Repeats != "" && w.post.again {
		url = w.post.latestCopy()
		return url, url != "" && url != sent.Repeats
	}
	return "", false
}

// intend notes writes that are about to be sent.
func (j *journal) intend(writes []*write) error {
	for _, w := range writes {
		j.Sent[slot(w)] = newEntry(w, lagWindow)
	}
	return j.save()
}

// record notes what has become of writes. Only text is worth a longer memory:
// to repeat any other write does no harm.
func (j *journal) record(writes []*write) error {
	for _, w := range writes {
		switch {
		case w.Outcome == Failed, w.isHidden(), w.Done() && w.post == nil:
			delete(j.Sent, slot(w))
		case w.Outcome == Confirmed, w.Done() && w.inherited: // the next read may meet a replica that is further behind
			j.Sent[slot(w)] = newEntry(w, lagWindow)
		case w.published && w.post != nil:
			j.Sent[slot(w)] = newEntry(w, recently)
		case w.Outcome == Unconfirmed && w.post != nil && !w.inherited: // the next run looks once more
			j.Sent[slot(w)] = newEntry(w, lagWindow)
		}
	}
	return j.save()
}

func (j *journal) save() error {
	j.Updated = time.Now()
	maps.DeleteFunc(j.Sent, func(_ string, sent entry) bool { return j.Updated.Sub(sent.Until) > recently })
	data, err := json.Marshal(j)
	if err == nil {
		err = os.WriteFile(j.path, data, 0o600)
	}
	if err != nil {
		return cannotJournal(err)
	}
	return nil
}
