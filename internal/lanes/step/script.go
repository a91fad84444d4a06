package step

// The steps in this file run the repository's code, or git on files that such
// code has touched. So each runs in the sandbox, and none is given a key.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/sandbox"
	"gh-safe/internal/secret"
)

// ignoreLeftovers has git ignore the files that are new so far, so that what
// setup made is not proposed as the agent's work.
const ignoreLeftovers = `mkdir -p .git/info
leftovers() { git ls-files --others --exclude-standard --directory --no-empty-directory "$@"; }
leftovers | sed 's/^/gh safe: setup made this, which stays out of any patch: /'
leftovers -z | sed -z 's/[][\\*? ]/\\&/g; s/\n/?/g; s|^|/|' | tr '\0' '\n' >> .git/info/exclude
git diff --name-only | sed 's/^/gh safe: setup changed a tracked file, which any patch will include: /'`

func bash(script string) []string { return []string{"bash", "-eo", "pipefail", "-c", script} }

// RunSetup runs a script that may edit the checkout and use the open network.
func (j Job) RunSetup(ctx context.Context, script string, log io.Writer) error {
	box, err := j.sandbox(ctx)
	if err != nil {
		return err
	}
	output := &logWriter{to: log, secrets: secret.FromEnv()}
	command := sandbox.Command{Args: bash(script), Stdout: output, Stderr: output, CanEdit: true, Network: sandbox.Network{Open: true}}
	if err = box.Run(ctx, command); err == nil {
		command.Args = bash(ignoreLeftovers)
		err = box.Run(ctx, command)
	}
	if tail := output.finish(); err != nil {
		return exit.Failed.Errorf("setup failed: %w", err).List(quoted(tail)...).Hint("it runs without sudo, and can write to the checkout, its home and /tmp")
	}
	return nil
}

// TakePatch runs this program with args, which must make it read the report from
// standard input and write the job's [PatchFile].
func (j Job) TakePatch(ctx context.Context, args []string, log io.Writer) error {
	box, err := j.sandbox(ctx)
	if err != nil {
		return err
	}
	report, err := os.Open(j.File(ReportFile))
	if err != nil {
		return exit.Failed.Errorf("%w", err).Hint("an earlier step runs: gh safe workflow step agent")
	}
	defer report.Close() //nolint:errcheck // only read
	patch := j.File(PatchFile)
	if err := errors.Join(os.MkdirAll(j.File(PatchArtifact), 0o777), os.WriteFile(patch, nil, 0o666)); err != nil {
		return err
	}

	output := &logWriter{to: log, secrets: secret.FromEnv()}
	err = box.Run(ctx, sandbox.Command{
		Args: append([]string{sandbox.Program}, args...), Stdin: report, Stdout: output, Stderr: output, CanEdit: true, Output: patch,
	})
	tail := output.finish()
	if err == nil {
		return nil
	}
	code := exit.Failed
	if ended, ok := errors.AsType[*exec.ExitError](err); ok && ended.ExitCode() == int(exit.Refused) {
		code = exit.Refused
	}
	// An empty file would say that the agent changed nothing.
	return code.Errorf("no patch was made: %w", errors.Join(err, os.Remove(patch))).List(quoted(tail)...)
}

// A Check is a script that judges the agent's change.
type Check struct {
	Script  string
	Hosts   []string
	Timeout time.Duration
}

// RunCheck runs a check, unless the patch is empty. It returns what failed, or ""
// if nothing did, and writes the same to the job's [FailedCheckFile]. An error
// means that the check could not be run.
func (j Job) RunCheck(ctx context.Context, check Check, log io.Writer) (failed string, err error) {
	patch, err := os.Stat(j.File(PatchFile))
	if err != nil {
		return "", exit.Failed.Errorf("%w", err).Hint("an earlier step runs: gh safe workflow step patch")
	}
	if patch.Size() > 0 {
		if failed, err = j.runCheck(ctx, check, log); err != nil {
			return "", err
		}
	}
	return failed, os.WriteFile(j.File(FailedCheckFile), []byte(failed), 0o666)
}

func (j Job) runCheck(ctx context.Context, check Check, log io.Writer) (string, error) {
	box, err := j.sandbox(ctx)
	if err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, check.Timeout)
	defer cancel()
	output := &logWriter{to: log, secrets: secret.FromEnv()}
	err = box.Run(limited, sandbox.Command{
		Args: bash(check.Script), Stdout: output, Stderr: output, CanEdit: true,
		Network: sandbox.Network{Hosts: check.Hosts, Refused: output.noteRefusal},
	})
	tail := strings.Join(output.finish(), "\n")
	if _, ran := errors.AsType[*exec.ExitError](err); !ran || ctx.Err() != nil {
		return "", errors.Join(err, ctx.Err())
	}
	if limited.Err() != nil {
		err = fmt.Errorf("stopped after %s", check.Timeout)
	}
	// Each line was checked alone, which does not find a key of several lines.
	if found := secret.CheckFormats("the output, which is left out,", tail); found != nil {
		tail = found.Error()
	}
	return fmt.Sprintf("$ %s\n%s\n(%s)\n", strings.ReplaceAll(check.Script, "\n", "\n$ "), tail, err), nil
}
