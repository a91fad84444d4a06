package target

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gh-safe/internal/github"
	"gh-safe/origin"
)

// A noPull is the cause of the refusal when the current branch has no open pull request.
type noPull struct{ local origin.Branch }

func (*noPull) Error() string { return "the branch has no open pull request" }

// PullOrMerged is like [Pull]. Where the current branch has no open pull request, it
// also finds the one that was merged at the commit that is checked out.
func PullOrMerged(parts github.Parts) Capture {
	return func(ctx context.Context, q Query) (*Target, error) {
		t, err := Pull(parts)(ctx, q)
		if none, ok := errors.AsType[*noPull](err); ok {
			if number := q.mergedAtHead(ctx, none.local); number != 0 {
				return q.byNumber(ctx, q.Repo, number, parts)
			}
		}
		return t, err
	}
}

// mergedAtHead returns the number of the pull request that was merged at the checked-out
// commit. It returns zero if there is none, or if the lookup fails.
func (q Query) mergedAtHead(ctx context.Context, local origin.Branch) (number int) {
	commit, _ := q.Checkout.Git.Output(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	for _, pushRepo := range local.PushRepos {
		if pushRepo.Host != q.Repo.Host {
			continue
		}
		from, err := q.Client.Repository(ctx, pushRepo)
		if err != nil {
			continue
		}
		for _, name := range slices.Compact([]string{local.Name, cmp.Or(local.Upstream, local.Name)}) {
			branch, err := q.Client.BranchFrom(ctx, github.Repository{Repo: q.Repo}, from, name)
			if err != nil {
				continue
			}
			for _, p := range branch.Pulls {
				if p.State == github.Merged && p.HeadOID == commit {
					return p.Number
				}
			}
		}
	}
	return 0
}
