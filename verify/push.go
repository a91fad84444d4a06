package verify

import (
	"context"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/origin"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// PushOptions say how HEAD may be pushed.
type PushOptions struct {
	// ForceWithLease lets HEAD replace a remote tip that was once part of the local branch.
	ForceWithLease bool
}

// Validate implements [protocol.Input].
func (PushOptions) Validate() error { return nil }

// Bodies implements [protocol.Input].
func (PushOptions) Bodies() []protocol.Body { return nil }

// Push sends HEAD to the pull request's head branch.
func Push(ctx context.Context, s *protocol.Session, name target.Name, o PushOptions) (protocol.Result, error) {
	plan := func(ctx context.Context, p *protocol.Plan) error {
		if err := checkPushable(p.Target); err != nil {
			return err
		}
		local, err := checkCurrentBranch(ctx, p.Target, name.Arg != "")
		if err != nil {
			return err
		}
		remote, err := remoteFor(ctx, p.Target, p.Checkout.Git)
		if err != nil {
			return err
		}
		u, err := readUpdate(ctx, remote, p.Pull.Head.Branch)
		if err != nil {
			return err
		}
		if u.From == "" {
			return exit.Refused.Errorf("the branch %s has been deleted", u.Branch).Hint("if that was a mistake, a person restores it on GitHub")
		}
		push, err := headPush{o, remote, u, local, p.Pull.BaseBranch}.plan(ctx, p)
		p.ReadBack = push.readBack
		return err
	}
	return s.Run(ctx, name, protocol.Job{Action: PushAction, Input: o, Capture: target.Head, Lock: protocol.NoLock, Plan: plan})
}

func checkOpen(t *target.Target) error {
	if t.Pull.IsOpen() {
		return nil
	}
	return exit.Refused.Errorf("%s is %s", t.Pull.URL, t.Pull.State.Word()).Hint("propose the change in a new pull request")
}

// checkPushable refuses a pull request whose head branch must not be written to.
func checkPushable(t *target.Target) error {
	if err := checkNotDefault(t.Repo, t.Pull.Head.Branch); err != nil {
		return err
	}
	return checkOpen(t)
}

func checkNotDefault(repo github.Repository, branch string) error {
	switch repo.DefaultBranch {
	case "":
		return exit.Refused.Errorf("this token cannot see which branch is the default of %s", repo.Repo).Hint("use a token that has contents: write")
	case branch:
		return exit.Refused.Errorf("%s is the default branch of %s", branch, repo.Repo).Hint("propose the change from a branch of its own")
	}
	return nil
}

// An OtherName is the cause of refusing a push from a local branch that tracks the pull
// request's branch under another name. Such a push is sent only if the user names the
// pull request.
type OtherName struct{}

func (OtherName) Error() string { return "the local branch has another name" }

// checkCurrentBranch returns the branch that is checked out, or the zero value. It
// refuses one whose commits are likely meant for another pull request.
func checkCurrentBranch(ctx context.Context, t *target.Target, named bool) (origin.Branch, error) {
	name, attached := t.Checkout.Git.Branch(ctx)
	if !attached {
		return origin.Branch{}, nil
	}
	local, head := t.Checkout.Branch(ctx, name), t.Pull.Head
	switch {
	case !named && name != head.Branch:
		return local, exit.Refused.Errorf("%s tracks the branch of %s, but it may be new work that only started there", name, t.Pull.URL).Because(OtherName{})
	case !named, name == head.Branch && slices.ContainsFunc(local.PushRepos, head.Repo.Is):
		return local, nil
	case name == t.Pull.BaseBranch && name != head.Branch && local.Pull.Number == 0 && !local.CheckedOut:
		return local, exit.Refused.Errorf("%s is checked out, and that is the base of %s, not its branch", name, t).Because(&Diverged{Way: WayCheckOut})
	}
	pulls, err := t.PullsOf(ctx, local)
	if tracked := local.Pull; tracked.Number != 0 {
		pulls = []github.OpenPull{{Repo: tracked.Repo, Number: tracked.Number}}
	}
	if err != nil || len(pulls) == 0 || slices.ContainsFunc(pulls, func(p github.OpenPull) bool { return p.Number == t.Number }) {
		return local, err
	}
	return local, exit.Refused.Errorf("%s is the branch of %s#%d, so its commits do not belong in %s", name, pulls[0].Repo, pulls[0].Number, t).
		Hint("to push to the branch's own pull request, leave the number out; to work on the other, check its branch out first")
}
