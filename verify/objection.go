package verify

// These checks keep a thread from being resolved when somebody has objected in it, or
// has written something that the user has not seen.

import (
	"errors"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// skipObjections leaves open each thread where the reply is already there and has
// been objected to: a person has written since, or the thread was reopened.
func (j *answerJob) skipObjections() {
	for _, s := range j.steps {
		if s.Then != Resolve || !isPlanned(s.change) || s.reply == nil || s.reply.Outcome != protocol.Unchanged {
			continue
		}
		reply, _ := s.post.latestCopy()
		since := s.thread.Comments[slices.Index(s.thread.Comments, reply)+1:]
		byPerson := slices.ContainsFunc(since, func(c github.Comment) bool { return !c.Mine && !c.Author.Bot })
		if byPerson || j.resolved.Covers(s.thread, reply) {
			s.objection = showComments(j.target.Pull, s.thread, since)
			s.change.Skip(exit.Refused.Errorf("somebody has answered that reply or reopened the thread, so it stays open"))
		}
	}
}

// showObjection adds the step's objection to the job's error, even if that error is
// about another entry. The objection counts as seen only once it is in an error that
// will be printed.
func (j *answerJob) showObjection(s *answerStep, err error) {
	if shown, ok := errors.AsType[*exit.Error](err); ok {
		shown.List(s.objection...)
		j.seen.MarkEnd(s.thread)
	}
}

// checkSeen refuses to resolve a thread in which somebody else has written since
// gh safe last printed it. The refusal prints those comments, so the next run passes.
func (j *answerJob) checkSeen() error {
	var lines []string
	var threads []*github.Thread
	for _, s := range j.steps {
		if s.Then != Resolve || !isPlanned(s.change) || !j.seen.Has(s.thread) {
			continue
		}
		unseen := slices.DeleteFunc(slices.Clone(s.thread.Comments), func(c github.Comment) bool { return c.Mine || j.seen.Covers(s.thread, c) })
		if len(unseen) > 0 {
			threads, lines = append(threads, s.thread), append(lines, showComments(j.target.Pull, s.thread, unseen)...)
		}
	}
	if len(threads) == 0 {
		return nil
	}
	for _, thread := range threads {
		j.seen.MarkEnd(thread)
	}
	refusal := exit.Refused.Errorf("somebody has written in %s since you last read there", text.Count(len(threads), "thread")).List(lines...)
	if err := j.seen.Save(); err != nil {
		return refusal.Hint("gh safe cannot note that you have now read this (%v); set TMPDIR to a directory that you can write to", err)
	}
	return refusal.Hint("nothing was sent; if your answer still holds after reading this, run the same command again")
}

// showComments returns a line for the thread, then the comments as the digest prints them.
func showComments(pull *github.Pull, thread *github.Thread, comments []github.Comment) []string {
	lines := []string{target.Describe(thread)}
	for _, c := range comments {
		lines = append(lines, text.Indent(review.ShowComment(pull, c).Lines())...)
	}
	return lines
}
