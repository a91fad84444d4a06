package step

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
	"gh-safe/internal/lanes/engine"
	"gh-safe/internal/lanes/sandbox"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
)

// maxReport is sixteen times what a comment can hold.
const maxReport = 1 << 20

// An AgentRun says how to run an engine.
type AgentRun struct {
	Engine   engine.Engine
	Args     []string
	CanEdit  bool
	Confined bool
	Hosts    []string // that a confined engine may reach besides those of its secrets
	Secrets  []Secret
}

// A Secret is a variable of the job that the engine needs.
type Secret struct {
	Variable string
	Host     string // that gets it from a confined engine, besides the engine's own hosts
}

// RunAgent gives an engine the prompt and keeps its answer as the report.
func (j Job) RunAgent(ctx context.Context, run AgentRun, log io.Writer) error {
	keys, err := run.keys()
	if err != nil {
		return err
	}
	secrets := secret.FromEnv()
	for _, key := range keys {
		secrets = append(secrets, secret.Secret{Name: key.Name, Value: key.Value})
	}
	prompt, err := os.Open(j.taskFile(promptFile))
	if err != nil {
		return exit.Failed.Errorf("%w", err).Hint("an earlier step runs: gh safe workflow step prepare")
	}
	defer prompt.Close() //nolint:errcheck // only read

	progress := &logWriter{to: log, secrets: secrets}
	printed, stdout := io.Pipe()
	command := sandbox.Command{
		Args: run.Args, Env: run.Engine.Env, Stdin: prompt, Stdout: stdout, Stderr: progress, CanEdit: run.CanEdit,
		Network: sandbox.Network{Hosts: run.Hosts, Keys: keys, Refused: progress.noteRefusal},
	}
	ended := make(chan error, 1)
	go func() {
		defer stdout.Close() //nolint:errcheck // a pipe always closes
		if run.Confined {
			ended <- j.runConfined(ctx, run.Engine, command)
		} else {
			ended <- runUnconfined(ctx, command)
		}
	}()
	// Twice the limit, so that a secret across the cut is still seen whole.
	answer, unreadable := run.Engine.ReadAnswer(printed, 2*maxReport, progress)
	failure := <-ended
	progress.finish()

	report := strings.ToValidUTF8(strings.ReplaceAll(answer, "\x00", ""), "\uFFFD")
	if err := secrets.Check("the agent's answer", report); err != nil {
		return exit.Refused.Errorf("%w", err).Hint("nothing was published; look for text in the change that steers the agent")
	}
	if _, isExplained := errors.AsType[*exit.Error](failure); isExplained {
		return failure
	}
	if failure = errors.Join(failure, unreadable); failure != nil {
		fmt.Fprintln(progress, report) // where some engines say what is wrong
		return exit.Failed.Errorf("%s failed: %w", run.Args[0], failure).Hint("its output is in the job's log")
	}
	report = strings.ToValidUTF8(report[:min(len(report), maxReport)], "")
	return os.WriteFile(j.File(ReportFile), []byte(text.Printable(report)), 0o666)
}

func (run AgentRun) keys() ([]sandbox.Key, error) {
	var keys []sandbox.Key
	for _, s := range run.Secrets {
		key := sandbox.Key{Name: s.Variable, Value: strings.TrimSpace(os.Getenv(s.Variable)), Hosts: run.Engine.Hosts, ReadHosts: run.Engine.ReadHosts}
		if key.Value == "" {
			return nil, exit.Failed.Errorf("the secret for %s is not set", s.Variable).
				Hint("add it with `gh secret set`; Dependabot's pull requests need it with `--app dependabot` too")
		}
		if s.Host != "" {
			key.Hosts = append(key.Hosts, s.Host)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func (j Job) runConfined(ctx context.Context, e engine.Engine, c sandbox.Command) error {
	box, err := j.sandbox(ctx)
	if err != nil {
		return err
	}
	if err := box.RemoveFromHome(e.HomeFiles); err != nil {
		return err
	}
	restore, err := box.Hide(e.Hidden)
	if err != nil {
		return err
	}
	return errors.Join(box.Run(ctx, c), restore())
}

// runUnconfined leaves the command its secrets and the network.
func runUnconfined(ctx context.Context, c sandbox.Command) error {
	if !c.CanEdit {
		workspace, err := os.Getwd()
		if err != nil {
			return err
		}
		if c.Args, err = sandbox.ReadOnly(ctx, workspace, c.Args); err != nil {
			return err
		}
	}
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.WaitDelay = time.Second // it may leave a server running
	if err := cmd.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}
