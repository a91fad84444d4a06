package scenario

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"gh-safe/internal/testing/fakehub"
)

func (l *line) repoWords() []*cobra.Command {
	return []*cobra.Command{
		word("repo OWNER/REPO", "Add a repository with branches main and feature", func(args []string) error {
			_, err := l.AddRepo(args[0])
			return err
		}),
		word("fork OWNER/REPO", "Add a fork of the repository", func(args []string) error {
			_, err := l.Fork(l.repo, args[0])
			return err
		}),
		word("rename OWNER/REPO", "Rename the repository; its old name still leads to it", func(args []string) error {
			return l.Rename(l.repo, args[0])
		}),
		word("archive", "Make the repository read-only", func([]string) error {
			return l.edit(func() { l.repo.Archived = true })
		}),
		word("role LOGIN ROLE", "Make someone admin, maintain, write, triage, read or none", func(args []string) error {
			_, err := among([]string{"admin", "maintain", "write", "triage", "read", "none"}, args[1])
			if err == nil {
				l.repo.SetRole(l.login(args[0]), args[1])
			}
			return err
		}),
		word("commit BRANCH [PATH] [CONTENT]", "Commit to a branch as somebody else, and print the commit", func(args []string) error {
			oid, err := l.Commit(l.repo, args[0], cmp.Or(args[1], "NOTES.md"), unescape(cmp.Or(args[2], "A change.\n")))
			fmt.Fprintln(l.out, oid)
			return err
		}),
		l.gitWord(),
		l.pullWord(),
		l.authored(word("issue NUMBER [TITLE]", "Open an issue", func(args []string) error {
			number, err := l.freeNumber(args[0])
			if err == nil {
				l.repo.AddIssue(number, cmp.Or(args[1], "Something is wrong"), l.options()...)
			}
			return err
		})),
		word("mark STATE", "Mark it open, closed, merged, locked, draft or fork-deleted", l.onIssue(l.mark)),
		word("files COUNT", "Set how many files the pull request changes", l.onPull(func(pull *fakehub.Pull, args []string) (err error) {
			l.Hub.Edit(func() { pull.ChangedFiles, err = strconv.Atoi(args[0]) })
			return err
		})),
		word("hold-head DURATION", "Go on reporting the present head, whatever is pushed", l.onPull(func(pull *fakehub.Pull, args []string) error {
			d, err := time.ParseDuration(args[0])
			pull.HoldHead(d)
			return err
		})),
	}
}

func (l *line) gitWord() *cobra.Command {
	cmd := word("git ARG...", "Run git in the repository on the hub", func(args []string) error {
		out, err := l.GitIn(l.repo, args...)
		if out != "" {
			fmt.Fprintln(l.out, out)
		}
		return err
	})
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (l *line) pullWord() *cobra.Command {
	var from, base, title string
	cmd := l.authored(word("pull NUMBER BRANCH", "Open a pull request, yours unless --by says otherwise", func(args []string) error {
		number, err := l.freeNumber(args[0])
		if err != nil {
			return err
		}
		head, err := l.named(cmp.Or(from, l.repo.Name()))
		if err != nil {
			return err
		}
		branch := args[1]
		if _, missing := l.GitIn(head, "rev-parse", "--verify", "refs/heads/"+branch); missing != nil {
			if _, err := l.Commit(head, branch, "NOTES.md", branch+"\n"); err != nil {
				return err
			}
		}
		pull := l.repo.AddPullFrom(number, head, branch, l.options()...)
		return l.edit(func() { pull.Base, pull.Title = cmp.Or(base, pull.Base), cmp.Or(title, pull.Title) })
	}))
	cmd.Flags().StringVar(&from, "from", "", "the fork, as `OWNER/REPO`, that has the branch")
	cmd.Flags().StringVar(&base, "base", "", "the `BRANCH` to merge into")
	cmd.Flags().StringVar(&title, "title", "", "its `TITLE`")
	return cmd
}

func (l *line) freeNumber(word string) (int, error) {
	number, err := strconv.Atoi(word)
	if err == nil && l.repo.Issue(number) != nil {
		err = fmt.Errorf("%s#%d exists", l.repo.Name(), number)
	}
	return number, err
}

func (l *line) mark(issue *fakehub.Issue, args []string) error {
	pull, states := l.repo.Pull(l.number), []string{"open", "closed", "locked"}
	if pull != nil {
		states = append(states, "merged", "draft", "fork-deleted")
		pull.Head() // a closed pull request keeps the head that it had
	}
	if _, err := among(states, args[0]); err != nil {
		return err
	}
	return l.edit(func() {
		switch args[0] {
		case "locked":
			issue.Locked = true
		case "draft":
			pull.Draft = true
		case "fork-deleted":
			pull.HeadRepo = nil
		default:
			issue.State = constant(args[0])
		}
	})
}
