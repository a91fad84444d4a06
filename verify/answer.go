package verify

import (
	"context"
	"fmt"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// An Answer is what to do with a thread: reply, change its state, or both.
type Answer struct {
	Selector
	Body   *Body
	Then   Action        // Resolve, Unresolve or none
	Reason github.Reason // with Resolve

	All             bool // several threads may match
	IncludeResolved bool
	Again           bool

	Source string // in a batch: where the entry stands, such as "line 3"
}

// Check refuses an answer that is wrong whatever GitHub holds.
func (a Answer) Check() error {
	if a.Reason != "" && a.Then != Resolve {
		return exit.Failed.Errorf("a reason is only for resolving").Hint("resolve the thread too, or leave the reason out")
	}
	if a.Body != nil {
		return a.Body.check()
	}
	return nil
}

// Answer answers one thread. It is a batch of one.
func (s *Session) Answer(ctx context.Context, t Name, a Answer) ([]Receipt, error) {
	if err := a.Check(); err != nil {
		return nil, err
	}
	if a.Selector == (Selector{}) && (s.Pick == nil || a.All) {
		return nil, exit.Failed.Errorf("no thread was selected").
			Hint("run `gh safe threads` for the handles, then add --thread HANDLE, or --path, --line, --match, --author or --outdated")
	}
	if err := a.checkSelector(); err != nil {
		return nil, err
	}
	return s.write(ctx, t, s.pullFinder(github.ThreadsOnly), func(ctx context.Context, f *Target) (*job, error) {
		if a.Selector == (Selector{}) {
			if err := s.pick(f, &a); err != nil {
				return nil, err
			}
		}
		return s.planAnswers(ctx, f, []Answer{a})
	})
}

// maxCommands is how many commands are worth printing to finish a batch. For
// more, running the file again is less work.
const maxCommands = 5

// Batch answers the threads that file lists. One capture checks them all
// before any is sent.
func (s *Session) Batch(ctx context.Context, t Name, answers []Answer, file string) ([]Receipt, error) {
	if replies := len(filter(answers, func(a Answer) bool { return a.Body != nil })); replies > postsPerHour {
		return nil, exit.Failed.Errorf("the batch has %d replies, and GitHub allows %d an hour", replies, postsPerHour).
			Hint("split the file, and send the parts an hour apart")
	}
	return s.write(ctx, t, s.pullFinder(github.ThreadsOnly), func(ctx context.Context, f *Target) (*job, error) {
		j, err := s.planAnswers(ctx, f, answers)
		if err != nil {
			return nil, err
		}
		oneByOne := j.finish
		j.finish = func(left []*write) []string {
			if commands := oneByOne(left); len(commands) <= maxCommands {
				return commands
			}
			return []string{fmt.Sprintf("gh safe batch %s --file %s", f.Arg, text.Quote(file)) + pipeAgain(file)}
		}
		return j, nil
	})
}

// pick lets a person choose the thread.
func (s *Session) pick(f *Target, a *Answer) error {
	candidates := filter(f.Pull.Threads, a.accepts)
	if len(candidates) == 0 {
		return exit.Refused.Errorf("%s has no %s", f, a.wanted()).Hint("see them all with: gh safe threads %s --state all", f.Arg)
	}
	thread, err := s.Pick(candidates)
	if err == nil {
		a.Thread = thread.Handle()
	}
	return err
}

func (s *Session) planAnswers(ctx context.Context, f *Target, answers []Answer) (*job, error) {
	choices, err := s.index(ctx, f).choose(answers)
	if err != nil {
		return nil, err
	}
	j := &job{}
	chosen := map[*write]choice{}
	for _, c := range choices {
		add := func(action Action, mutation github.Mutation) *write {
			w := f.newWrite(action, c.thread.Location(), mutation)
			w.Thread = c.thread.Handle()
			j.writes, chosen[w] = append(j.writes, w), c
			return w
		}
		var reply *write
		if c.Body != nil {
			p := c.post(c.thread)
			reply = add(Reply, c.thread.Reply(p.body))
			reply.posting(p, f.Client.Now())
		}
		if c.Then != "" {
			mutation := c.thread.Resolve(c.Reason)
			if c.Then == Unresolve {
				mutation = c.thread.Unresolve()
			}
			w := add(c.Then, mutation)
			w.after = reply
			if c.thread.IsResolved == (c.Then == Resolve) {
				w.markUnchanged(c.thread.First().URL, fmt.Sprintf("it is already %sd", c.Then))
			}
		}
	}

	j.look = func(ctx context.Context, writes []*write) error {
		threads := make([]*github.Thread, len(writes))
		for i, w := range writes {
			threads[i] = chosen[w].thread
		}
		fresh, err := f.Client.Reread(ctx, threads)
		for _, w := range writes {
			switch t := fresh[chosen[w].thread]; {
			case t == nil:
			case w.Action == Reply:
				w.lookAmong(t.Comments)
			case t.IsResolved == (w.Action == Resolve):
				w.confirm(t.First().URL)
			}
		}
		return err
	}
	j.finish = func(left []*write) []string {
		var commands []string
		for _, w := range left {
			// A reply's command resolves too.
			if w.after == nil || w.after.Done() {
				commands = append(commands, chosen[w].command(f, w.Action))
			}
		}
		return commands
	}
	return j, checkAllowed(f, j.with(Planned), chosen)
}

func (a Answer) post(t *github.Thread) *post {
	return &post{body: a.Body.tidy(), again: a.Again, before: t.Comments}
}

// command returns the command that does c from the given action on.
func (c choice) command(f *Target, from Action) string {
	command := fmt.Sprintf("gh safe %s %s --thread %s", from, f.Arg, c.thread.Handle())
	if from == Reply && c.thread.IsResolved {
		command += " --include-resolved"
	}
	if from == Reply && c.Then == Resolve {
		command += " --resolve"
	}
	if c.Reason != "" {
		command += " --reason " + string(c.Reason)
	}
	if from == Reply {
		command += " " + c.Body.flags(c.Again)
	}
	return command
}

// checkAllowed refuses a job that would leak, stay invisible or stop halfway.
func checkAllowed(f *Target, planned []*write, chosen map[*write]choice) error {
	secrets := f.secrets()
	var denied []*write
	for _, w := range planned {
		if w.Action == Reply {
			if err := secrets.Check("the reply to "+w.Subject, w.Body); err != nil {
				return err
			}
			if f.Pull.HasPendingReview {
				return exit.Refused.Errorf("this account has an unsubmitted review on %s, and a reply would vanish into it", f).
					Hint("a person submits or discards that review at %s/files; then run the command again", f.Pull.URL)
			}
		}
		t := chosen[w].thread
		if w.Action == Reply && !t.CanReply || w.Action == Resolve && !t.CanResolve || w.Action == Unresolve && !t.CanUnresolve {
			denied = append(denied, w)
		}
	}
	if len(denied) == 0 {
		return nil
	}
	err := exit.Refused.Errorf("this token may not do all that was asked on %s", f)
	for _, w := range denied {
		err.List(fmt.Sprintf("cannot %s: %s", w.Action, describe(chosen[w].thread))).Hint("%s", permissionFor(w.Action))
	}
	return err
}
