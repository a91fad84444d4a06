package verify

import (
	"cmp"
	"context"
	"os"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/lanes/patch"
	"gh-safe/internal/secret"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// branchPrefix starts the name of every branch that a patch gets for itself.
const branchPrefix = "gh-safe/"

// ApplyOptions are a patch and where it is to go. Nothing in the patch has a say in that.
type ApplyOptions struct {
	Patch *patch.Patch

	Base       string // the branch to propose it for, if not the default or the target's head
	Name       string // of its own branch; the default is the change's digest
	PushToPull bool   // commit to the target's head branch instead
	ExpectHead string // the commit, or the start of it, that the target branch must be at
	Allowed    patch.Globs

	// FailedCheck is the output of a check that the change has failed. Unless it is
	// empty, the change becomes a draft pull request, whatever PushToPull says.
	FailedCheck string

	Unsigned bool // push the commit with git, even where GitHub would sign it
}

// Validate implements [protocol.Input].
func (o ApplyOptions) Validate() error {
	if head := o.ExpectHead; head != "" && !git.IsID(head, git.ShortID, git.FullID) {
		return exit.Failed.Errorf("%q is not a commit id", head).Hint("give --expect-head 7 to 40 hex digits")
	}
	return checkNoModelKey()
}

// Bodies implements [protocol.Input]. The patch's title and body are made inert and
// checked when it is unpacked.
func (ApplyOptions) Bodies() []protocol.Body { return nil }

// Apply publishes a patch. The name's Arg is a pull request, or empty.
func Apply(ctx context.Context, s *protocol.Session, name target.Name, o ApplyOptions) (protocol.Result, error) {
	if o.PushToPull && name.Arg == "" {
		return protocol.Result{}, exit.Failed.Errorf("--push-to-pr needs a pull request").Hint("name it with --pr NUMBER")
	}
	if o.FailedCheck = strings.TrimSpace(o.FailedCheck); o.FailedCheck != "" && o.PushToPull {
		s.Report.Notice("the check failed, so the change goes into a draft pull request of its own")
		o.PushToPull = false
	}
	o.ExpectHead = strings.ToLower(o.ExpectHead)
	if err := cmp.Or(checkBranchNames(ctx, s.Checkout.Git, o.Name, o.Base), o.Validate()); err != nil {
		return protocol.Result{}, err
	}
	if o.Patch.IsEmpty() {
		s.Report.Notice("the patch is empty, so there is nothing to apply")
		return protocol.Result{Receipts: []protocol.Receipt{}}, nil
	}
	scratch, err := patch.OpenScratchRepo(ctx, s.Checkout)
	if err != nil {
		return protocol.Result{}, err
	}
	defer scratch.Close()

	capture := target.Repository
	if name.Arg != "" {
		capture = func(ctx context.Context, q target.Query) (*target.Target, error) {
			t, err := target.Pull(github.Parts{})(ctx, q)
			if err == nil {
				t.BeyondNumber = !o.PushToPull
			}
			return t, err
		}
	}
	return s.Run(ctx, name, protocol.Job{Action: "patch apply", Input: o, Capture: capture, Plan: func(ctx context.Context, plan *protocol.Plan) error {
		p := &patchPlanner{ApplyOptions: o, Plan: plan, scratch: scratch}
		if err := p.chooseTarget(); err != nil {
			return err
		}
		if p.remote, err = remoteFor(ctx, p.Target, scratch.Runner); err != nil {
			return err
		}
		return p.plan(ctx)
	}})
}

// checkBranchNames passes over empty names.
func checkBranchNames(ctx context.Context, g git.Runner, names ...string) error {
	for _, name := range names {
		if name != "" && g.Pipe(ctx, nil, nil, "check-ref-format", "refs/heads/"+name) != nil {
			return exit.Failed.Errorf("%q cannot be in a branch's name", name).Hint("use letters, digits, - and /")
		}
	}
	return nil
}

// checkNoModelKey keeps the lanes apart in a workflow written by hand, too.
func checkNoModelKey() error {
	for _, name := range secret.ModelKeys {
		if os.Getenv("GITHUB_ACTIONS") == "true" && strings.TrimSpace(os.Getenv(name)) != "" {
			return exit.Refused.Errorf("this job has the model key %s, so it must not write", name).
				Hint("apply the patch in a job of its own, without the key; `gh safe workflow check` finds such jobs")
		}
	}
	return nil
}

// A patchPlanner plans the writes that publish a patch.
type patchPlanner struct {
	ApplyOptions
	*protocol.Plan
	scratch *patch.ScratchRepo
	remote  git.Remote

	route  patch.Route
	change *patch.Change
	onto   string // the target branch's tip
}

func (p *patchPlanner) chooseTarget() error {
	if p.Pull == nil {
		if p.route.Target = cmp.Or(p.Base, p.Repo.DefaultBranch); p.route.Target == "" {
			return exit.Failed.Errorf("%s has no default branch that this token can see", p.Repo.Repo).Hint("give the token contents: write")
		}
		return nil
	}
	if p.Pull.FromFork() {
		return exit.Refused.Errorf("%s comes from a fork, and patches are never applied for those", p.Pull.URL).
			Hint("a person can read the patch, and take it with: git apply FILE")
	}
	p.route.Target = p.Pull.Head.Branch
	if p.PushToPull {
		return checkPushable(p.Target)
	}
	return checkOpen(p.Target)
}

func (p *patchPlanner) plan(ctx context.Context) (err error) {
	if err := p.fetchIfMissing(ctx, p.Patch.Base); err != nil {
		return err
	}
	if p.change, err = p.scratch.Unpack(ctx, p.Patch, p.Secrets); err != nil {
		return err
	}
	// This is the text as it came. Defusing or cutting could disguise a secret.
	if err := p.Secrets.Check("the check's output", p.FailedCheck); err != nil {
		return err
	}
	p.change.FailedCheck = p.FailedCheck
	p.route.Branch = branchPrefix + cmp.Or(p.Name, p.change.Digest)
	if p.PushToPull {
		p.route.Branch = p.route.Target
	}
	tips, err := p.remote.Tips(ctx, p.route.Target, p.route.Branch)
	if err != nil {
		return explainGit(err)
	}
	if p.onto = tips[p.route.Target]; p.onto == "" {
		return exit.Refused.Errorf("%s has no branch %s", p.Repo.Repo, p.route.Target).Hint("name one that exists with --base")
	}
	if err := p.fetchIfMissing(ctx, p.onto); err != nil {
		return err
	}
	if err := p.scratch.Check(ctx, p.change, p.onto, p.Allowed); err != nil {
		return err
	}
	if p.PushToPull {
		return p.planPushToPull(ctx)
	}
	return p.planProposal(ctx, tips[p.route.Branch])
}

// fetchIfMissing makes sure that the scratch repository has a commit.
func (p *patchPlanner) fetchIfMissing(ctx context.Context, commit string) error {
	if p.scratch.Has(ctx, commit) {
		return nil
	}
	err := p.remote.Fetch(ctx, commit, 1)
	if git.IsUnknownObject(err) || err == nil && !p.scratch.Has(ctx, commit) {
		return exit.Refused.Errorf("%s has no commit %.7s to apply the patch to", p.Repo.Repo, commit).
			Hint("check that the patch is for this repository, and create it with a --base that has been pushed")
	}
	return explainGit(err)
}

func (p *patchPlanner) planPushToPull(ctx context.Context) error {
	if !strings.HasPrefix(p.change.Base, p.ExpectHead) {
		return exit.Refused.Errorf("the patch was made on %.7s, not on the expected %.7s", p.change.Base, p.ExpectHead).
			Hint("make the change again on the pull request's head")
	}
	tree, err := p.scratch.Build(ctx, p.change, p.onto)
	switch {
	case err != nil:
		return err
	case tree == "":
		return p.alreadyInTarget()
	case p.onto != p.change.Base:
		return p.moved(p.change.Base).Hint("or leave out --push-to-pr, to propose it in a pull request of its own")
	}
	push, err := p.addCommit(ctx, tree, p.onto)
	p.ReadBack = func(ctx context.Context, writes []*protocol.Write) error { return push.readBack(ctx, writes) }
	return err
}

func (p *patchPlanner) moved(expected string) *exit.Error {
	return exit.Refused.Errorf("%s is at %.7s, not at %.7s", p.route.Target, p.onto, expected).Hint("make the change again on the new head")
}

func (p *patchPlanner) alreadyInTarget() error {
	unchangedPush(p.Plan, git.Update{Branch: p.route.Target, To: p.onto}, "the branch already has this change")
	return nil
}

// addCommit plans the push of a new commit to a branch that is at from.
func (p *patchPlanner) addCommit(ctx context.Context, tree, from string) (*branchPush, error) {
	commit := p.change.NewCommit(p.route, tree, p.onto)
	unsigned, err := p.scratch.Commit(ctx, commit)
	if err != nil {
		return nil, err
	}
	update := git.Update{Branch: p.route.Branch, From: from, To: unsigned}
	if p.Client.SignsCommits() && !p.Unsigned {
		return p.addSignedPush(ctx, commit, update)
	}
	push := addPush(p.Plan, p.remote, update)
	push.Body = p.change.Summary()
	return &push, nil
}
