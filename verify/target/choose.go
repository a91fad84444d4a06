package target

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
)

// These keep a refusal readable with thousands of threads or entries.
const (
	maxThreadsListed  = 30
	maxProblemsListed = 20
)

// maxProblems is how many problems are collected before the search stops. Comparing
// every further entry with every thread is slow, and the batch is refused anyway.
const maxProblems = 100

// ErrSelection is the cause of every refusal by [Target.Choose].
var ErrSelection = errors.New("the selector does not fit exactly one thread")

// A Want describes the thread that one write is meant for.
type Want struct {
	Selector
	State   State  // of the threads that it looks among
	Several bool   // every matching thread is meant
	Replies bool   // it posts text
	Repeats bool   // the write is sent even if the thread already shows its result
	Source  string // in a batch: where the entry stands, such as "line 3"

	// IsDone reports whether a thread in the other state already shows what the
	// write would do.
	IsDone func(*github.Thread) bool
}

// accepts reports whether the write may be sent to t. Review bots resolve their
// own threads after a push, so a reply that names one by handle still goes there.
func (w Want) accepts(t *github.Thread) bool {
	return w.State.Holds(t) || w.Replies && w.Thread != "" && !t.ResolvedByMe
}

// A problem says why no single thread fits a [Want]. Its threads are formatted only if
// the problem is printed.
type problem struct {
	source, message, hint string
	threads               []*github.Thread
}

// Choose returns the threads for each want. If any want has a problem, it refuses them
// all. A want whose write has already been made gets the threads that show that write.
func (t *Target) Choose(ctx context.Context, wants []Want) ([][]*github.Thread, error) {
	x := newIndex(ctx, t)
	chosen := make([][]*github.Thread, len(wants))
	taken := map[*github.Thread]string{}
	var problems []problem
	var missed *Want // the last one that no thread matches
	for i, w := range wants {
		if len(problems) >= maxProblems {
			break
		}
		var p *problem
		if chosen[i], p = x.threadsFor(w); p != nil {
			p.source = w.Source
			problems = append(problems, *p)
			if !slices.ContainsFunc(p.threads, w.accepts) {
				missed = &w
			}
		}
		for _, thread := range threadsWhere(chosen[i], w.accepts) {
			if other, ok := taken[thread]; ok {
				problems = append(problems, problem{
					w.Source, other + " is for the same thread", `give each thread one entry, with both "body" and "resolve" if need be`, []*github.Thread{thread},
				})
			}
			taken[thread] = w.Source
		}
	}
	if len(problems) == 0 {
		return chosen, nil
	}

	refusal := refuse(problems)
	if missed != nil {
		free := threadsWhere(t.Pull.Threads, func(thread *github.Thread) bool { _, ok := taken[thread]; return !ok && missed.State.Holds(thread) })
		if len(free) > 0 {
			refusal.List("to choose from:").List(text.Indent(text.List(free, maxThreadsListed, Describe))...)
		}
	}
	return nil, refusal.Because(ErrSelection)
}

// threadsFor returns the threads that w means, or the problem that keeps them from being
// known.
func (x *index) threadsFor(w Want) ([]*github.Thread, *problem) {
	matches := x.matching(w.Selector)
	open := threadsWhere(matches, w.accepts)
	done := threadsWhere(matches, func(t *github.Thread) bool { return !w.accepts(t) && w.IsDone(t) })
	switch {
	case len(matches) == 0:
		return nil, &problem{message: fmt.Sprintf("no %s of %s matches %s", w.State.Noun(), x.target, w.Selector)}
	case len(open) == 0 && (len(done) == 0 || w.Repeats):
		return nil, &problem{
			message: fmt.Sprintf("only resolved threads of %s match %s", x.target, w.Selector), threads: matches,
			hint: `to reply to a resolved thread, add --include-resolved (in a batch, "includeResolved": true)`,
		}
	case len(open) == 0:
		return done, nil
	case w.Several:
		return open, nil
	case len(open) > 1:
		return nil, &problem{message: fmt.Sprintf("%d threads of %s match %s", len(open), x.target, w.Selector), threads: open}
	case len(done) > 0 && w.State == Unresolved:
		return nil, &problem{
			message: fmt.Sprintf("%d threads of %s match %s", len(done)+1, x.target, w.Selector), threads: append(open, done...),
			hint: "a resolved thread already shows this answer, so this may be a second run, and the unresolved thread a new finding",
		}
	}
	if former := x.formerlyOnLine(w, open[0]); len(former) > 0 {
		return nil, &problem{
			message: fmt.Sprintf("a push has moved the threads of %s, and another thread was on line %d before it", x.target, w.Line), threads: append(former, open[0]),
		}
	}
	return open, nil
}

// formerlyOnLine returns the threads that were on w's line before a push moved t onto
// it. People often write their answers before a push and send them after it, so the line
// may mean one of those.
func (x *index) formerlyOnLine(w Want, t *github.Thread) []*github.Thread {
	if w.Line == 0 || t.OriginalLine == w.Line {
		return nil
	}
	anyLine := w.Selector
	anyLine.Line = 0
	return threadsWhere(x.matching(anyLine), func(other *github.Thread) bool {
		return other.OriginalLine == w.Line && (w.accepts(other) || w.IsDone(other))
	})
}

// refuse makes one refusal of all problems.
func refuse(problems []problem) *exit.Error {
	var refusal *exit.Error
	if only := problems[0]; only.source == "" {
		refusal = exit.Refused.Errorf("%s", only.message).List(text.List(only.threads, maxThreadsListed, Describe)...)
	} else {
		count := text.Count(len(problems), "problem")
		if len(problems) >= maxProblems {
			count = "at least " + count
		}
		refusal = exit.Refused.Errorf("the batch has %s, so none of it was sent", count)
		listed := problems[:min(len(problems), maxProblemsListed)]
		for _, p := range listed {
			refusal.List(p.source + ": " + p.message).List(text.Indent(text.List(p.threads, max(maxThreadsListed/len(listed), 3), Describe))...)
		}
		if more := len(problems) - len(listed); more > 0 {
			refusal.List(fmt.Sprintf("and %d more", more))
		}
	}
	for _, p := range problems {
		if p.hint != "" {
			refusal.Hint("%s", p.hint)
		}
	}
	return refusal
}

// Describe returns a thread as one line to choose from.
func Describe(t *github.Thread) string {
	location := text.Line(t.Location())
	if t.IsResolved {
		location += " (resolved)"
	}
	said := t.First().URL // An agent reads this, so a stranger is only linked to.
	if !t.ByStranger {
		said = text.Excerpt(review.Gist(t.First()), 70)
	}
	return fmt.Sprintf("%s  %s  %s: %s", t.Handle(), location, t.First().Author, said)
}

func threadsWhere(threads []*github.Thread, keep func(*github.Thread) bool) []*github.Thread {
	return slices.DeleteFunc(slices.Clone(threads), func(t *github.Thread) bool { return !keep(t) })
}
