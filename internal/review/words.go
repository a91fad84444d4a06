package review

import (
	"cmp"
	"strings"
	"time"

	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
	"gh-safe/internal/review/bot"
	"gh-safe/internal/text"
)

// Words are what a comment or a review says.
type Words struct {
	Author string `json:"author"`
	URL    string `json:"url"`
	Body   string `json:"body"`  // as GitHub sent it, so it is not safe to read
	Text   string `json:"notes"` // what GitHub's page shows, less a bot's boilerplate; empty for a stranger
	IsMine bool   `json:"isMine"`

	// IsStranger is set in a public repository for a person who has no role
	// there, is not the pull request's author, and was not asked to review.
	IsStranger bool `json:"isStranger"`

	// IsFinding is set for a review bot's finding that has no thread and no answer.
	IsFinding bool `json:"isFinding"`

	Gist    string `json:"-"` // Text without a bot's rating, for one line of a list
	Trimmed bool   `json:"-"` // boilerplate was left out of Text
	Extent  Extent `json:"-"`
}

// An Extent says how much of some [Words] the digest shows.
type Extent int

// The extents, from the most to the least.
const (
	Whole    Extent = iota
	Start           // one line with the first words and the link
	Answered        // the link: this account has commented since
	Link            // the link: a stranger wrote it, or all of it is boilerplate
	None            // it belongs to an earlier round
)

// A Comment is a comment as it is shown.
type Comment struct {
	Words
	CreatedAt time.Time `json:"createdAt"`
	IsDraft   bool      `json:"-"` // it is in a review that this account has not submitted
}

// ShowComment returns a comment of the pull request as the digest shows it.
func ShowComment(p *github.Pull, c github.Comment) Comment {
	words, _ := read(p, post{author: c.Author, body: c.Body, url: c.URL, mine: c.Mine, hasRole: c.HasRole}, (*bot.Bot).Trim)
	return Comment{words, c.CreatedAt, c.Pending}
}

// Speaker names the author, and says so if that is this account.
func (w Words) Speaker() string {
	name := github.ParseActor(w.Author).String()
	if w.IsMine {
		return name + " (this account)"
	}
	return name
}

// Withheld stands in for the words of a stranger.
func (w Words) Withheld() string { return "(no role in this repository, so not shown) " + w.URL }

// Lines returns a line that names the author, then the indented text.
func (w Words) Lines() []string {
	if w.IsStranger {
		return []string{w.Speaker() + " " + w.Withheld()}
	}
	lines := []string{w.Speaker() + ": " + w.URL}
	for line := range strings.Lines(w.Text) {
		lines = append(lines, "  "+strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// Gist returns what a comment says, on one line, for a list that a person picks from.
func Gist(c github.Comment) string {
	words, _ := read(nil, post{author: c.Author, body: c.Body, hasRole: true}, (*bot.Bot).Trim)
	return text.Line(words.Gist)
}

// A post is what a comment and a review have in common.
type post struct {
	author        github.Actor
	body, url     string
	mine, hasRole bool
}

// read also returns what readBot makes of the post, which is nothing for a person.
func read(p *github.Pull, s post, readBot func(*bot.Bot, string) bot.Reading) (Words, bot.Reading) {
	w := Words{Author: loginOf(s.author), URL: s.url, Body: s.body, IsMine: s.mine, IsStranger: !s.mine && p.IsStranger(s.author, s.hasRole)}
	var reading bot.Reading
	switch b := bot.Of(s.author); {
	case w.IsStranger:
		w.Extent = Link
	case strings.TrimSpace(s.body) == "":
	case b != nil:
		reading = readBot(b, s.body)
		w.Text, w.Gist, w.Trimmed = reading.Text, cmp.Or(reading.Gist, reading.Text), reading.Trimmed
	default:
		w.Text = markdown.Join(markdown.Visible(s.body))
		w.Gist = w.Text
	}
	return w, reading
}

func loginOf(a github.Actor) string { return cmp.Or(a.Login, a.String()) }
