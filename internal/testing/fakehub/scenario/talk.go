package scenario

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"gh-safe/internal/testing/fakehub"
)

func (l *line) talkWords() []*cobra.Command {
	setResolved := func(resolved bool) func([]string) error {
		return l.onThread(func(thread *fakehub.Thread, _ []string) error {
			return l.edit(func() { thread.Resolved = resolved })
		})
	}
	return []*cobra.Command{
		l.threadWord(),
		l.authored(word("reply THREAD BODY", "Reply in a thread", l.onThread(func(thread *fakehub.Thread, args []string) error {
			thread.AddReply(unescape(args[0]), l.options()...)
			return nil
		}))),
		word("resolve THREAD", "Resolve a thread", setResolved(true)),
		word("unresolve THREAD", "Open a thread again", setResolved(false)),
		l.authored(word("comment BODY", "Comment on the pull request or issue", l.onIssue(func(issue *fakehub.Issue, args []string) error {
			issue.AddComment(unescape(args[0]), l.options()...)
			return nil
		}))),
		l.reviewWord(),
		word("submit", "Submit every pending review", l.onPull(func(pull *fakehub.Pull, _ []string) error {
			return l.edit(func() {
				for _, review := range pull.Reviews {
					if review.State == fakehub.Pending {
						review.State = fakehub.Commented
					}
				}
			})
		})),
		l.requestWord(),
		l.checkWord(),
		l.reactWord(),
		l.rewriteWord(),
		l.mergeStateWord(),
		l.withholdWord(),
	}
}

func (l *line) threadWord() *cobra.Command {
	var (
		resolved, outdated, inReview bool
		count, start                 int
		hunk                         string
	)
	cmd := l.authored(word("thread PATH LINE BODY", "Start a review thread; line 0 is the whole file", l.onPull(func(pull *fakehub.Pull, args []string) error {
		first, err := strconv.Atoi(args[1])
		if err != nil {
			return err
		}
		options := l.options()
		if inReview {
			var reviews []*fakehub.Review
			if l.Hub.Edit(func() { reviews = pull.Reviews }); len(reviews) == 0 {
				return errors.New("no review yet")
			}
			options = append(options, fakehub.In(reviews[len(reviews)-1]))
		}
		for i := range count {
			thread := pull.AddThread(args[0], first+i, unescape(args[2]), options...)
			l.Hub.Edit(func() {
				thread.Resolved, thread.Outdated, thread.Start, thread.Hunk = resolved, outdated, start, unescape(hunk)
			})
		}
		return nil
	})))
	cmd.Flags().BoolVar(&resolved, "resolved", false, "already resolved")
	cmd.Flags().BoolVar(&outdated, "outdated", false, "on a line that has since changed")
	cmd.Flags().BoolVar(&inReview, "in-review", false, "as part of the newest review, by its author")
	cmd.Flags().IntVar(&start, "start", 0, "the first `LINE` of a range")
	cmd.Flags().StringVar(&hunk, "hunk", "", "the `DIFF` down to the last line")
	cmd.Flags().IntVar(&count, "count", 1, "start `N` threads, on one line after another")
	return cmd
}

func (l *line) reviewWord() *cobra.Command {
	var state, commit string
	cmd := l.authored(word("review [BODY]", "Review the head, which settles the request for it", l.onPull(func(pull *fakehub.Pull, args []string) error {
		states := []string{fakehub.Commented, fakehub.Approved, fakehub.ChangesRequested, fakehub.Dismissed, fakehub.Pending}
		if _, err := among(states, constant(state)); err != nil {
			return err
		}
		options := l.options()
		if commit != "" {
			oid, err := l.GitIn(l.repo, "rev-parse", "--verify", commit)
			if err != nil {
				return err
			}
			options = append(options, fakehub.On(oid))
		}
		pull.AddReview(constant(state), unescape(args[0]), options...)
		return nil
	})))
	cmd.Flags().StringVar(&state, "state", "commented", "or approved, changes-requested, dismissed, pending")
	cmd.Flags().StringVar(&commit, "commit", "", "review `REVISION`, such as feature~1, in place of the head")
	return cmd
}

func (l *line) requestWord() *cobra.Command {
	var remove bool
	cmd := word("request LOGIN...", "Ask for reviews", l.onPull(func(pull *fakehub.Pull, logins []string) error {
		for _, login := range logins {
			if remove {
				pull.RemoveRequest(l.login(login))
			} else {
				pull.AddRequest(l.login(login), fakehub.Ago(l.ago))
			}
		}
		return nil
	}))
	cmd.Flags().DurationVar(&l.ago, "ago", 0, "back-date them")
	cmd.Flags().BoolVar(&remove, "remove", false, "take the requests back")
	return cmd
}
