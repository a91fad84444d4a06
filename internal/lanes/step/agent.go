package step

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
)

// maxReport is sixteen times what a comment can hold.
const maxReport = 1 << 20

// RunAgent gives an engine the prompt and keeps what it prints as the report.
// Variables name the secrets that the engine needs.
func (j Job) RunAgent(ctx context.Context, argv, variables []string, log io.Writer) error {
	secrets := secret.FromEnv()
	for _, name := range variables {
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			return exit.Failed.Errorf("the secret for %s is not set", name).
				Hint("add it with `gh secret set`; Dependabot's pull requests need it with `--app dependabot` too")
		}
		secrets = append(secrets, secret.Secret{Name: name, Value: value})
	}
	prompt, err := os.Open(j.taskFile(promptFile))
	if err != nil {
		return exit.Failed.Errorf("%w", err).Hint("an earlier step runs: gh safe workflow step prepare")
	}
	defer prompt.Close() //nolint:errcheck // only read

	// Twice the limit, so that a secret across the cut is still seen whole.
	answer, progress := &headWriter{limit: 2 * maxReport}, &logWriter{to: log, secrets: secrets}
	engine := exec.CommandContext(ctx, argv[0], argv[1:]...)
	engine.Stdin, engine.Stdout, engine.Stderr = prompt, answer, progress
	engine.WaitDelay = time.Second // it may leave a server running
	failure := engine.Run()
	progress.flush()

	report := strings.ToValidUTF8(strings.ReplaceAll(string(answer.kept), "\x00", ""), "\uFFFD")
	if err := secrets.Check("the agent's answer", report); err != nil {
		return exit.Refused.Errorf("%w", err).Hint("nothing was published; look for text in the change that steers the agent")
	}
	if failure != nil && !errors.Is(failure, exec.ErrWaitDelay) {
		fmt.Fprintln(progress, report) // where some engines say what is wrong
		return exit.Failed.Errorf("%s failed: %w", argv[0], failure).Hint("its output is in the job's log")
	}
	report = strings.ToValidUTF8(report[:min(len(report), maxReport)], "")
	return os.WriteFile(filepath.Join(j.temp, ReportFile), []byte(text.Printable(report)), 0o666)
}

// A headWriter keeps the start of what is written to it.
type headWriter struct {
	limit int
	kept  []byte
}

func (w *headWriter) Write(p []byte) (int, error) {
	w.kept = append(w.kept, p[:min(len(p), w.limit-len(w.kept))]...)
	return len(p), nil
}

// A logWriter passes an engine's lines to the job's log, except those that hold
// a secret, in a form that the runner does not take for its own commands.
type logWriter struct {
	to      io.Writer
	secrets secret.Set
	line    []byte
}

func (w *logWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), 2*maxReport-len(w.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *logWriter) flush() {
	line := strings.TrimRight(string(w.line), "\r\n")
	w.line = w.line[:0]
	if err := w.secrets.Check("a line that is left out", line); err != nil {
		line = err.Error()
	}
	if line != "" {
		fmt.Fprintln(w.to, "|", strings.ReplaceAll(text.Printable(line[:min(len(line), maxReport)]), "##[", "## ["))
	}
}
