package effect

import (
	"context"
	"time"
)

// These limit the use of git during one call of the hook. An answer that git has not
// given by then counts as unknown. The rules that do not need git can then still answer
// well before the agent gives up on the hook.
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
		// The hook cannot recover a panic in this goroutine. The process would exit with the
		// status that agents read as a denial.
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
