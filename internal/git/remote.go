package git

import (
	"context"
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

// read runs a command that reads from the remote, and tries again if it fails.
func (r Remote) read(ctx context.Context, args ...string) (string, error) {
	return retry(ctx, func(_ string, err error) bool { return !IsUnknownObject(err) }, func() (string, error) { return r.git().Output(ctx, args...) })
}

// git returns a runner that prints its messages in English, because this package matches
// on their text.
func (r Remote) git() Runner { return r.Git.WithEnv("GIT_TERMINAL_PROMPT=0", "LANGUAGE=en") }

func retry(ctx context.Context, retryable func(out string, err error) bool, try func() (string, error)) (string, error) {
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		out, err := try()
		if err == nil || pause > time.Second || IsUnauthorized(err) || IsForbidden(err) || !retryable(out, err) {
			return out, err
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return "", err
		}
	}
}

// Tips returns the commits of those branches that exist. Unlike GitHub's API,
// git's answer does not lag.
func (r Remote) Tips(ctx context.Context, branches ...string) (map[string]string, error) {
	args := []string{"ls-remote", "--heads", "--", r.Name}
	for _, branch := range branches {
		args = append(args, "refs/heads/"+branch)
	}
	out, err := r.read(ctx, args...)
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
	_, err := r.read(ctx, "fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--refmap=",
		fmt.Sprint("--depth=", depth), "--", r.Name, commit+":refs/fetched/"+commit)
	return err
}

// FetchIfMissing gets a commit with its history, and moves no ref. A moved
// remote-tracking branch would weaken the user's own `git push --force-with-lease`.
func (r Remote) FetchIfMissing(ctx context.Context, commit string) error {
	if r.Git.Has(ctx, commit) {
		return nil
	}
	_, err := r.read(ctx, "fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--refmap=", "--no-write-fetch-head", "--", r.Name, commit)
	return err
}
