package protocol

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
	"gh-safe/internal/text"
)

// A Body is text that a user wants published.
type Body struct {
	Text      string
	Untrusted bool   // a model wrote it, so it is to be made inert and cut to length
	Name      string // what errors call it; the default is "the body"
}

func (b Body) name() string { return cmp.Or(b.Name, "the body") }

// Final returns the text as it is sent. It drops the blank lines around the text,
// but keeps the first line's indentation, which can make it code.
func (b Body) Final() string {
	s := strings.TrimRightFunc(text.UnixLines(b.Text), unicode.IsSpace)
	start := max(strings.IndexFunc(s, func(r rune) bool { return !unicode.IsSpace(r) }), 0)
	s = s[strings.LastIndexByte(s[:start], '\n')+1:]
	if b.Untrusted {
		return markdown.Truncate(markdown.Defuse(s), github.MaxBody)
	}
	return s
}

// Validate refuses text that GitHub would refuse, or would take and should not.
func (b Body) Validate() error {
	final := b.Final()
	switch length := utf8.RuneCountInString(final); {
	case final == "":
		return exit.Failed.Errorf("%s is blank", b.name()).Hint("give the text with -b TEXT or -F FILE")
	case !utf8.ValidString(final) || strings.ContainsRune(final, 0):
		return exit.Failed.Errorf("%s is not UTF-8 text", b.name()).Hint("save it as UTF-8 and give it with -F FILE")
	case length > github.MaxBody:
		return exit.Failed.Errorf("%s has %d characters, and GitHub takes %d", b.name(), length, github.MaxBody).
			Hint("shorten it, or post it in parts")
	}
	return nil
}
