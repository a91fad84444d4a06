// Package bot knows the review bots: how to ask each one, how it says "clean"
// and "cannot", and what its boilerplate is.
//
// The bots' layouts change without notice. So nothing here searches for
// findings in order to show them. It only leaves out what it knows to be
// boilerplate, and a layout that it has never seen is shown whole.
package bot

import (
	"regexp"
	"strings"

	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
)

// A pattern is a regular expression that is compiled on first use. A nil
// pattern matches nothing.
type pattern func() *regexp.Regexp

func (p pattern) matches(s string) bool { return p != nil && p().MatchString(s) }

// A Bot describes one review bot.
type Bot struct {
	Name     string // as in --reviewer @NAME
	Login    string // without [bot]
	Command  string // the comment that asks for a review; empty if GitHub's own request does
	ThumbsUp bool   // it can answer a clean pass with only that reaction
	Check    string // a check that it runs, whose success is a clean pass

	commands pattern // the first line of a comment that asks it for a review

	// Boilerplate comes in four shapes.
	lines    pattern  // a whole line
	folds    pattern  // a <details> element, by its title
	sections []string // all between the HTML comments NAME_start and NAME_end
	trim     func(body string, lines []markdown.Line) []markdown.Line

	badge pattern // a line that only rates a finding

	// Whatever is left of a post counts as a finding, unless the post is one that
	// only sums up. Such a post has a finding if one of its lines announces one.
	sumsUp    pattern // matches the body
	clean     pattern // matches the first line that is left, if that says that there is no finding
	announces pattern // matches a line

	// A summary that objects to the change is a finding too, if its review started no thread.
	objects func(text string) bool

	// A notice is a post that is no review, also when it is filed as one.
	cannot pattern                // the first line of a notice that there will be no review
	idles  pattern                // the first line of a notice that the bot must be asked first
	works  func(body string) bool // it is a notice that the review will follow

	signals func(body string, reading Reading) []Signal
}

// Known returns the bots that gh safe knows.
func Known() []*Bot { return []*Bot{&copilot, &codex, &codeRabbit, &gemini, &bugbot, &claude} }

// unknown stands for every other bot.
var unknown Bot

// Of returns the description of an author, or nil if the author is a person.
func Of(author github.Actor) *Bot {
	if !author.Bot {
		return nil
	}
	for _, b := range Known() {
		if author.Is(b.Actor()) {
			return b
		}
	}
	return &unknown
}

// ParseActor reads a login, or the short name of a known bot, such as @codex.
// The short names need their @, because some of them are also people's logins.
func ParseActor(name string) github.Actor {
	for _, b := range Known() {
		if strings.EqualFold(strings.TrimSpace(name), "@"+b.Name) {
			return b.Actor()
		}
	}
	actor := github.ParseActor(name)
	for _, b := range Known() {
		// GitHub's GraphQL API, and so the digest, names a bot without [bot].
		if actor.Is(b.Actor()) && b.Login != b.Name {
			return b.Actor()
		}
	}
	return actor
}

// Actor returns the bot's account.
func (b *Bot) Actor() github.Actor { return github.Actor{Login: b.Login, Bot: true} }

// IsKnown reports whether the bot is one of [Known].
func (b *Bot) IsKnown() bool { return b != nil && b != &unknown }

// IsAskedBy reports whether a comment is the command that asks the bot.
func (b *Bot) IsAskedBy(comment string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(comment), "\n")
	return b.commands.matches(strings.TrimSpace(first))
}
