package verify

// A push is a write like any other, except that git sends it. Several commands plan one.

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// PushAction is the action of a write that moves a branch.
const PushAction protocol.Action = "push"

var pushKind = &protocol.Kind{Action: PushAction}

// A branchPush is the write that makes an update.
type branchPush struct {
	*protocol.Write
	target *target.Target
	remote git.Remote
	update git.Update
}

func addPush(p *protocol.Plan, remote git.Remote, u git.Update) branchPush {
	push := branchPush{target: p.Target, remote: remote, update: u}
	push.Write = p.AddFunc(pushKind, u.Branch, push.send)
	return push
}

func unchangedPush(p *protocol.Plan, u git.Update, reason string) branchPush {
	return branchPush{Write: p.AddUnchanged(pushKind, u.Branch, commitURL(p.Target, u.To), reason), target: p.Target, update: u}
}

func (b branchPush) send(ctx context.Context) protocol.Response {
	report, err := b.remote.Push(ctx, b.update)
	response := protocol.Response{Published: err == nil, Err: explainPush(report, err)}
	// After a dropped connection, curl sends the push again. GitHub may then reject the
	// second copy although the first has landed.
	if strings.HasPrefix(report.Status, "[remote rejected]") {
		if tips, failed := b.remote.Tips(ctx, b.update.Branch); failed != nil || b.isIn(ctx, tips[b.update.Branch]) {
			response.Err = outage(err)
		}
	}
	if report.Status != "" {
		response.Body, _ = json.Marshal(struct { // Plain strings always encode.
			Push git.PushReport `json:"push"`
		}{report})
	}
	return response
}

// isIn reports whether a branch whose latest commit is tip contains the push. Somebody
// may have committed on top of it.
func (b branchPush) isIn(ctx context.Context, tip string) bool {
	if tip == "" || tip == b.update.From || tip == b.update.To {
		return tip == b.update.To
	}
	// If the push moved the branch backwards, the old history also contains the pushed
	// commit. A tip that descends from the old one then proves nothing.
	g := b.remote.Git
	return b.remote.FetchIfMissing(ctx, tip) == nil && g.IsAncestor(ctx, b.update.To, tip) &&
		(!g.IsAncestor(ctx, b.update.To, b.update.From) || !g.IsAncestor(ctx, b.update.From, tip))
}

// recognize confirms the push if a fresh query's tip of the branch shows it.
func (b branchPush) recognize(ctx context.Context, tip string) {
	if b.isIn(ctx, tip) {
		b.Confirm(commitURL(b.target, b.update.To))
	}
}

// readBack is the ReadBack of a plan that has only this write.
func (b branchPush) readBack(ctx context.Context, _ []*protocol.Write) error {
	fresh, err := b.target.Client.Branch(ctx, b.target.Repo, b.update.Branch)
	if err == nil {
		b.recognize(ctx, fresh.Tip)
	}
	return err
}

// explainPush tells a push that is known to have failed from one that may have
// landed.
func explainPush(report git.PushReport, err error) error {
	switch hook, fromHook := errors.AsType[*git.HookError](err); {
	case err == nil:
		return nil
	case fromHook:
		return exit.Failed.Errorf("%w", err).List(strings.Split(hook.Output, "\n")...).Hint("fix what the hook reports, then run the command again")
	case strings.HasPrefix(report.Status, "[rejected]"):
		return refuseMovedBranch(report.Branch)
	case strings.HasPrefix(report.Status, "[remote rejected]"):
		failure := gitFailure(exit.Failed, "GitHub rejected the push "+strings.TrimPrefix(report.Status, "[remote rejected] "), err)
		if git.IsWorkflowTimeout(report.Status) {
			return failure.Hint("GitHub ran out of time checking the push, more than once; run the command again")
		}
		if strings.Contains(report.Status, "workflow") {
			return failure.Hint("this token cannot change .github/workflows; a person can, after: gh auth refresh --scopes workflow")
		}
		return failure.Hint("nothing was pushed; check the repository's rules for %s", report.Branch)
	case git.IsUnauthorized(err), git.IsForbidden(err), git.IsUnreached(err):
		return explainGit(err)
	}
	return outage(err)
}

func refuseMovedBranch(branch string) error {
	return exit.Refused.Errorf("%s was moved or deleted just before the push", branch).
		Hint("nothing was pushed; look at the branch, then run the command again")
}

// outage returns an error which says that the push may or may not have landed. It joins
// git's lines into one.
func outage(err error) error { return github.NewOutage(errors.New(text.Line(err.Error()))) }

func commitURL(t *target.Target, commit string) string { return webURL(t) + "/commit/" + commit }
