package verify

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
)

// recently is how long the same text counts as a repeat, whatever has been
// said since.
const recently = 10 * time.Minute

var errHidden = github.ErrInDraft

// A Body is the text of a reply or comment.
type Body struct {
	Text string
	File string // where it was read from, if not the command line
}

// flags returns the body as it would be typed again, to end a command with.
func (b Body) flags(again bool) string {
	const longestInline = 2000
	flags := "-F " + text.Quote(b.File)
	if b.File == "" || b.File == "-" && len(b.Text) <= longestInline {
		b.File, flags = "", "-b "+text.Quote(b.tidy())
	}
	if again {
		flags += " --again"
	}
	return flags + pipeAgain(b.File)
}

func pipeAgain(file string) string {
	if file == "-" {
		return "  # with the same standard input"
	}
	return ""
}

// tidy drops the blank lines around the text, but keeps the first line's
// indentation, which can make it code.
func (b Body) tidy() string {
	s := strings.TrimRightFunc(text.UnixLines(b.Text), unicode.IsSpace)
	start := max(strings.IndexFunc(s, func(r rune) bool { return !unicode.IsSpace(r) }), 0)
	return s[strings.LastIndexByte(s[:start], '\n')+1:]
}

// check refuses text that GitHub would refuse, or would take and should not.
func (b Body) check() error {
	body := b.tidy()
	switch length := utf8.RuneCountInString(body); {
	case body == "":
		return exit.Failed.Errorf("the body is blank").Hint("give the text with -b TEXT or -F FILE")
	case !utf8.ValidString(body) || strings.ContainsRune(body, 0):
		return exit.Failed.Errorf("the body is not UTF-8 text").Hint("save it as UTF-8 and give it with -F FILE")
	case length > github.MaxBody:
		return exit.Failed.Errorf("the body has %d characters, and GitHub takes %d", length, github.MaxBody).
			Hint("shorten it, or post it in parts")
	}
	return nil
}

func (f *Target) secrets() secret.Set { return secret.FromEnv().With(f.Client.Token()) }

// A post is text for one place: a thread or a conversation.
type post struct {
	body   string
	again  bool             // post it even if it is there
	before []github.Comment // what the capture showed there
}

// repeats returns this account's latest comment if posting would repeat it.
func (p *post) repeats(now time.Time) (github.Comment, bool) {
	for i, c := range slices.Backward(p.before) {
		if c.Mine && !c.Pending {
			return c, github.SameText(p.body, c.Body) && (i == len(p.before)-1 || now.Sub(c.CreatedAt) < recently)
		}
	}
	return github.Comment{}, false
}

func (p *post) isCopy(c github.Comment) bool { return c.Mine && github.SameText(p.body, c.Body) }

// latestCopy returns the URL of the last time that this account said the same.
func (p *post) latestCopy() string {
	for _, c := range slices.Backward(p.before) {
		if p.isCopy(c) {
			return c.URL
		}
	}
	return ""
}

func (p *post) hadComment(url string) bool {
	return slices.ContainsFunc(p.before, func(c github.Comment) bool { return c.URL == url })
}

// posting makes w post the text, or leaves it if the text is there.
func (w *write) posting(p *post, now time.Time) {
	w.post, w.Body = p, p.body
	if c, ok := p.repeats(now); ok && !p.again {
		w.markUnchanged(c.URL, "this text is already there")
	}
}

func (w *write) isHidden() bool { return errors.Is(w.err, errHidden) }

// lookAmong confirms w if its text is among comments and was not before.
func (w *write) lookAmong(comments []github.Comment) {
	for _, c := range slices.Backward(comments) {
		isOurs := c.URL == w.URL || w.URL == "" && w.post.isCopy(c)
		if !isOurs || w.post.hadComment(c.URL) {
			continue
		}
		if c.Pending {
			w.end(Unconfirmed, errHidden)
		} else {
			w.confirm(c.URL)
		}
		return
	}
}
