package ui

import (
	"context"
	"errors"
	"os"

	"github.com/AlecAivazis/survey/v2"
	"github.com/AlecAivazis/survey/v2/terminal"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
)

// ReadFile returns the text of the named file, or of standard input for "-".
func (s *IO) ReadFile(name string, limit int64) (string, error) {
	r, source := s.In, "standard input"
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return "", exit.Failed.Errorf("cannot read %s: %w", name, errors.Unwrap(err)).
				Hint("give the path of a file, or - for standard input")
		}
		defer f.Close() //nolint:errcheck // only read
		r, source = f, name
	}
	content, err := text.Read(r, limit)
	if err != nil {
		failure := exit.Failed.Errorf("cannot read %s: %w", source, err)
		if errors.Is(err, text.ErrNotText) {
			return "", failure.Hint("save it as UTF-8")
		}
		return "", failure.Hint("check that this is the file you meant")
	}
	if name == "-" {
		s.StandardInput = content
	}
	return content, nil
}

// pick uses gh's prompt library directly: go-gh's wrapper links in a test
// framework, which the guard's hook would pay for at every start.
func (r interruptible) pick(question string, choices []string) (chosen int, err error) {
	prompt := &survey.Select{Message: question, Options: choices, PageSize: 20}
	err = survey.AskOne(prompt, &chosen, survey.WithStdio(r, os.Stdout, os.Stderr))
	if errors.Is(err, terminal.InterruptErr) {
		return 0, context.Canceled
	}
	return chosen, err
}

// An interruptible lets a signal, such as Ctrl-C, end a read that waits for a person to type.
type interruptible struct {
	ctx  context.Context
	from *os.File
}

// Fd lets the picker set the terminal's mode.
func (r interruptible) Fd() uintptr { return r.from.Fd() }

func (r interruptible) Read(p []byte) (int, error) {
	if r.ctx.Done() == nil {
		return r.from.Read(p)
	}
	var n int
	own := make([]byte, min(len(p), 64<<10)) // an abandoned read must not touch p
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = r.from.Read(own)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, own[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
