package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
)

const (
	// unaskedFor is how long an automatic request may take to appear.
	unaskedFor = 5 * time.Minute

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
	Git       git.Runner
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
	lastAsked := began
	for {
		pause := w.Interval
		err := w.poll(ctx)
		if limit, ok := errors.AsType[*github.RateLimit](err); ok {
			w.Notice(limit.Error() + "; waiting")
			pause = limit.Wait
		} else if _, outage := errors.AsType[*github.Outage](err); err != nil && !outage && ctx.Err() == nil {
			return Reviewed{}, err
		}

		if err == nil {
			reviews, asked, err := w.judge(parent)
			switch {
			case err != nil:
				return Reviewed{}, err
			case len(w.missing) == 0:
				return w.finish(parent, reviews), nil
			case asked:
				lastAsked = time.Now()
			case time.Since(lastAsked) >= unaskedFor:
				return Reviewed{}, exit.TimedOut.Errorf("nobody has asked %s to review %s in five minutes", w.awaited(), Short(w.head)).
					Hint("ask with: gh safe request-review %s --reviewer %s --wait", w.subject.Arg, w.awaited())
			}
			w.Progress(fmt.Sprintf("waiting for %s to review %s (%s of %s)", w.awaited(), Short(w.head), time.Since(began).Round(time.Second), w.Timeout))
		}
		if github.Sleep(ctx, pause) != nil {
			return Reviewed{}, cmp.Or(parent.Err(), w.timedOut(err))
		}
	}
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

// judge returns the reviews that cover the head, and whether anyone who is
// still missing has been asked.
func (w *Wait) judge(ctx context.Context) (reviews []github.Review, asked bool, err error) {
	p := w.subject.Pull
	if w.head = w.Head; w.head == "" {
		w.head = Head(ctx, w.Git, p)
	}
	fresh := *p
	fresh.Reviews = slices.DeleteFunc(slices.Clone(p.Reviews), func(r github.Review) bool { return slices.Contains(w.Stale, r.URL) })

	w.missing = nil
	for _, reviewer := range w.Reviewers {
		switch s := StandingOf(&fresh, w.head, reviewer); {
		case s.Review != nil:
			reviews = append(reviews, *s.Review)
		case s.Decline != nil && !slices.Contains(w.Stale, s.Decline.URL):
			return nil, false, s.Decline.err(reviewer, w.subject.Arg)
		default:
			w.missing = append(w.missing, reviewer)
			asked = asked || s.Asked
		}
	}
	if len(w.missing) > 0 && !p.IsOpen() {
		return nil, false, exit.Failed.Errorf("#%d is %s, and %s has not reviewed its head", p.Number, strings.ToLower(p.State), w.awaited()).
			Hint("see where it stands with: gh safe status %s", w.subject.Arg)
	}
	return reviews, asked, nil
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
		if github.Sleep(ctx, time.Second) != nil || w.reread(ctx) != nil {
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

func (w *Wait) timedOut(lastPoll error) error {
	if w.subject.Pull == nil {
		return exit.TimedOut.Errorf("could not read the pull request in %s: %v", w.Timeout, lastPoll).Hint("run the command again")
	}
	err := exit.TimedOut.Errorf("%s has not reviewed %s after %s", w.awaited(), Short(w.head), w.Timeout)
	if lastPoll != nil && !errors.Is(lastPoll, context.DeadlineExceeded) {
		err.List("the last poll failed: " + lastPoll.Error())
	}
	return err.Hint("to ask if need be, and wait longer: gh safe request-review %s --reviewer %s --wait", w.subject.Arg, w.awaited())
}

// awaited names the missing reviewers as --reviewer takes them.
func (w *Wait) awaited() string {
	names := make([]string, len(w.missing))
	for i, reviewer := range w.missing {
		names[i] = reviewer.String()
	}
	return strings.Join(names, ",")
}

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
