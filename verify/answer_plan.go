package verify

// This file turns answers into writes.

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

type answerJob struct {
	AnswerOptions
	target         *target.Target
	steps          []*answerStep
	seen, resolved *target.Marks

	counting sync.WaitGroup // git counts the unpushed commits while the writes are sent
	unpushed int
}

// An answerStep is an answer with its thread and its writes.
type answerStep struct {
	Answer
	thread        *github.Thread
	post          post
	reply, change *protocol.Write // either may be nil
	objection     []string        // the lines that show it, if somebody has objected to the reply
}

// left returns the part of the answer that is not done.
func (s *answerStep) left() (Answer, bool) {
	a := Answer{Selector: target.Selector{Thread: s.thread.Handle()}, Then: s.Then, Reason: s.Reason}
	if s.reply == nil || s.reply.Done() {
		return a, s.change != nil && !s.change.Done()
	}
	a.Body, a.Again = s.Body, s.Again
	a.IncludeResolved = s.thread.IsResolved || s.change != nil && s.change.Outcome != protocol.Skipped
	return a, true
}

// capture reads the threads, and lets a person pick one if no selector was given.
// Picking happens here because the target is not locked yet.
func (j *answerJob) capture(ctx context.Context, q target.Query) (*target.Target, error) {
	t, err := target.Pull(github.ThreadsOnly)(ctx, q)
	a := &j.Answers[0]
	if err != nil || a.Selector != (target.Selector{}) {
		return t, err
	}
	candidates := slices.DeleteFunc(slices.Clone(t.Pull.Threads), func(thread *github.Thread) bool { return !a.state().Holds(thread) })
	if len(candidates) == 0 {
		return nil, exit.Refused.Errorf("%s has no %s", t, a.state().Noun()).Hint("see them all with `gh safe threads` and --state all")
	}
	thread, err := j.Pick(candidates)
	if err != nil {
		return nil, err
	}
	a.Thread = thread.Handle()
	return t, nil
}

func (j *answerJob) plan(ctx context.Context, p *protocol.Plan) error {
	if err := j.choose(ctx, p.Target); err != nil {
		return err
	}
	j.target, j.seen, j.resolved = p.Target, target.Seen(p.Checkout, p.Pull), target.SeenResolved(p.Pull)
	round := sync.OnceValues(func() (time.Time, error) { return roundStart(ctx, p.Target) })
	stepOf := map[*protocol.Write]*answerStep{}
	for _, step := range j.steps {
		if err := step.plan(p, round); err != nil {
			return err
		}
		stepOf[step.reply], stepOf[step.change] = step, step
		j.noteState(step.thread)
	}
	p.ReadBack = func(ctx context.Context, writes []*protocol.Write) error {
		threads := make([]*github.Thread, len(writes))
		for i, w := range writes {
			threads[i] = stepOf[w].thread
		}
		fresh, err := p.Client.Reread(ctx, threads)
		for _, w := range writes {
			switch step, now := stepOf[w], fresh[stepOf[w].thread]; {
			case now == nil:
			case w == step.reply:
				step.post.recognize(w, now.Comments)
			case now.IsResolved == (w.Action == Resolve):
				w.Confirm(now.First().URL)
				j.noteState(now)
			}
		}
		return err
	}
	if err := j.checkAllowed(); err != nil {
		return err
	}
	j.skipObjections()
	if err := j.checkSeen(); err != nil {
		return err
	}
	if slices.ContainsFunc(j.steps, func(s *answerStep) bool { return s.Then == Resolve && isPlanned(s.change) }) {
		j.counting.Go(func() { j.unpushed = review.Unpushed(ctx, p.Checkout, p.Pull) })
	}
	return nil
}

func (j *answerJob) noteState(t *github.Thread) {
	if t.IsResolved {
		j.resolved.MarkEnd(t)
	}
}

// choose gives each answer its threads, or refuses them all.
func (j *answerJob) choose(ctx context.Context, t *target.Target) error {
	wants, texts := make([]target.Want, len(j.Answers)), make([]string, len(j.Answers))
	for i, a := range j.Answers {
		if a.Body != nil {
			texts[i] = a.Body.Final()
		}
		wants[i] = target.Want{
			Selector: a.Selector, State: a.state(), Several: a.All, Replies: a.Body != nil, Repeats: a.Again, Source: a.Source,
			IsDone: func(thread *github.Thread) bool {
				_, replied := post{text: texts[i], before: thread.Comments}.latestCopy()
				return a.Body == nil || replied
			},
		}
	}
	chosen, err := t.Choose(ctx, wants)
	for i, threads := range chosen {
		for _, thread := range threads {
			a := j.Answers[i]
			j.steps = append(j.steps, &answerStep{Answer: a, thread: thread, post: post{text: texts[i], again: a.Again, before: thread.Comments}})
		}
	}
	return err
}

func (s *answerStep) plan(p *protocol.Plan, roundStart func() (time.Time, error)) (err error) {
	add := func(kind *protocol.Kind, mutation github.Mutation) *protocol.Write {
		w := p.Add(kind, s.thread.Location(), mutation)
		w.Thread = s.thread.Handle()
		return w
	}
	if s.Body != nil {
		// In a resolved thread, an earlier copy of the reply counts however old it is.
		var round time.Time
		if s.post.needsRound() && !s.thread.IsResolved {
			if round, err = roundStart(); err != nil {
				return err
			}
		}
		s.reply = add(replyKind, s.thread.Reply(s.post.text))
		s.post.prepare(s.reply, round)
	}
	switch s.Then {
	case Resolve:
		s.change = add(resolveKind, s.thread.Resolve(s.Reason))
	case Unresolve:
		s.change = add(unresolveKind, s.thread.Unresolve())
	default:
		return nil
	}
	s.change.After = s.reply
	if s.thread.IsResolved == (s.Then == Resolve) {
		s.change.MarkUnchanged(s.thread.First().URL, fmt.Sprintf("it is already %sd", s.Then))
	}
	return nil
}

func isPlanned(w *protocol.Write) bool { return w != nil && w.Outcome == protocol.Planned }

// checkAllowed refuses a job whose replies would stay invisible, or that would stop halfway.
func (j *answerJob) checkAllowed() error {
	t := j.target
	refusal := exit.Refused.Errorf("this token may not do all that was asked on %s", t)
	var denied []string
	for _, s := range j.steps {
		if isPlanned(s.reply) && t.Pull.HasPendingReview {
			return exit.Refused.Errorf("this account has an unsubmitted review on %s, and a reply would vanish into it", t).
				Hint("a person submits or discards that review at %s/files; then run the command again", t.Pull.URL)
		}
		if isPlanned(s.reply) && !s.thread.CanReply {
			denied = append(denied, "cannot reply: "+target.Describe(s.thread))
			refusal.Hint(postPermission)
		}
		if isPlanned(s.change) && (s.Then == Resolve && !s.thread.CanResolve || s.Then == Unresolve && !s.thread.CanUnresolve) {
			denied = append(denied, fmt.Sprintf("cannot %s: %s", s.Then, target.Describe(s.thread)))
			refusal.Hint(resolvePermission)
		}
	}
	if len(denied) == 0 {
		return nil
	}
	return refusal.List(text.List(denied, 30, text.Line)...)
}
