// Package git runs the git program. Arguments travel as argv, never through a
// shell, and an error never shows the credentials in a URL.
package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A Runner runs git in one place. The zero value uses the current directory.
type Runner struct {
	Dir string
	Env []string // added to the process's environment
}

// Output runs git and returns what it printed, without the final newline.
func (g Runner) Output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.Pipe(ctx, nil, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Pipe runs git with the given standard input and output. Either may be nil.
func (g Runner) Pipe(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	return g.run(ctx, stdin, stdout, &bytes.Buffer{}, args...)
}

// A messageBuffer collects git's standard error for an [Error].
type messageBuffer interface {
	io.Writer
	String() string
}

func (g Runner) run(ctx context.Context, stdin io.Reader, stdout io.Writer, stderr messageBuffer, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = g.Dir, append(os.Environ(), g.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	// A process that ssh or a hook leaves running may keep the pipes open for ever.
	cmd.WaitDelay = 5 * time.Second
	cmd.Cancel = func() error {
		// Only a push that got no answer is killed. After any other cancellation, a hook may
		// be running and needs time to clean up.
		if errors.Is(context.Cause(ctx), ErrNoAnswer) {
			return killTree(cmd.Process)
		}
		return cmd.Process.Kill()
	}
	err := cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return &Error{Command: args[0], Status: failure.ExitCode(), Stderr: Redact(strings.TrimSpace(stderr.String()))}
	}
	return err
}

// Branch returns the branch that is checked out, and false if there is none.
func (g Runner) Branch(ctx context.Context) (string, bool) {
	ref, err := g.Output(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err == nil
}

// IsAncestor reports whether both commits are here and ancestor leads to
// commit. A commit is its own ancestor.
func (g Runner) IsAncestor(ctx context.Context, ancestor, commit string) bool {
	return g.Pipe(ctx, nil, nil, "merge-base", "--is-ancestor", "--end-of-options", ancestor, commit) == nil
}

// Has reports whether the commit is here.
func (g Runner) Has(ctx context.Context, commit string) bool {
	kind, _ := g.Output(ctx, "cat-file", "-t", "--", commit)
	return kind == "commit"
}
