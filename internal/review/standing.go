package review

import (
	"slices"
	"time"

	"gh-safe/internal/github"
	"gh-safe/internal/review/bot"
	"gh-safe/internal/text"
)

// A Standing is where one reviewer is with the head.
type Standing struct {
	Review    *Answer // the latest that covers the head
	Decline   *Answer // unless the reviewer has been asked since
	Requested bool    // a request is pending, on GitHub's list or as a comment
	Asked     bool    // requested, at work, or asked since the reviewer last spoke
	AskedURL  string  // the comment that asked, while that request is pending
	Overdue   bool    // a bot was asked by a comment or began to work, and should have answered by now
}

// An Answer is a review in any form, or a bot saying that it could not review.
type Answer struct {
	URL    string
	Text   string // of a decline, on one line
	Idle   bool   // the bot declines only because nobody has asked it
	Opened int    // how many threads it started

	askedAgain bool // the bot has been asked for this head more than once
}

var lastingCause = text.Pattern(`(?i)quota|budget|billing|premium request|limit|credit|exceeds|maximum|too (large|many)|any files|to use codex|disabled|not enabled|paused|sunset|file types|mismatch`)

// Lasts reports whether a decline has a cause that asking again does not remove.
// That holds for any cause once a second try has failed.
func (a *Answer) Lasts() bool { return !a.Idle && (a.askedAgain || lastingCause().MatchString(a.Text)) }

// speaksFor counts any other person's review for a team, whose members a token
// seldom may list.
func (e event) speaksFor(reviewer github.Actor) bool {
	if reviewer.IsTeam() {
		return e.review != nil && !e.reviewer.Bot && !e.review.Mine && !e.review.words.IsStranger
	}
	// A person can have the same login as a bot.
	return e.reviewer.Is(reviewer) && (e.reviewer.Bot || !reviewer.Bot)
}

// Standing returns where reviewer stands with the head. The answers in stale,
// which is from [Record.SaidBy], do not count.
func (r *Record) Standing(reviewer github.Actor, stale ...string) Standing {
	var s Standing
	var last event // the reviewer's latest answer
	var atWork bool
	var asks int
	var lastSign time.Time // when the reviewer was last asked, or last seen at work
	for _, e := range r.events {
		if !e.speaksFor(reviewer) || slices.Contains(stale, e.key()) {
			continue
		}
		if e.kind == reviewed || e.kind == declined {
			last = e
		}
		switch {
		case !e.onHead:
		case e.kind == asked:
			s.AskedURL, s.Decline, lastSign = e.url, nil, e.at
			asks++
		case e.kind == working:
			atWork, s.Decline, lastSign = true, nil, e.at
		case e.kind == reviewed:
			s.Review, s.AskedURL, atWork = &Answer{URL: e.url}, "", false
			if e.review != nil {
				s.Review.Opened = e.review.Opened
			}
		case s.Decline != nil && s.Decline.Lasts():
			// A bot can give the cause in one post, and then only say "failed" in another.
		case e.kind == declined || asks == 0:
			s.Decline, s.AskedURL, atWork = &Answer{URL: e.url, Text: text.Excerpt(e.text, 300)}, "", false
			if e.kind == idle {
				s.Decline.Idle, s.Decline.Text = true, "it reviews this pull request only when it is asked"
			}
		}
	}
	listed := slices.ContainsFunc(r.pull.Requested, reviewer.Is)
	if reviewer.IsTeam() && listed {
		s.Review = nil // a member's review would have settled the request
	}
	s.Requested = listed || s.Review == nil && (s.AskedURL != "" || atWork)
	s.Asked = s.Requested || s.AskedURL != "" || slices.ContainsFunc(r.pull.RequestEvents, func(e github.Request) bool {
		return e.Reviewer.Is(reviewer) && e.At.After(last.at)
	})
	s.Overdue = s.Requested && !listed && r.at.Now.Sub(lastSign) >= longestReview
	if s.Asked || s.Review != nil {
		s.Decline = nil
	}
	if s.Decline != nil {
		asks += count(r.pull.RequestEvents, func(e github.Request) bool { return e.Reviewer.Is(reviewer) && !e.At.Before(r.at.PushedAt) })
		s.Decline.askedAgain = asks > 1
	}
	return s
}

// SaidBy names all that reviewer has answered so far, for [Wait.Stale].
func (r *Record) SaidBy(reviewer github.Actor) []string {
	var keys []string
	for _, e := range r.events {
		if e.speaksFor(reviewer) && e.kind != asked && e.kind != working {
			keys = append(keys, e.key())
		}
	}
	return keys
}

// requested returns everybody whose review is awaited.
func (r *Record) requested() []github.Actor {
	actors := slices.Clone(r.pull.Requested)
	for _, b := range bot.Known() {
		if !slices.ContainsFunc(actors, b.Actor().Is) && r.Standing(b.Actor()).Requested {
			actors = append(actors, b.Actor())
		}
	}
	return actors
}

// wasAsked reports whether anybody has asked for the reviewer's review, of any commit.
func (r *Record) wasAsked(reviewer github.Actor) bool {
	return slices.ContainsFunc(r.events, func(e event) bool { return e.kind == asked && e.reviewer.Is(reviewer) }) ||
		slices.ContainsFunc(r.pull.RequestEvents, func(e github.Request) bool { return e.Reviewer.Is(reviewer) })
}
