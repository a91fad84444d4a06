package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gh-safe/internal/clock"
	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

const (
	// unaskedFor is how long an automatic request may take to appear.
	unaskedFor = 5 * time.Minute

	// droppedFor is the same, once a request has ended without covering the
	// head: it was for the commit before, or was taken back.
	droppedFor = time.Minute

	// threadLag is how long a review's threads may trail it.
	threadLag = 10 * time.Second
)

// A Subject is the pull request that a [Wait] watches.
type Subject struct {
	Client *github.Client
	Pull   *github.Pull // captured with [Everything]
	Arg    string       // how to name it in a command
}

// A Wait waits until each reviewer has reviewed the head.
type Wait struct {
	Find      func(context.Context) (Subject, error)
	Checkout  *origin.Checkout
	Reviewers []github.Actor
	Head      string // empty follows the pull request

	// Stale lists the reviews and declines that do not count, by URL, because
	// they were there before the request that is being waited on.
	Stale []string

	Timeout, Interval time.Duration
	Progress, Notice  func(message string)

	subject Subject
	head    string
	missing []github.Actor
	asked   bool  // one of the missing has been asked
	trouble error // what has kept the polls from succeeding
}

// Reviewed is the end of a wait.
type Reviewed struct {
	Digest Digest
	URLs   []string // of the reviews that ended it
	Arg    string
}

// Run polls until the head is reviewed, a reviewer declines, or time is up.
func (w *Wait) Run(parent context.Context) (Reviewed, error) {
	ctx, cancel := context.WithTimeout(parent, w.Timeout)
	defer cancel()
	began := time.Now()
	giveUp := began.Add(unaskedFor)
	for {
		pause := w.Interval
		switch err := w.poll(ctx); {
		case err == nil:
			w.trouble = nil
			reviews, err := w.judge(parent)
			switch {
			case err != nil:
				return Reviewed{}, err
			case len(w.missing) == 0:
				return w.finish(parent, reviews), nil
			case w.asked:
				giveUp = time.Now().Add(droppedFor)
			case !time.Now().Before(giveUp):
				return Reviewed{}, w.timedOut("nobody has asked %s to review %s", w.awaited(), git.Short(w.head))
			}
			w.Progress(fmt.Sprintf("waiting for %s to review %s (%s of %s)", w.awaited(), git.Short(w.head), time.Since(began).Round(time.Second), w.Timeout))
		case ctx.Err() == nil:
			if pause, err = w.endure(err); err != nil {
				return Reviewed{}, err
			}
		}
		if clock.Sleep(ctx, pause) == nil {
			continue
		}
		if w.subject.Pull == nil {
			return Reviewed{}, cmp.Or(parent.Err(), w.timedOut("could not read the pull request in %s", w.Timeout))
		}
		return Reviewed{}, cmp.Or(parent.Err(), w.timedOut("%s has not reviewed %s after %s", w.awaited(), git.Short(w.head), w.Timeout))
	}
}

// endure returns how long to pause after a failed poll, or the failure itself
// if waiting cannot cure it.
func (w *Wait) endure(err error) (time.Duration, error) {
	pause := w.Interval
	if limit, ok := errors.AsType[*github.RateLimit](err); ok {
		pause = limit.Wait
	} else if _, outage := errors.AsType[*github.Outage](err); !outage {
		return 0, err
	}
	if w.trouble == nil {
		w.Notice(err.Error() + "; still waiting")
	}
	w.trouble = err
	return pause, nil
}

// poll reads the whole pull request again only when its pulse has changed.
func (w *Wait) poll(ctx context.Context) error {
	if w.subject.Pull == nil {
		var err error
		w.subject, err = w.Find(ctx)
		return err
	}
	pulse, err := w.subject.Client.Pulse(ctx, w.subject.Pull)
	if err != nil || pulse == w.subject.Pull.Pulse {
		return err
	}
	return w.reread(ctx)
}

func (w *Wait) reread(ctx context.Context) error {
	fresh, err := w.subject.Client.Pull(ctx, w.subject.Pull.Repo.Repo, w.subject.Pull.Number, Everything)
	if err == nil {
		w.subject.Pull = fresh
	}
	return err
}

// judge returns the reviews that cover the head, and notes who is missing.
func (w *Wait) judge(ctx context.Context) (reviews []github.Review, err error) {
	p := w.subject.Pull
	w.head = w.Head
	if w.head == "" {
		w.head = Head(ctx, w.Checkout, p)
	}
	fresh := *p
	fresh.Reviews = slices.DeleteFunc(slices.Clone(p.Reviews), func(r github.Review) bool { return slices.Contains(w.Stale, r.URL) })

	w.missing, w.asked = nil, false
	for _, reviewer := range w.Reviewers {
		switch s := StandingOf(&fresh, w.head, reviewer); {
		case s.Review != nil:
			reviews = append(reviews, *s.Review)
		case s.Decline != nil && !slices.Contains(w.Stale, s.Decline.URL):
			return nil, s.Decline.err(reviewer, w.subject.Arg)
		default:
			w.missing = append(w.missing, reviewer)
			w.asked = w.asked || s.Asked
		}
	}
	if len(w.missing) > 0 && !p.IsOpen() {
		return nil, exit.Failed.Errorf("#%d is %s, and %s has not reviewed its head", p.Number, p.State.Word(), w.awaited()).
			Hint("see where it stands with: gh safe status %s", w.subject.Arg)
	}
	return reviews, nil
}

// finish gives the reviews' threads a moment to show up, lest a review with
// findings read as a clean one.
func (w *Wait) finish(ctx context.Context, reviews []github.Review) Reviewed {
	lacksThreads := func(r github.Review) bool {
		for _, t := range w.subject.Pull.Threads {
			if t.First().ReviewURL == r.URL {
				r.Opened--
			}
		}
		return r.Opened > 0
	}
	ctx, cancel := context.WithTimeout(ctx, threadLag)
	defer cancel()
	for slices.ContainsFunc(reviews, lacksThreads) {
		if clock.Sleep(ctx, time.Second) != nil || w.reread(ctx) != nil {
			w.Notice("GitHub does not show all of the review's threads yet; see them with: gh safe status " + w.subject.Arg)
			break
		}
	}
	result := Reviewed{Digest: Summarize(w.subject.Pull, w.head), Arg: w.subject.Arg}
	for _, r := range reviews {
		result.URLs = append(result.URLs, r.URL)
	}
	return result
}

func (w *Wait) timedOut(format string, args ...any) error {
	err := exit.TimedOut.Errorf(format, args...)
	if w.trouble != nil {
		err.List("the last poll failed: " + w.trouble.Error())
	}
	switch {
	case w.subject.Pull == nil:
		return err.Hint("run the command again")
	case w.asked:
		return err.Hint("the request stands; to go on waiting: gh safe wait %s --reviewer %s", w.subject.Arg, text.Quote(w.awaited()))
	}
	return err.Hint("ask with: gh safe request-review %s --reviewer %s --wait", w.subject.Arg, text.Quote(w.awaited()))
}

// awaited names the missing reviewers as --reviewer takes them.
func (w *Wait) awaited() string { return github.JoinActors(w.missing) }

// SaidBy returns the URLs of all that reviewer has said, for [Wait.Stale].
func SaidBy(p *github.Pull, reviewer github.Actor) []string {
	var urls []string
	for _, r := range p.Reviews {
		if speaksFor(reviewer, r.Author, r.Mine) {
			urls = append(urls, r.URL)
		}
	}
	for _, c := range p.Comments {
		if c.Author.Is(reviewer) {
			urls = append(urls, c.URL)
		}
	}
	return urls
}
