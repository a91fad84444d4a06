package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gh-safe/internal/clock"
)

// A Remote is a configured remote, and the repository to reach it from.
type Remote struct {
	Git  Runner
	Name string
}

// run runs a command that talks to the remote, and tries again after a failure
// that retryable accepts. Git's messages are read, so they must be in English.
func (r Remote) run(ctx context.Context, retryable func(error) bool, args ...string) (string, error) {
	g := r.Git.WithEnv("GIT_TERMINAL_PROMPT=0", "LANGUAGE=en")
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		out, err := g.Output(ctx, args...)
		if err == nil || pause > time.Second || IsUnauthorized(err) || IsForbidden(err) || !retryable(err) {
			return out, err
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return "", err
		}
	}
}

func isRetryableRead(err error) bool { return !IsUnknownObject(err) }

// isRetryablePush holds only where nothing was sent.
func isRetryablePush(err error) bool { return IsUnreached(err) && !stoppedByHook(err) }

// Tips returns the commits of those branches that exist. Unlike GitHub's API,
// git's answer does not lag.
func (r Remote) Tips(ctx context.Context, branches ...string) (map[string]string, error) {
	args := []string{"ls-remote", "--heads", "--", r.Name}
	for _, branch := range branches {
		args = append(args, "refs/heads/"+branch)
	}
	out, err := r.run(ctx, isRetryableRead, args...)
	tips := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		if commit, branch, ok := strings.Cut(line, "\trefs/heads/"); ok {
			tips[branch] = commit
		}
	}
	return tips, err
}

// Fetch gets a commit and depth-1 generations before it. It makes the
// repository shallow, so it is for temporary ones.
func (r Remote) Fetch(ctx context.Context, commit string, depth int) error {
	// The ref tells the next fetch what need not be sent again.
	_, err := r.run(ctx, isRetryableRead, "fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--refmap=",
		fmt.Sprint("--depth=", depth), "--", r.Name, commit+":refs/fetched/"+commit)
	return err
}

// An Update moves a branch. From is empty for a new one.
type Update struct {
	Branch string `json:"branch"`
	From   string `json:"from"`
	To     string `json:"to"`
}

// A PushReport is git's line about a branch, such as "[new branch]".
type PushReport struct {
	Update
	Status string `json:"status"`
}

// Push makes the update, and only if the branch is still at From: a plain push
// would bring back a deleted branch, and undo a rewind. It does not check that
// the update is a fast-forward. The status is empty if git gave none.
func (r Remote) Push(ctx context.Context, u Update) (PushReport, error) {
	ref := "refs/heads/" + u.Branch
	r.Git = r.Git.With(Setting{"remote." + r.Name + ".mirror", "false"})
	out, err := r.run(ctx, isRetryablePush, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+u.From, "--", r.Name, u.To+":"+ref)
	report := PushReport{Update: u}
	if _, rest, ok := strings.Cut(out, u.To+":"+ref+"\t"); ok {
		report.Status, _, _ = strings.Cut(rest, "\n")
	} else if failure, ok := errors.AsType[*Error](err); ok && stoppedByHook(err) {
		return report, &HookError{Output: strings.TrimSpace(Redact(out) + "\n" + failure.Stderr)}
	}
	return report, err
}
