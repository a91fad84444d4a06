package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/origin"
	"gh-safe/verify"
)

// pullHelp explains the argument that most commands share.
const pullHelp = `

<pr> is a number, a URL or a branch. Left out, it is the open pull request of
the current branch.`

// targetFlags are how a command names its pull request.
type targetFlags struct{ repo string }

func (f *targetFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.repo, "repo", "R", "", "Use `[HOST/]OWNER/REPO` instead of origin; a write there needs a grant")
}

func (f *targetFlags) target(args []string) verify.Name {
	t := verify.Name{Repo: f.repo}
	if len(args) > 0 {
		t.Arg = args[0]
	}
	return t
}

// session opens the checkout in the current directory.
func (a *app) session(ctx context.Context) (*verify.Session, error) {
	checkout, err := origin.Open(ctx, "")
	if err != nil {
		return nil, err
	}
	s := &verify.Session{Checkout: checkout, Report: &receiptPrinter{IO: a.io}, Discarded: a.io.Discarded}
	if a.io.Pick != nil {
		s.Pick = a.pickThread
	}
	return s, nil
}

func (a *app) pickThread(threads []*github.Thread) (*github.Thread, error) {
	choices := make([]string, len(threads))
	for i, t := range threads {
		width := max(a.io.Width-3, 30)
		choices[i] = text.Excerpt(text.Printable(t.Handle()+" "+text.Tail(t.Location(), width/3)+" "+review.Gist(t.First())), width)
	}
	i, err := a.io.Pick("Which thread?", choices)
	return threads[i], err
}
