package ui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/cli/safeexec"
	"github.com/kballard/go-shellquote"

	"gh-safe/internal/ghconfig"
	"gh-safe/internal/text"
)

// Wrap returns line with a line feed at its end. At a terminal, a line that is
// too wide is broken between words, and each further part starts with indent.
func (s *IO) Wrap(line, indent string) string {
	if !s.Terminal {
		return line + "\n"
	}
	line = strings.ReplaceAll(line, "\t", "    ")
	if ansi.StringWidth(line) <= s.Width {
		return line + "\n"
	}
	var b strings.Builder
	width, hasWord := 0, false
	for word := range strings.SplitAfterSeq(line, " ") {
		// A link is never broken, so that the terminal can still open it. Nor is
		// anything else, if the indent leaves no room.
		for need := ansi.StringWidth(strings.TrimSuffix(word, " ")); width+need > s.Width; need = ansi.StringWidth(strings.TrimSuffix(word, " ")) {
			if !hasWord && (strings.Contains(word, "://") || width <= len(indent) && width+2 > s.Width) {
				break
			}
			if !hasWord {
				fits := ansi.Truncate(word, s.Width-width, "")
				b.WriteString(fits)
				word = ansi.TruncateLeft(word, ansi.StringWidth(fits), "")
			}
			b.WriteString("\n" + indent)
			width, hasWord = len(indent), false
		}
		b.WriteString(word)
		width, hasWord = width+ansi.StringWidth(word), hasWord || word != " "
	}
	return strings.ReplaceAll(b.String(), " \n", "\n") + "\n"
}

// Page prints content. At a terminal it goes through the pager that gh would use.
func (s *IO) Page(content string) {
	s.Progress("")
	if pager := s.pager(); pager != nil {
		var clean strings.Builder
		fmt.Fprint(text.Writer{To: &clean, Styled: true}, content)
		pager.Stdin, pager.Stdout, pager.Stderr = strings.NewReader(clean.String()), os.Stdout, os.Stderr
		if pager.Start() == nil {
			_ = pager.Wait() // a person may quit it before the end
			return
		}
	}
	fmt.Fprint(s.Out, content)
}

// pager returns nil if there is none to use.
func (s *IO) pager() *exec.Cmd {
	if !s.Terminal {
		return nil
	}
	command, isSet := os.LookupEnv("GH_PAGER")
	if !isSet {
		command, _ = ghconfig.Get("pager")
		command = cmp.Or(command, os.Getenv("PAGER"))
	}
	argv, err := shellquote.Split(command)
	if err != nil || len(argv) == 0 || argv[0] == "cat" {
		return nil
	}
	program, err := safeexec.LookPath(argv[0])
	if err != nil {
		s.Notice("cannot start the pager: " + err.Error())
		return nil
	}
	pager := exec.Command(program, argv[1:]...) //nolint:gosec,noctx // the user's own pager, which Ctrl-C must not end
	// Like gh, have less keep colours and quit if all fits on one screen. Later settings win.
	pager.Env = append([]string{"LESS=FRX", "LV=-c"}, os.Environ()...)
	return pager
}
