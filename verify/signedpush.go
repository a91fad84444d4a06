package verify

// Git cannot sign for an App, but GitHub can. A signed push has GitHub make the
// commit, checks that commit, and only then moves the branch.

import (
	"context"
	"errors"
	"unicode/utf8"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/lanes/patch"
	"gh-safe/verify/protocol"
)

const (
	unsignedHint   = "to push the commit without a signature, add --unsigned"
	pushPermission = "an App or an Actions job needs contents: write, and cannot change .github/workflows without the workflows permission"
)

var signedPushKind = &protocol.Kind{Action: PushAction, Permission: pushPermission}

// A signedPush is a branchPush whose commit GitHub makes. Until then, the update
// leads to the unsigned commit, which no branch on GitHub has.
type signedPush struct {
	branchPush
	commit   patch.NewCommit
	baseTree string
	changes  []github.TreeChange
	isMade   bool
}

func (p *patchPlanner) addSignedPush(ctx context.Context, commit patch.NewCommit, update git.Update) (_ *branchPush, err error) {
	s := &signedPush{branchPush: branchPush{target: p.Target, remote: p.remote, update: update}, commit: commit}
	if s.baseTree, err = p.scratch.Output(ctx, "rev-parse", commit.Parent+"^{tree}"); err != nil {
		return nil, err
	}
	for _, file := range p.change.Files() {
		change := github.TreeChange{Path: file.Path, Mode: file.Mode, Delete: file.IsDeleted, Content: file.Content}
		switch {
		case !utf8.ValidString(file.Path):
			return nil, exit.Refused.Errorf("GitHub cannot sign a commit with the file %q, whose name is not UTF-8", file.Path).Hint(unsignedHint)
		case file.IsKnown:
			change.Blob = file.ID
		case len(file.Content) > github.MaxBlob:
			return nil, exit.Refused.Errorf("GitHub cannot sign a commit with the file %q, which is over %d MiB", file.Path, github.MaxBlob>>20).Hint(unsignedHint)
		}
		s.changes = append(s.changes, change)
	}
	s.Write = p.AddFunc(signedPushKind, update.Branch, s.send)
	s.Body = p.change.Summary() + ", in a commit that GitHub signs"
	return &s.branchPush, nil
}

func (s *signedPush) send(ctx context.Context) protocol.Response {
	if !s.isMade {
		if err := s.makeCommit(ctx); err != nil {
			return protocol.Response{Err: beforeTheBranchMoved(err)}
		}
	}
	u := s.update
	replaces := u.From != "" && u.From != s.commit.Parent
	response := protocol.ResponseOf(s.target.Client.Mutate(ctx, s.target.Repo.MoveBranch(u.Branch, u.From, u.To, replaces))[0])
	response.Published = response.Err == nil

	// GitHub's refusal does not say whether the branch had moved. Git can tell, without lag.
	if _, rejected := errors.AsType[*github.Rejection](response.Err); rejected {
		switch tips, err := s.remote.Tips(ctx, u.Branch); {
		case err != nil || tips[u.Branch] == u.From:
		case s.isIn(ctx, tips[u.Branch]):
			response.Err = outage(response.Err) // An earlier sending has landed after all.
		default:
			response.Err = refuseMovedBranch(u.Branch)
		}
	}
	return response
}

func (s *signedPush) makeCommit(ctx context.Context) error {
	client, repo := s.target.Client, s.target.Repo
	tree, err := client.CreateTree(ctx, repo, s.baseTree, s.changes)
	if err != nil {
		return err
	}
	made, err := client.CreateCommit(ctx, repo, tree, s.commit.Parent, s.commit.Message)
	switch {
	case err != nil:
		return err
	case made.Tree.SHA != s.commit.Tree || len(made.Parents) != 1 || made.Parents[0].SHA != s.commit.Parent:
		return exit.Failed.Errorf("the commit that GitHub made, %.7s, is not the patch on top of %.7s", made.SHA, s.commit.Parent).Hint(unsignedHint)
	case !made.Verification.Verified:
		return exit.Failed.Errorf("GitHub made the commit without a valid signature (%s)", made.Verification.Reason).Hint(unsignedHint)
	}
	s.update.To, s.isMade = made.SHA, true
	return nil
}

// beforeTheBranchMoved returns err as a failure that is known to have changed nothing.
func beforeTheBranchMoved(err error) error {
	switch _, rejected := errors.AsType[*github.Rejection](err); {
	case github.MayHaveLanded(err):
		return exit.Failed.Errorf("GitHub did not make the commit: %s", err.Error()).Hint("nothing was pushed; run the command again").Hint(unsignedHint)
	case rejected && exit.CodeOf(err) == exit.Failed:
		return exit.Failed.Errorf("GitHub did not make the commit: %w", err).Hint(pushPermission).Hint(unsignedHint)
	}
	return err
}
