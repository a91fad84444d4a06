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

// choose gives each answer its thread, or refuses them all.
func (x *index) choose(answers []Answer) ([]choice, error) {
	var choices []choice
	var problems []*exit.Error
	taken := map[*github.Thread]Answer{}
	var missed *Answer
	for _, a := range answers {
		refuse := func(format string, args ...any) *exit.Error {
			problem := exit.Refused.Errorf(format, args...)
			if a.Source != "" {
				problem = exit.Refused.Errorf("%s: %w", a.Source, problem)
			}
			problems = append(problems, problem)
			return problem
		}
		matches := x.matching(a.Selector)
		threads, done := x.candidates(a, matches)
		switch invalid := a.check(); {
		case invalid != nil:
			refuse("%w", invalid)
		case len(matches) == 0:
			refuse("no %s of %s matches %s", a.wanted(), x.found, a.Selector)
			missed = &a
		case len(threads) == 0:
			refuse("only resolved threads of %s match %s", x.found, a.Selector).List(describeAll(matches)...).
				Hint("to reply to a resolved thread, add --include-resolved (in a batch, \"includeResolved\": true)")
		case len(threads) > 1 && !done && !a.All:
			refuse("%d threads of %s match %s", len(threads), x.found, a.Selector).List(describeAll(threads)...)
		default:
			for _, t := range threads {
				if other, ok := taken[t]; ok && !done {
					refuse("%s is for the same thread", other.Source).List(Describe(t)).
						Hint("give each thread one entry, with both \"body\" and \"resolve\" if need be")
				} else if !done {
					taken[t] = a
				}
				choices = append(choices, choice{a, t})
			}
		}
	}
	if len(problems) == 0 {
		return choices, nil
	}

	err := problems[0]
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

// gather makes one refusal of a batch's problems.
func gather(problems []*exit.Error) *exit.Error {
	err := exit.Refused.Errorf("the batch has %s, so none of it was sent", text.Count(len(problems), "problem"))
	for _, problem := range problems {
		err.List(problem.Error()).List(indent(problem.Items)...)
		for _, hint := range problem.Hints {
			if !slices.Contains(err.Hints, hint) {
				err.Hint("%s", hint)
			}
		}
	}
	return err
}

func describeAll(threads []*github.Thread) []string {
	var lines []string
	for _, t := range threads[:min(len(threads), maxListed)] {
		lines = append(lines, Describe(t))
	}
	if more := len(threads) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

func indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = "  " + line
	}
	return indented
}
