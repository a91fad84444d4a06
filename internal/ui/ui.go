// Package ui holds a command's standard streams. Output at a terminal is
// coloured and aligned; through a pipe it is plain. Either way, no control
// character from GitHub gets through.
package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/AlecAivazis/survey/v2"
	"github.com/AlecAivazis/survey/v2/terminal"
	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/cli/go-gh/v2/pkg/term"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
)

// IO is where a command reads and writes.
type IO struct {
	In       io.Reader
	Out, Err io.Writer

	Terminal  bool // Out is a terminal
	Color     bool
	Width     int
	Discarded bool // Out is the null device

	// StandardInput is what [IO.ReadFile] has read from In, which cannot be read twice.
	StandardInput string

	// Pick asks a person to choose. It is nil when nobody is there.
	Pick func(question string, choices []string) (int, error)

	statusLine io.Writer // standard error, if that is a terminal
	showing    bool
}

// System returns the process's own streams. Reading ends with ctx.
func System(ctx context.Context) *IO {
	t := term.FromEnv()
	s := &IO{
		In:        interruptible{ctx, os.Stdin},
		Out:       text.Writer{To: os.Stdout, Styled: t.IsTerminalOutput() || t.IsColorEnabled()},
		Err:       text.Writer{To: os.Stderr},
		Terminal:  t.IsTerminalOutput(),
		Color:     t.IsColorEnabled(),
		Width:     80,
		Discarded: isNullDevice(os.Stdout),
	}
	if s.Terminal {
		if width, _, err := t.Size(); err == nil && width > 0 {
			s.Width = width
		}
	}
	if term.IsTerminal(os.Stderr) {
		s.statusLine = os.Stderr
	}
	if term.IsTerminal(os.Stdin) && term.IsTerminal(os.Stdout) && os.Getenv("GH_PROMPT_DISABLED") == "" {
		s.Pick = pick
	}
	return s
}

// pick uses gh's prompt library directly: go-gh's wrapper links in a test
// framework, which the guard's hook would pay for at every start.
func pick(question string, choices []string) (chosen int, err error) {
	err = survey.AskOne(&survey.Select{Message: question, Options: choices, PageSize: 20}, &chosen)
	if errors.Is(err, terminal.InterruptErr) {
		return 0, context.Canceled
	}
	return chosen, err
}

// An interruptible lets Ctrl-C end a read that waits for a person to type.
type interruptible struct {
	ctx  context.Context
	from io.Reader
}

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

// isNullDevice counts every device that is no terminal, since Windows gives
// NUL no identity to compare.
func isNullDevice(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0 && !term.IsTerminal(f)
}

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

// Table returns a table that is aligned at a terminal and tab-separated
// elsewhere.
func (s *IO) Table() tableprinter.TablePrinter {
	return tableprinter.New(s.Out, s.Terminal, s.Width)
}

// Notice tells the user something on standard error.
func (s *IO) Notice(message string) {
	s.Progress("")
	fmt.Fprintln(s.Err, "gh safe:", message)
}

// Progress shows a line that the next one replaces, at a terminal only. An
// empty message removes it.
func (s *IO) Progress(message string) {
	if s.statusLine == nil || message == "" && !s.showing {
		return
	}
	fmt.Fprint(s.statusLine, "\r\x1b[K", text.Printable(text.Excerpt(message, max(s.Width-1, 1))))
	s.showing = message != ""
}

// Green marks what is done.
func (s *IO) Green(t string) string { return s.paint("32", t) }

// Yellow marks what needs a look.
func (s *IO) Yellow(t string) string { return s.paint("33", t) }

// Red marks what went wrong.
func (s *IO) Red(t string) string { return s.paint("31", t) }

// Cyan marks what can be typed into the next command.
func (s *IO) Cyan(t string) string { return s.paint("36", t) }

// Bold marks a heading.
func (s *IO) Bold(t string) string { return s.paint("1", t) }

// Faint marks what matters less.
func (s *IO) Faint(t string) string { return s.paint("2", t) }

func (s *IO) paint(code, t string) string {
	if !s.Color || t == "" {
		return t
	}
	return "\x1b[" + code + "m" + t + "\x1b[0m"
}
