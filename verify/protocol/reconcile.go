package protocol

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const sentEarlier = "an earlier run sent it"

// ErrSentBefore says that a write is kept back because an earlier run's sending may
// still show up.
var ErrSentBefore = errors.New(sentEarlier + ", but a fresh query does not show it")

// reconcile corrects the plan for what earlier runs sent and the capture may not
// show yet. Such a run may even have been killed with its request in flight.
func (d *delivery) reconcile(ctx context.Context) error {
	var inDoubt []*Write
	for _, w := range d.writes {
		earlier, ok := d.journal.entryFor(w)
		switch {
		case !ok:
		case earlier.Value != w.value():
			// The capture may be from before that run undid what this one wants.
			if w.Outcome == Unchanged && w.sendable && (earlier.State != confirmed || earlier.mayStillShow()) {
				w.requeue()
				w.contested = true
			}
		case w.Outcome == Unchanged:
			w.inherited = earlier.State != confirmed
		case w.Outcome != Planned:
		case w.Again && (!earlier.Again || earlier.State == confirmed):
			// The user asks for one more, and this does not finish an earlier such request.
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
