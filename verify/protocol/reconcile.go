package protocol

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const sentEarlier = "an earlier run sent it"

// ErrSentBefore says that a write was not sent, because an earlier run sent the same
// write and GitHub may still show it.
var ErrSentBefore = errors.New(sentEarlier + ", but a fresh query does not show it")

// reconcile compares the plan with the journal. An earlier run may have sent a write
// that GitHub does not show yet, or may have been killed with its request in flight.
// Such a write is looked for instead of being sent again.
func (d *delivery) reconcile(ctx context.Context) error {
	var inDoubt []*Write
	for _, w := range d.writes {
		earlier, ok := d.journal.entryFor(w)
		switch {
		case !ok:
		case earlier.Value != w.value():
			// The earlier run sent the opposite write. The state that looks right may be a
			// stale read from before that, so this write is sent after all.
			if w.Outcome == Unchanged && w.sendable && (earlier.State != confirmed || earlier.mayStillShow()) {
				w.requeue()
				w.contested = true
			}
		case w.Outcome == Unchanged:
			w.inherited = earlier.State != confirmed
		case w.Outcome != Planned:
		case w.Again && (!earlier.Again || earlier.State == confirmed):
			// The user gave --again, so the write is sent. The exception is an earlier --again
			// that was never confirmed: this run is then its retry, and the cases below apply.
		case earlier.newCopy(w) != nil:
			if earlier.State != confirmed {
				w.inherited = true
				w.MarkUnchanged(earlier.newCopy(w).URL, sentEarlier)
			}
		case earlier.mayStillShow():
			w.end(Unconfirmed, fmt.Errorf("%w; it is not sent again before %s", ErrSentBefore, earlier.Until.Local().Format(time.TimeOnly)))
			w.inherited, w.lookUntil = true, time.Now().Add(min(time.Until(earlier.Until), w.kind.patience()))
			inDoubt = append(inDoubt, w)
		default:
			w.resent = earlier.State != confirmed
		}
	}

	d.readBack(ctx, inDoubt)
	for _, w := range inDoubt {
		switch earlier, _ := d.journal.entryFor(w); {
		case w.Done():
			w.MarkUnchanged(w.URL, sentEarlier)
		case errors.Is(w.err, ErrSentBefore) && !earlier.mayStillShow():
			w.requeue()
			w.resent = true
		}
	}
	return ctx.Err()
}
