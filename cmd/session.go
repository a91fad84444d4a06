package cmd

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/origin"
	"gh-safe/verify/target"
)

// pullHelp explains the argument that most commands share.
const pullHelp = `

<pr> is a pull request's number, URL or branch. The default is the open pull
request of the current branch.`

// targetFlags are how a command names its pull request.
type targetFlags struct{ repo string }

func (f *targetFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.repo, "repo", "R", "", "Use `[HOST/]OWNER/REPO` instead of origin; to write there, see \"gh safe allow\"")
}

func (f *targetFlags) target(args []string) target.Name {
	name := target.Name{Repo: f.repo}
	if len(args) > 0 {
		name.Arg = args[0]
	}
	return name
}

// refArgs returns the arguments that name a captured target in a further command.
func refArgs(ref target.Ref) string {
	args := strconv.Itoa(ref.Number)
	if ref.Hash {
		args = "'#" + args + "'"
	}
	if ref.Repo != "" {
		args += " -R " + ref.Repo
	}
	return args
}

// finder returns the finder for the checkout in the current directory. One command
// has one, so that it looks the token up once and keeps its connection.
func (a *app) finder(ctx context.Context) (*target.Finder, error) {
	if a.targets != nil {
		return a.targets, nil
	}
	checkout, err := origin.Open(ctx, "")
	if err == nil {
		a.targets = &target.Finder{Checkout: checkout, Options: github.Options{Notify: a.io.Notice}}
	}
	return a.targets, err
}

// findSubject captures a pull request for its digest. Right after a merge, the current
// branch still means the pull request that was merged.
func findSubject(ctx context.Context, finder *target.Finder, name target.Name) (review.Subject, error) {
	t, err := finder.Find(ctx, name, target.PullOrMerged(review.Everything))
	if err != nil {
		return review.Subject{}, err
	}
	return review.Subject{Client: t.Client, Pull: t.Pull, Arg: refArgs(t.Ref)}, nil
}
