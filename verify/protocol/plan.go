package protocol

import (
	"context"
	"errors"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
	"gh-safe/origin"
	"gh-safe/verify/target"
)

// A Plan holds the writes that one job makes to its target, and the query that checks
// whether they landed.
type Plan struct {
	*target.Target

	// ReadBack makes one fresh query, and calls [Write.Confirm] on each of the given
	// writes that it shows. The protocol repeats it while reads may lag.
	ReadBack func(ctx context.Context, writes []*Write) error

	// Secrets is for a plan that publishes files. The protocol checks everything else.
	Secrets secret.Set

	finder *target.Finder
	whole  *Plan // the plan that holds the writes: p itself, or the one whose [Plan.In] made p
	writes []*Write
}

// In returns a plan whose writes go to a further repository and join p's own. That
// repository must be origin or granted too.
func (p *Plan) In(ctx context.Context, repo origin.Repo) (*Plan, error) {
	t, err := p.finder.FindOurs(ctx, target.Address{Repo: repo, Explicit: true}, target.Repository)
	if err != nil {
		return nil, err
	}
	return &Plan{Target: t, Secrets: p.Secrets, finder: p.finder, whole: p.whole}, nil
}

// Add plans a mutation. Subject says what it is about, such as a.go:10 or a reviewer.
func (p *Plan) Add(kind *Kind, subject string, mutation github.Mutation) *Write {
	w := p.add(kind, subject)
	w.mutation, w.sendable = mutation, true
	return w
}

// AddFunc plans a write that is not a single mutation, such as a push. Send makes one
// attempt. The write never shares a request with another.
func (p *Plan) AddFunc(kind *Kind, subject string, send func(context.Context) Response) *Write {
	w := p.add(kind, subject)
	w.send, w.sendable = send, true
	return w
}

// AddUnchanged adds the receipt of a write that does not need to be sent. Do not use it
// for a kind that has [Kind.Sets]. Use [Plan.Add] and [Write.MarkUnchanged] there, so
// that the protocol can still send the write if the capture may be stale.
func (p *Plan) AddUnchanged(kind *Kind, subject, url, reason string) *Write {
	w := p.add(kind, subject)
	w.MarkUnchanged(url, reason)
	return w
}

func (p *Plan) add(kind *Kind, subject string) *Write {
	w := &Write{Receipt: Receipt{Action: kind.Action, Outcome: Planned, Repository: p.Repo.FullName(), Number: p.Number, Subject: subject}, kind: kind}
	p.whole.writes = append(p.whole.writes, w)
	return w
}

// check refuses a plan that would leak a secret or run into GitHub's hourly limit.
// It reads the mutations themselves, so it covers text that no [Input] declared.
func (p *Plan) check() error {
	planned := p.with(Planned)
	for _, w := range planned {
		if err := p.Secrets.Check("the "+string(w.Action), w.Body+"\n"+w.mutation.Text()); err != nil {
			return err
		}
	}
	if posts := len(filter(planned, isPost)); posts > postsPerHour {
		return exit.Failed.Errorf("that would be %d posts, and GitHub allows %d an hour", posts, postsPerHour).
			Hint("split the file, and send the parts an hour apart")
	}
	return nil
}

func (p *Plan) with(outcome Outcome) []*Write {
	return filter(p.writes, func(w *Write) bool { return w.Outcome == outcome })
}

func (p *Plan) receipts() []Receipt {
	receipts := make([]Receipt, len(p.writes))
	for i, w := range p.writes {
		receipts[i] = w.Receipt
	}
	return receipts
}

// firstSkipped returns the reason of the first write that was kept back, if any.
func (p *Plan) firstSkipped() error {
	for _, w := range p.with(Skipped) {
		return w.err
	}
	return nil
}

// verdict turns the outcomes into the command's error. Stopped is what ended
// the job early, if anything did.
func (p *Plan) verdict(stopped error) error {
	left := filter(p.writes, func(w *Write) bool { return !w.Done() })
	if len(left) == 0 {
		return nil
	}
	cause := stopped
	if cause == nil {
		cause = left[0].err
	}
	explained, isExplained := errors.AsType[*exit.Error](cause)
	// If the only write left is one that a reviewer declined, running the command again
	// cannot help.
	declined := len(left) == 1 && exit.CodeOf(cause) == exit.Declined
	if declined || len(p.with(Confirmed))+len(p.with(Unconfirmed)) == 0 {
		if isExplained {
			return cause
		}
		return exit.Failed.Errorf("%w", cause).Hint("nothing changed; fix that, then run the command again")
	}

	err := exit.Unconfirmed.Errorf("%d of %s not confirmed: %w", len(left), text.Count(len(p.writes), "write"), cause)
	if isExplained {
		err.Items, err.Hints = slices.Clone(explained.Items), slices.Clone(explained.Hints)
	}
	return err.Hint("do not retry with raw gh: gh safe looks first, and repeats nothing that has landed")
}

func filter(writes []*Write, keep func(*Write) bool) []*Write {
	return slices.DeleteFunc(slices.Clone(writes), func(w *Write) bool { return !keep(w) })
}
