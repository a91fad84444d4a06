// Package verify is the one protocol that every write goes through:
//
//  1. Capture the target with a live query, and check that it is ours.
//  2. Plan the writes. What is already so is left alone, and any doubt about
//     the target refuses the whole job.
//  3. Send each write, and show GitHub's response.
//  4. Query again until the result shows. A write that seemed to fail may have
//     landed, so it is looked for and never simply sent again.
//
// Each kind of write supplies only the plan and the way to look.
package verify

import (
	"context"
	"net/http"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// A Session is what one command needs to find targets and write to them.
type Session struct {
	Checkout  *origin.Checkout
	Report    Reporter
	Transport http.RoundTripper // nil follows gh's settings

	DryRun    bool
	Discarded bool // nobody will see the responses

	// Pick chooses a thread when no selector was given. It is nil when there
	// is no person to ask.
	Pick func([]*github.Thread) (*github.Thread, error)

	clients map[string]*github.Client
}

// A Reporter is told what happens while a job runs.
type Reporter interface {
	Responded(Receipt)       // GitHub has answered a write
	Notice(message string)   // always shown
	Progress(message string) // shown only to someone who is watching
}

// client returns the host's client. Finding a token can cost a process.
func (s *Session) client(host string) (*github.Client, error) {
	if c, ok := s.clients[host]; ok {
		return c, nil
	}
	c, err := github.Connect(host, github.Options{Notify: s.Report.Notice, Transport: s.Transport})
	if err != nil {
		return nil, err
	}
	if s.clients == nil {
		s.clients = map[string]*github.Client{}
	}
	s.clients[host] = c
	return c, nil
}

// A planner decides what to write to a target that has passed the origin
// check. It sends nothing, and may be called again with a fresher capture.
type planner func(context.Context, *Target) (*job, error)

// write runs the protocol. It returns receipts whenever there was a plan, also
// with an error.
func (s *Session) write(ctx context.Context, t Name, find finder, plan planner) ([]Receipt, error) {
	if s.Discarded && !s.DryRun {
		return nil, exit.Refused.Errorf("standard output is discarded, so nobody would see what this write did").
			Hint("run it without >/dev/null, and read what it prints")
	}
	addr, err := s.address(t)
	if err != nil {
		return nil, err
	}

	var lock *journal
	defer func() { lock.close() }()
	for {
		captured := time.Now()
		found, err := s.findOurs(ctx, addr, find)
		if err != nil {
			return nil, err
		}
		j, err := plan(ctx, found)
		if err != nil {
			return nil, err
		}
		if s.DryRun || len(j.with(Planned)) == 0 {
			s.announce(j)
			return j.receipts(), nil
		}

		if !lock.covers(found) {
			lock.close()
			if lock, err = openJournal(ctx, found, s.Report); err != nil {
				return nil, err
			}
			if lock.Updated.After(captured) {
				continue // another copy has written since the capture
			}
		}
		s.announce(j)
		d := delivery{job: j, client: found.Client, journal: lock, report: s.Report}
		err = d.run(ctx)
		return j.receipts(), err
	}
}
