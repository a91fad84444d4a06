package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// The actions on a thread.
const (
	Reply     protocol.Action = "reply"
	Resolve   protocol.Action = "resolve"
	Unresolve protocol.Action = "unresolve"
)

const resolvePermission = "changing a thread's state takes write access or the pull request's author; an App or fine-grained token needs contents: write and pull-requests: write"

// GitHub fails partway through a request that holds more writes than PerRequest.
var (
	replyKind     = &protocol.Kind{Action: Reply, PerRequest: 5, Posts: true, Permission: postPermission, Explain: explainReply}
	resolveKind   = &protocol.Kind{Action: Resolve, PerRequest: 10, Sets: "isResolved", Permission: resolvePermission}
	unresolveKind = &protocol.Kind{Action: Unresolve, PerRequest: 10, Sets: "isResolved", Permission: resolvePermission}
)

func explainReply(err error) error {
	if errors.Is(err, github.ErrInDraft) {
		return &protocol.Stuck{Err: err}
	}
	return err
}

// An Answer is what to do with a thread: reply, change its state, or both.
type Answer struct {
	target.Selector
	Body   *protocol.Body
	Then   protocol.Action // Resolve, Unresolve or none
	Reason github.Reason   // with Resolve

	All             bool // several threads may match
	IncludeResolved bool
	Again           bool

	Source string // in a batch: where the entry stands, such as "line 3"
}

// Action returns the first thing that the answer does.
func (a Answer) Action() protocol.Action {
	if a.Body != nil {
		return Reply
	}
	return a.Then
}

func (a Answer) validate() error {
	if a.Reason != "" && a.Then != Resolve {
		return exit.Failed.Errorf("a reason can be given only when the thread is resolved").Hint("resolve the thread too, or leave the reason out")
	}
	return nil
}

// state says which threads the answer looks among: unresolved, resolved or all.
func (a Answer) state() target.State {
	switch {
	case a.IncludeResolved:
		return target.AnyState
	case a.Then == Unresolve:
		return target.Resolved
	}
	return target.Unresolved
}

// AnswerOptions describe answers to the threads of one pull request.
type AnswerOptions struct {
	Answers []Answer

	// Pick chooses the thread of an answer that has no selector. It is nil when
	// there is no person to ask.
	Pick func([]*github.Thread) (*github.Thread, error)
}

// ErrNoSelector says that an answer does not say which thread it is for.
var ErrNoSelector = errors.New("no thread was selected")

// Validate implements [protocol.Input].
func (o AnswerOptions) Validate() error {
	if len(o.Answers) == 0 {
		return exit.Failed.Errorf("the batch is empty").Hint("see `gh safe batch --help` for the format")
	}
	for _, a := range o.Answers {
		if a.Selector == (target.Selector{}) && a.All {
			return exit.Failed.Errorf("no thread was selected: --all takes the threads that the other flags match").
				Hint("add --path, --line, --match, --author or --outdated; `gh safe threads` takes the same flags and lists what they match")
		}
		if a.Selector == (target.Selector{}) && o.Pick == nil {
			return exit.Failed.Errorf("%w", ErrNoSelector).
				Hint("run `gh safe threads` for the handles, then add --thread HANDLE, or --path, --line, --match, --author or --outdated")
		}
		if err := cmp.Or(a.validate(), a.Validate()); err != nil {
			return err
		}
	}
	return nil
}

// Bodies implements [protocol.Input].
func (o AnswerOptions) Bodies() []protocol.Body {
	var bodies []protocol.Body
	for _, a := range o.Answers {
		if a.Body != nil {
			bodies = append(bodies, *a.Body)
		}
	}
	return bodies
}

// An AnswerResult says what became of answers.
type AnswerResult struct {
	protocol.Result

	// Left are the answers that would finish the job. Each names its thread by handle.
	Left []Answer

	// Objected are the handles of the threads that were left open because somebody
	// has objected to the reply.
	Objected []string

	// Unpushed counts the local commits that the pull request lacks. It is set only if a
	// thread was to be resolved, because the fix for that thread may be among them.
	Unpushed int
}

// AnswerThreads sends the answers. One capture checks them all before any is sent.
func AnswerThreads(ctx context.Context, s *protocol.Session, name target.Name, o AnswerOptions) (AnswerResult, error) {
	j := &answerJob{AnswerOptions: o}
	j.Answers = slices.Clone(o.Answers)
	job := protocol.Job{Action: "batch", Input: o, Capture: j.capture, Plan: j.plan}
	if len(o.Answers) == 1 {
		job.Action = o.Answers[0].Action()
	}
	result, err := s.Run(ctx, name, job)
	answered := AnswerResult{Result: result}
	if result.Receipts == nil {
		return answered, err
	}
	j.counting.Wait()
	answered.Unpushed = j.unpushed
	for _, step := range j.steps {
		if step.objection != nil {
			j.showObjection(step, err)
			answered.Objected = append(answered.Objected, step.thread.Handle())
		} else if left, ok := step.left(); ok && !s.DryRun {
			answered.Left = append(answered.Left, left)
			// Mark the thread as read up to here, so that the command which finishes the job
			// refuses to resolve it if somebody writes there in the meantime.
			if step.change != nil {
				j.seen.MarkEnd(step.thread)
			}
		}
	}
	// A failure to save is ignored. It only costs a later run its check for new comments
	// and reopened threads.
	_, _ = j.seen.Save(), j.resolved.Save()
	return answered, err
}
