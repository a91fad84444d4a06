package text

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

const escape = '\x1b'

// Printable writes every character that could steer a terminal or reorder
// text as \uXXXX, which leaves JSON valid and its values whole. Tabs and line
// feeds stay, and CRLF becomes LF.
func Printable(s string) string {
	return escapeIf(s, isControl)
}

func isControl(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || r >= 0x061c && unicode.Is(unicode.Bidi_Control, r))
}

func escapeIf(s string, unsafe func(rune) bool) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	var b strings.Builder
	copied := 0
	for i, r := range s {
		if ' ' <= r && r <= '~' || r != utf8.RuneError && !unsafe(r) {
			continue
		}
		b.WriteString(s[copied:i])
		if r == utf8.RuneError {
			b.WriteRune(r) // in place of a byte that is not UTF-8
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		copied = i + size
	}
	if copied == 0 {
		return s
	}
	return b.String() + s[copied:]
}

// A Writer makes all that passes through it [Printable]. Each write must hold
// whole characters.
type Writer struct {
	To io.Writer

	// Styled lets ESC through, for our own colours. GitHub's text has none:
	// go-gh replaces it in every response. Text from anywhere else must be
	// made Printable first.
	Styled bool
}

func (w Writer) Write(p []byte) (int, error) {
	clean := escapeIf(string(p), func(r rune) bool { return isControl(r) && (r != escape || !w.Styled) })
	if _, err := io.WriteString(w.To, clean); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Line returns s on one line, with each run of white space as one space.
func Line(s string) string {
	return strings.Join(strings.Fields(s), " ")
}

// Excerpt returns the start of s as a [Line] of at most width characters.
func Excerpt(s string, width int) string {
	var line []rune
	for word := range strings.FieldsSeq(s) {
		if line == nil {
			line = make([]rune, 0, min(len(s), width+1))
		} else {
			line = append(line, ' ')
		}
		for _, r := range word {
			if line = append(line, r); len(line) > width {
				return string(line[:width-1]) + "…"
			}
		}
	}
	return string(line)
}

// Tail returns the end of s as a [Line] of at most width characters. The end
// is what tells one path from another.
func Tail(s string, width int) string {
	line := []rune(Line(s))
	if len(line) <= width {
		return string(line)
	}
	return "…" + string(line[len(line)-max(width-1, 0):])
}

// Count returns "1 thread" or "2 threads".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && !strings.HasSuffix(stem, "e") {
		return fmt.Sprintf("%d %sies", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List returns a line for each of the first few items, and one that counts the
// rest.
func List[T any](items []T, most int, line func(T) string) []string {
	var lines []string
	for _, item := range items[:min(len(items), most)] {
		lines = append(lines, line(item))
	}
	if len(items) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(items)-most))
	}
	return lines
}

// Quote returns s as one word of a POSIX shell's command line.
func Quote(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Indent returns the lines with two spaces before each.
func Indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = "  " + line
	}
	return indented
}
