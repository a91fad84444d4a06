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
	Text   string `json:"notes"` // what GitHub's page shows, less a bot's boilerplate; empty if it is withheld
	IsMine bool   `json:"isMine"`

	// IsStranger is set in a public repository for a person who has no role
	// there, is not the pull request's author, and was not asked to review.
	IsStranger bool `json:"isStranger"`

	// IsMinimized is set for a post that somebody has hidden on GitHub's page.
	IsMinimized bool `json:"isMinimized"`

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
	Link            // the link: it is withheld, or all of it is boilerplate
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
	words, _ := read(p, postOf(c), (*bot.Bot).Trim)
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

// IsWithheld reports whether only a link to the words may be shown.
func (w Words) IsWithheld() bool { return w.IsStranger || w.IsMinimized }

// Withheld stands in for words that are withheld.
func (w Words) Withheld() string {
	if w.IsStranger {
		return "(no role in this repository, so not shown) " + w.URL
	}
	return "(hidden on GitHub, so not shown) " + w.URL
}

// Lines returns a line that names the author, then the indented text.
func (w Words) Lines() []string {
	if w.IsWithheld() {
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
	c.HasRole = true // The caller decides whether a stranger's words may be shown.
	words, _ := read(nil, postOf(c), (*bot.Bot).Trim)
	if words.IsWithheld() {
		return words.Withheld()
	}
	return text.Line(words.Gist)
}

// A post is what a comment and a review have in common.
type post struct {
	author        github.Actor
	body, url     string
	mine, hasRole bool
	minimized     bool
}

func postOf(c github.Comment) post {
	return post{c.Author, c.Body, c.URL, c.Mine, c.HasRole, c.IsMinimized}
}

// read also returns what readBot makes of the post, which is nothing for a person.
func read(p *github.Pull, s post, readBot func(*bot.Bot, string) bot.Reading) (Words, bot.Reading) {
	w := Words{Author: loginOf(s.author), URL: s.url, Body: s.body, IsMine: s.mine, IsMinimized: s.minimized, IsStranger: !s.mine && p.IsStranger(s.author, s.hasRole)}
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
	if w.IsMinimized {
		w.Text, w.Gist, w.Extent = "", "", Link
	}
	return w, reading
}

func loginOf(a github.Actor) string { return cmp.Or(a.Login, a.String()) }
