// Package ui holds a command's standard streams. Output at a terminal is
// coloured and aligned; through a pipe it is plain. Either way, no control
// character from GitHub gets through.
package ui

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/cli/go-gh/v2/pkg/tableprinter"
	"github.com/cli/go-gh/v2/pkg/term"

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
	in := interruptible{ctx, os.Stdin}
	s := &IO{
		In:        in,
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
		s.Pick = in.pick
	}
	return s
}

// isNullDevice counts every device that is no terminal, since Windows gives
// NUL no identity to compare.
func isNullDevice(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0 && !term.IsTerminal(f)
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
