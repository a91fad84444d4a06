package verify

import (
	"context"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// Push sends HEAD to the pull request's head branch in origin, as a
// fast-forward only.
func (s *Session) Push(ctx context.Context, t Name) ([]Receipt, error) {
	return s.write(ctx, t, s.findHead, func(ctx context.Context, f *Target) (*job, error) {
		ours, _ := s.Checkout.Origin()
		if !f.Pull.Head.Repo.Is(f.Repo.Repo) || !f.isCalled(ctx, ours) {
			return nil, exit.Refused.Errorf("the head of %s is not in this checkout's origin", f.Pull.URL).
				Hint("push from a clone of the repository that has the branch")
		}
		if err := f.checkPushable(); err != nil {
			return nil, err
		}
		remote, err := s.remote(ctx, f, s.Checkout.Git)
		if err != nil {
			return nil, err
		}
		u, err := fastForward(ctx, remote, f.Pull.Head.Branch)
		if err != nil {
			return nil, err
		}
		w := f.newPush(remote, u)
		if u.From == u.To {
			w.markUnchanged(f.commitURL(u.To), "the branch is at this commit")
		}
		return &job{
			writes: []*write{w},
			look:   f.lookForPush(u),
			finish: func([]*write) []string { return []string{"gh safe push " + f.Pull.URL} },
		}, nil
	})
}

// findHead finds a pull request. A push writes to its head's repository, so
// where that is origin it does not matter where the pull request lives.
func (s *Session) findHead(ctx context.Context, client *github.Client, a address) (*Target, error) {
	f, err := s.pullFinder(github.Parts{})(ctx, client, a)
	ours, _ := s.Checkout.Origin()
	if err != nil || !f.Pull.FromFork() || ours.Host != f.Repo.Host {
		return f, err
	}
	live, err := client.Repository(ctx, ours)
	if err == nil && live.Is(f.Pull.Head.Repo) {
		f.Repo, f.named = live, ours
	}
	return f, err
}

func (f *Target) checkOpen() error {
	if f.Pull.IsOpen() {
		return nil
	}
	return exit.Refused.Errorf("%s is closed", f.Pull.URL).Hint("reopen it, or propose the change in a new pull request")
}

// checkPushable refuses a pull request whose head branch must not be written to.
func (f *Target) checkPushable() error {
	if branch := f.Pull.Head.Branch; branch == f.Repo.DefaultBranch || f.Repo.DefaultBranch == "" {
		return exit.Refused.Errorf("%s is the default branch of %s, or this token cannot see which is", branch, f.Repo.Repo).
			Hint("propose the change from a branch of its own, with a token that has contents: write")
	}
	return f.checkOpen()
}

// fastForward returns the update that takes branch to HEAD.
func fastForward(ctx context.Context, remote git.Remote, branch string) (git.Update, error) {
	local := remote.Git.WithEnv("GIT_NO_REPLACE_OBJECTS=1")
	head, err := local.Output(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if err != nil {
		return git.Update{}, exit.Failed.Errorf("there is no commit to push").Hint("check out the pull request's branch: git switch %s", text.Quote(branch))
	}
	tips, err := remote.Tips(ctx, branch)
	u := git.Update{Branch: branch, From: tips[branch], To: head}
	switch {
	case err != nil:
		return u, explainGit(err)
	case u.From == "":
		return u, exit.Refused.Errorf("the branch %s has been deleted", branch).Hint("if that was a mistake, a person restores it on GitHub")
	case !local.IsAncestor(ctx, u.From, u.To):
		return u, exit.Refused.Errorf("not a fast-forward: %s is at %.7s, which HEAD (%.7s) does not contain", branch, u.From, u.To).
			Hint("check that the right branch is checked out, then bring those commits in: git pull --rebase origin %s", text.Quote(branch))
	}
	return u, nil
}
