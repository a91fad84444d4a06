package review

import (
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// A Decline is a bot saying that it could not review.
type Decline struct {
	Text string
	URL  string
}

var (
	couldNotReview = text.Pattern(`(?i)((n['’]t|not) able to|unable to|could ?n['’o]t|cannot|failed to) review`)
	lastingCause   = text.Pattern(`(?i)quota|budget|premium request|exceeds|maximum|too (large|many)|any files`)
)

// declineIn takes only a bot at its word. A person who was unable to review
// one part has still reviewed the rest.
func declineIn(r github.Review) *Decline {
	if !r.Author.Bot || r.State != github.Commented || r.Opened > 0 {
		return nil
	}
	return readDecline(r.Body, r.URL)
}

func readDecline(body, url string) *Decline {
	said := Notes(body)
	if first, _, _ := strings.Cut(said, "\n"); !couldNotReview().MatchString(first) || coverage().MatchString(body) {
		return nil
	}
	return &Decline{Text: text.Line(said), URL: url}
}

func (d *Decline) err(reviewer github.Actor, arg string) error {
	err := exit.Declined.Errorf("%s declined to review: %s", reviewer, d.Text).List(d.URL)
	if lastingCause().MatchString(d.Text) {
		return err.Hint("asking again will not help; remove the cause, or ask a person: gh safe request-review %s --reviewer LOGIN", arg)
	}
	return err.Hint("asking again may help: gh safe request-review %s --reviewer %s --wait", arg, text.Quote(github.JoinActors([]github.Actor{reviewer})))
}
