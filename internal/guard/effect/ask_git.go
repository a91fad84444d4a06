package effect

import (
	"context"
	"time"
)

// Limits on git for one call. What git has not told by then is unknown, and the
// rules that need no git still answer well before an agent gives up on the hook.
const (
	mostGitRuns    = 40
	longestGitWait = 2 * time.Second
)

// askGit returns the answer to a question that starts git, or the zero value if
// the call has used up its limits. It does not wait for a stopped git to end,
// since a child of git can outlive it. So question must change nothing.
func askGit[T any](a *Analysis, question func(context.Context) T) (answer T) {
	if a.gitRuns++; a.gitRuns > mostGitRuns || a.gitWait <= 0 {
		return answer
	}
	ctx, cancel := context.WithTimeout(a.ctx, a.gitWait)
	defer cancel()
	start, answers := time.Now(), make(chan T, 1)
	go func() {
		// A panic here would be out of the hook's reach, and end it with a denial's status.
		defer func() { _ = recover() }()
		answers <- question(ctx)
	}()
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	a.gitWait -= time.Since(start)
	return answer
}
