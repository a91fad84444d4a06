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
)

// branchPrefix starts the name of every branch that a patch gets for itself.
const branchPrefix = "gh-safe/"

// An ApplyOptions is a patch and where it is to go. Nothing in the patch has a
// say in that.
type ApplyOptions struct {
	Patch *patch.Patch

	Base       string // the branch to propose it for, if not the default or the target's head
	Name       string // of its own branch; the default is the change's digest
	PushToPull bool   // commit to the target's head branch instead
	ExpectHead string // the commit, or the start of it, that the target branch must be at
	Allowed    patch.Globs

	Command string // that runs this again
}

// Apply publishes a patch. The target's Arg is a pull request, or empty.
func (s *Session) Apply(ctx context.Context, t Name, app ApplyOptions) ([]Receipt, error) {
	if app.PushToPull && t.Arg == "" {
		return nil, exit.Failed.Errorf("--push-to-pr needs a pull request").Hint("name it with --pr NUMBER")
	}
	app.ExpectHead = strings.ToLower(app.ExpectHead)
	if err := cmp.Or(app.check(ctx, s.Checkout.Git), checkNoModelKey()); err != nil {
		return nil, err
	}
	if app.Patch.IsEmpty() {
		s.Report.Notice("the patch is empty, so there is nothing to apply")
		return []Receipt{}, nil
	}
	scratch, err := patch.OpenScratchRepo(ctx, s.Checkout)
	if err != nil {
		return nil, err
	}
	defer scratch.Close()

	find := findRepository
	if t.Arg != "" {
		find = s.pullFinder(github.Parts{})
	}
	return s.write(ctx, t, find, func(ctx context.Context, f *Target) (*job, error) {
		p := &patchPlanner{ApplyOptions: app, Target: f, scratch: scratch}
		if err := p.chooseTarget(); err != nil {
			return nil, err
		}
		if p.remote, err = s.remote(ctx, f, scratch.Runner); err != nil {
			return nil, err
		}
		j, err := p.plan(ctx)
		if err != nil {
			return nil, err
		}
		j.finish = func([]*write) []string { return []string{app.Command} }
		return j, nil
	})
}

func (app ApplyOptions) check(ctx context.Context, g git.Runner) error {
	if head := app.ExpectHead; head != "" && !git.IsID(head, git.ShortID, git.FullID) {
		return exit.Failed.Errorf("%q is not a commit id", head).Hint("give --expect-head 7 to 40 hex digits")
	}
	for _, name := range []string{app.Name, app.Base} {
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

func findRepository(ctx context.Context, client *github.Client, a address) (*Target, error) {
	repo, err := client.Repository(ctx, a.repo)
	if err != nil {
		return nil, err
	}
	return &Target{Repo: repo, named: a.repo}, nil
}

// A patchPlanner is an application on its way to a captured repository.
type patchPlanner struct {
	ApplyOptions
	*Target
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
		return p.checkPushable()
	}
	return p.checkOpen()
}

func (p *patchPlanner) plan(ctx context.Context) (j *job, err error) {
	if err := p.fetchIfMissing(ctx, p.Patch.Base); err != nil {
		return nil, err
	}
	if p.change, err = p.scratch.Unpack(ctx, p.Patch, p.secrets()); err != nil {
		return nil, err
	}
	p.route.Branch = branchPrefix + cmp.Or(p.Name, p.change.Digest)
	if p.PushToPull {
		p.route.Branch = p.route.Target
	}
	tips, err := p.remote.Tips(ctx, p.route.Target, p.route.Branch)
	if err != nil {
		return nil, explainGit(err)
	}
	if p.onto = tips[p.route.Target]; p.onto == "" {
		return nil, exit.Refused.Errorf("%s has no branch %s", p.Repo.Repo, p.route.Target).Hint("name one that exists with --base")
	}
	if err := p.fetchIfMissing(ctx, p.onto); err != nil {
		return nil, err
	}
	if err := p.scratch.Check(ctx, p.change, p.onto, p.Allowed); err != nil {
		return nil, err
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

func (p *patchPlanner) planPushToPull(ctx context.Context) (*job, error) {
	if !strings.HasPrefix(p.change.Base, p.ExpectHead) {
		return nil, exit.Refused.Errorf("the patch was made on %.7s, not on the expected %.7s", p.change.Base, p.ExpectHead).
			Hint("make the change again on the pull request's head")
	}
	tree, err := p.scratch.Build(ctx, p.change, p.onto)
	switch {
	case err != nil:
		return nil, err
	case tree == "":
		return p.alreadyInTarget(), nil
	case p.onto != p.change.Base:
		return nil, p.moved(p.change.Base).Hint("or leave out --push-to-pr, to propose it in a pull request of its own")
	}
	w, u, err := p.committing(ctx, tree, p.onto)
	return &job{writes: []*write{w}, look: p.lookForPush(u)}, err
}

func (p *patchPlanner) moved(expected string) *exit.Error {
	return exit.Refused.Errorf("%s is at %.7s, not at %.7s", p.route.Target, p.onto, expected).Hint("make the change again on the new head")
}

func (p *patchPlanner) alreadyInTarget() *job {
	w := p.alreadySo(Push, p.route.Target, p.commitURL(p.onto), "the branch already has this change")
	return &job{writes: []*write{w}}
}

// committing returns the push of a new commit to a branch that is at from.
func (p *patchPlanner) committing(ctx context.Context, tree, from string) (*write, git.Update, error) {
	commit, err := p.scratch.Commit(ctx, p.change, p.route, tree, p.onto)
	u := git.Update{Branch: p.route.Branch, From: from, To: commit}
	w := p.newPush(p.remote, u)
	w.Body = p.change.Summary()
	return w, u, err
}
