// Package protocol is the one path that every write takes:
//
//  1. Check the input, and look for secrets in it.
//  2. Capture the target with a live query, and check that it is ours.
//  3. Lock the target, and plan the writes. What is already so is left alone.
//  4. Send each write at GitHub's pace, and show the response.
//  5. Query again until the result shows. A write that seemed to fail may have
//     landed, so it is looked for and never simply sent again.
//  6. Log what became of each write, or the refusal.
//
// A command describes itself as a [Job]. The package knows no particular kind of write.
package protocol

import (
	"cmp"
	"context"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/secret"
	"gh-safe/verify/target"
)

// A Session is what one command needs to find targets and write to them.
type Session struct {
	*target.Finder
	Report Reporter

	DryRun    bool
	Discarded bool // nobody will see the responses
}

// A Reporter is told what happens while a job runs.
type Reporter interface {
	Responded(Receipt)       // GitHub has answered a write
	Notice(message string)   // always shown
	Progress(message string) // shown only to someone who is watching
}

// A Job describes the writes of one command. Every field but Lock must be set.
type Job struct {
	Action  Action // what the log calls the job if it is refused
	Input   Input
	Capture target.Capture
	Lock    Lock

	// Plan adds the writes to p, and sets its ReadBack. It sends nothing. It is
	// called once, with a target that is ours, and an error refuses the whole job.
	Plan func(ctx context.Context, p *Plan) error
}

// An Input is what the user gave to a command.
type Input interface {
	// Validate refuses input that is wrong whatever GitHub holds.
	Validate() error

	// Bodies returns every text that is to be published. The protocol refuses one
	// that is blank, too long or holds a secret.
	Bodies() []Body
}

// A Lock says what two copies of gh safe on one machine must not write at once.
type Lock int

const (
	// LockTarget locks the pull request, the issue or the repository.
	LockTarget Lock = iota

	// NoLock is for writes that GitHub itself accepts only once, such as a push. A job
	// that runs the user's git hooks must use it, because a hook may run gh safe and would
	// wait for the lock for ever.
	NoLock
)

// A Result is what became of a job. It is valid along with an error, too.
type Result struct {
	Target   target.Ref // zero if no target was captured
	Receipts []Receipt  // nil if no plan was made
}

// Run runs the job on the named target. Its error has the code [exit.Unconfirmed]
// if anything may have changed and the job is not wholly confirmed.
func (s *Session) Run(ctx context.Context, name target.Name, job Job) (Result, error) {
	r := run{Session: s, job: job}
	err := r.do(ctx, name)
	if !s.DryRun {
		r.log(err)
	}
	var result Result
	if r.target != nil {
		result.Target = r.target.Ref
	}
	if r.plan != nil {
		result.Receipts = r.plan.receipts()
	}
	return result, err
}

// A run is one execution of a job. Its fields are filled in as the steps complete.
type run struct {
	*Session
	job     Job
	address target.Address
	target  *target.Target
	journal *journal
	plan    *Plan
}

func (r *run) do(ctx context.Context, name target.Name) (err error) {
	r.address, err = r.Address(ctx, name)
	if err := cmp.Or(r.checkInput(), err); err != nil {
		return err
	}
	defer func() { r.journal.close() }()
	if err := r.captureLocked(ctx); err != nil {
		return err
	}

	p := &Plan{Target: r.target, Secrets: secret.FromEnv().With(r.target.Client.Token()), finder: r.Finder}
	p.whole = p
	for _, body := range r.job.Input.Bodies() {
		// The original text is checked, because disabling its markup or cutting it could
		// disguise a secret.
		if err := p.Secrets.Check(body.name(), body.Text); err != nil {
			return err
		}
	}
	if err := r.job.Plan(ctx, p); err != nil {
		return err
	}
	if err := p.check(); err != nil {
		return err
	}

	r.plan = p
	if notice := estimate(p.with(Planned)); notice != "" {
		r.Report.Notice(notice)
	}
	if r.DryRun {
		return p.firstSkipped()
	}
	d := delivery{Plan: p, journal: r.journal, report: r.Report, logSending: r.logSending}
	return d.run(ctx)
}

func (r *run) checkInput() error {
	if err := r.job.Input.Validate(); err != nil {
		return err
	}
	for _, body := range r.job.Input.Bodies() {
		if err := body.Validate(); err != nil {
			return err
		}
	}
	if r.Discarded && !r.DryRun {
		return exit.Refused.Errorf("standard output is discarded, so nobody would see what this write did").
			Hint("run it without >/dev/null, and read what it prints")
	}
	return nil
}

// captureLocked captures the target and locks it. If another copy of gh safe wrote to
// the target between those two steps, it captures the target again.
func (r *run) captureLocked(ctx context.Context) (err error) {
	for {
		captured := time.Now()
		if r.target, err = r.FindOurs(ctx, r.address, r.job.Capture); err != nil || r.journal.isFor(r.target) {
			return err
		}
		r.journal.close()
		if r.DryRun || r.job.Lock == NoLock {
			r.journal = newJournal()
			return nil
		}
		if r.journal, err = openJournal(ctx, r.target, r.Report); err != nil || !r.journal.Updated.After(captured) {
			return err
		}
	}
}
