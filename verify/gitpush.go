package verify

// A push is a write like any other, except that git sends it. Session.Push and
// Session.Apply both plan one.

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// newPush returns the write that makes the update.
func (f *Target) newPush(remote git.Remote, u git.Update) *write {
	w := f.newWrite(Push, u.Branch, github.Mutation{})
	w.send = func(ctx context.Context) github.Result {
		report, err := remote.Push(ctx, u)
		result := github.Result{Published: err == nil, Err: explainPush(report, err)}
		// After a dropped connection curl sends the push again, and what GitHub
		// rejects may be the second copy.
		if strings.HasPrefix(report.Status, "[remote rejected]") {
			if tips, failed := remote.Tips(ctx, u.Branch); failed != nil || tips[u.Branch] == u.To {
				result.Err = outage(err)
			}
		}
		if report.Status != "" {
			result.Response, _ = json.Marshal(struct { // plain strings
				Push git.PushReport `json:"push"`
			}{report})
		}
		return result
	}
	return w
}

// explainPush tells a push that is known to have failed from one that may have
// landed.
func explainPush(report git.PushReport, err error) error {
	switch hook, fromHook := errors.AsType[*git.HookError](err); {
	case err == nil:
		return nil
	case fromHook:
		return exit.Failed.Errorf("%w", err).List(strings.Split(hook.Output, "\n")...).Hint("put right what it reports, then run the command again")
	case strings.HasPrefix(report.Status, "[rejected]"):
		return exit.Refused.Errorf("%s was moved or deleted just before the push", report.Branch).
			Hint("nothing was pushed; look at the branch, then run the command again")
	case strings.HasPrefix(report.Status, "[remote rejected]"):
		failure := gitFailure(exit.Failed, "GitHub rejected the push "+strings.TrimPrefix(report.Status, "[remote rejected] "), err)
		if strings.Contains(report.Status, "workflow") {
			return failure.Hint("this token cannot change .github/workflows; a person can, after: gh auth refresh --scopes workflow")
		}
		return failure.Hint("nothing was pushed; check the repository's rules for %s", report.Branch)
	case git.IsUnauthorized(err), git.IsForbidden(err), git.IsUnreached(err):
		return explainGit(err)
	}
	return outage(err)
}

// outage marks a push's fate as unknown, and puts git's many lines on one.
func outage(err error) error { return github.NewOutage(errors.New(text.Line(err.Error()))) }

func (f *Target) commitURL(commit string) string { return f.webURL() + "/commit/" + commit }

// lookForPush returns a job's look for its one push.
func (f *Target) lookForPush(u git.Update) func(context.Context, []*write) error {
	return func(ctx context.Context, writes []*write) error {
		fresh, err := f.Client.Branch(ctx, f.Repo, u.Branch)
		if err == nil && fresh.Tip == u.To {
			writes[0].confirm(f.commitURL(u.To))
		}
		return err
	}
}
