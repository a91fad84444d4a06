package ui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestWrap(t *testing.T) {
	s := &IO{Terminal: true, Width: 16}
	for line, want := range map[string]string{
		"    one two three four":          "    one two\n    three four\n",
		"see https://example.com/a/b now": "see\n    https://example.com/a/b\n    now\n",
		"    0123456789abcdef":            "    0123456789ab\n    cdef\n",
		"\x1b[1mone two three\x1b[0m":     "\x1b[1mone two three\x1b[0m\n",
	} {
		if got := s.Wrap(line, "    "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if long := strings.Repeat("word\t", 50); (&IO{Width: 16}).Wrap(long, "  ") != long+"\n" {
		t.Error("a line was changed on its way to a pipe")
	}
}

func TestWrappedLinesKeepTheirIndentAndTheirWords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &IO{Terminal: true, Width: rapid.IntRange(1, 60).Draw(t, "width")}
		line := "    " + rapid.StringOfN(rapid.RuneFrom([]rune("ab 界\t")), 0, 150, -1).Draw(t, "line")
		wrapped := s.Wrap(line, "    ")
		if strings.Join(strings.Fields(wrapped), "") != strings.Join(strings.Fields(line), "") {
			t.Fatalf("words were lost: %q", wrapped)
		}
		for part := range strings.Lines(wrapped) {
			if part = strings.TrimRight(part, " \n"); part != "" && (!strings.HasPrefix(part, "    ") || s.Width > 8 && ansi.StringWidth(part) > s.Width) {
				t.Fatalf("%q in %q", part, wrapped)
			}
		}
	})
}
