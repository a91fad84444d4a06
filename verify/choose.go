package verify

import (
	"fmt"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// maxListed keeps a refusal readable on a pull request with thousands of threads.
const maxListed = 30

// A choice is an answer with the thread that it is for.
type choice struct {
	Answer
	thread *github.Thread
}

// accepts reports whether t is in the state that the answer looks among.
func (a Answer) accepts(t *github.Thread) bool {
	return a.IncludeResolved || t.IsResolved == (a.Then == Unresolve)
}

// wanted names the threads that the answer accepts.
func (a Answer) wanted() string {
	switch {
	case a.IncludeResolved:
		return "thread"
	case a.Then == Unresolve:
		return "resolved thread"
	}
	return "unresolved thread"
}

// candidates narrows the threads that match a's selector. If done, they are in
// the other state and already show what a asks for.
func (x *index) candidates(a Answer, matches []*github.Thread) (threads []*github.Thread, done bool) {
	now := x.found.Client.Now()
	// A thread that just got this reply still counts, or a second run would
	// take a new finding in the same file for the old one.
	justAnswered := func(t *github.Thread) bool {
		return a.Body != nil && slices.ContainsFunc(t.Comments, func(c github.Comment) bool {
			return c.Mine && now.Sub(c.CreatedAt) < recently && a.post(t).isCopy(c)
		})
	}
	if threads = filter(matches, func(t *github.Thread) bool { return a.accepts(t) || justAnswered(t) }); len(threads) > 0 {
		return threads, false
	}
	return filter(matches, func(t *github.Thread) bool {
		if a.Body == nil {
			return true
		}
		_, repeats := a.post(t).repeats(now)
		return repeats && !a.Again
	}), true
}

// formerlyOnLine returns the threads that a's line meant before a push moved t
// onto it. Answers are written before the push and sent after it.
func (x *index) formerlyOnLine(a Answer, t *github.Thread) []*github.Thread {
	if a.Line == 0 || t.OriginalLine == a.Line {
		return nil
	}
	anyLine := a.Selector
	anyLine.Line = 0
	return filter(x.matching(anyLine), func(other *github.Thread) bool { return other.OriginalLine == a.Line && a.accepts(other) })
}

// threadsFor returns the threads that a is for, or why there is no telling.
func (x *index) threadsFor(a Answer) (threads []*github.Thread, done bool, refusal *exit.Error) {
	if err := a.checkSelector(); err != nil {
		return nil, false, exit.Refused.Errorf("%w", err)
	}
	matches := x.matching(a.Selector)
	threads, done = x.candidates(a, matches)
	switch {
	case len(matches) == 0:
		refusal = exit.Refused.Errorf("no %s of %s matches %s", a.wanted(), x.found, a.Selector)
	case len(threads) == 0:
		refusal = exit.Refused.Errorf("only resolved threads of %s match %s", x.found, a.Selector).List(describeAll(matches)...).
			Hint(`to reply to a resolved thread, add --include-resolved (in a batch, "includeResolved": true)`)
	case len(threads) > 1 && !done && !a.All:
		refusal = exit.Refused.Errorf("%d threads of %s match %s", len(threads), x.found, a.Selector).List(describeAll(threads)...)
		if slices.ContainsFunc(threads, func(t *github.Thread) bool { return !a.accepts(t) }) {
			refusal.Hint("a resolved thread counts for ten minutes after it got this same reply, in case this is a second run")
		}
	case len(threads) == 1 && !done:
		if former := x.formerlyOnLine(a, threads[0]); len(former) > 0 {
			refusal = exit.Refused.Errorf("a push has moved the threads of %s, and line %d was another's before", x.found, a.Line).
				List(describeAll(append(former, threads[0]))...)
		}
	}
	return threads, done, refusal
}

// choose gives each answer its thread, or refuses them all.
func (x *index) choose(answers []Answer) ([]choice, error) {
	var choices []choice
	var problems []problem
	taken := map[*github.Thread]string{}
	var missed *Answer // the last one that no thread fits
	for _, a := range answers {
		threads, done, err := x.threadsFor(a)
		if err != nil {
			problems = append(problems, problem{a.Source, err})
			if len(threads) == 0 {
				missed = &a
			}
			continue
		}
		for _, t := range threads {
			choices = append(choices, choice{a, t})
			if done {
				continue // nothing will be sent, so nothing can collide
			}
			if other, ok := taken[t]; ok {
				problems = append(problems, problem{a.Source, exit.Refused.Errorf("%s is for the same thread", other).List(describe(t)).
					Hint(`give each thread one entry, with both "body" and "resolve" if need be`)})
			}
			taken[t] = a.Source
		}
	}
	if len(problems) == 0 {
		return choices, nil
	}

	err := problems[0].err
	if answers[0].Source != "" {
		err = gather(problems)
	}
	if missed != nil {
		free := filter(x.found.Pull.Threads, func(t *github.Thread) bool { _, ok := taken[t]; return !ok && missed.accepts(t) })
		if len(free) > 0 {
			err.List("to choose from:").List(indent(describeAll(free))...)
		}
	}
	return nil, err.Hint("select by handle, with --thread HANDLE (in a batch, \"thread\"); `gh safe threads %s --state all` lists them", x.found.Arg)
}

// A problem is why one answer has no thread.
type problem struct {
	source string
	err    *exit.Error
}

// gather makes one refusal of a batch's problems.
func gather(problems []problem) *exit.Error {
	err := exit.Refused.Errorf("the batch has %s, so none of it was sent", text.Count(len(problems), "problem"))
	for _, p := range problems {
		err.List(p.source + ": " + p.err.Error()).List(indent(p.err.Items)...)
		for _, hint := range p.err.Hints {
			err.Hint("%s", hint)
		}
	}
	return err
}

func describeAll(threads []*github.Thread) []string { return text.List(threads, maxListed, describe) }

func indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = "  " + line
	}
	return indented
}

// describe returns a thread as one line to choose from.
func describe(t *github.Thread) string {
	location := text.Line(t.Location())
	if t.IsResolved {
		location += " (resolved)"
	}
	return fmt.Sprintf("%s  %s  %s: %s", t.Handle(), location, t.First().Author, text.Excerpt(t.First().Body, 70))
}
