package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/github"
	"gh-safe/internal/review/bot"
	"gh-safe/internal/text"
)

// Summarize returns the digest of a pull request that was captured with
// [Everything]. It sends no request, so failed checks lack their logs: see [Read].
func Summarize(p *github.Pull, at Position) Digest { return NewRecord(p, at).Digest() }

// Digest returns the digest, without the logs of failed checks.
func (r *Record) Digest() Digest {
	p := r.pull
	d := Digest{
		Repository: p.Repo.FullName(), Number: p.Number, Title: text.WithoutInvisible(p.Title), URL: p.URL, State: p.State, IsDraft: p.IsDraft,
		Base: p.BaseBranch, Head: r.at.Head, Unpushed: r.at.Unpushed, HasDraftReview: p.HasPendingReview, Checks: r.checks(),
		Reviews: []Summary{}, Earlier: []Summary{}, Requested: []string{}, Threads: []ThreadWithCode{}, Comments: []Comment{}, History: []Words{},
	}
	for _, reviewer := range r.requested() {
		d.Requested = append(d.Requested, cmp.Or(reviewer.Login, "a team that this token cannot see"))
		if reviewer.Login == "" || reviewer != p.Viewer {
			d.Pending = append(d.Pending, reviewer)
		}
		if r.Standing(reviewer).Overdue {
			d.Overdue = append(d.Overdue, reviewer)
		}
	}
	round := r.round()
	r.listReviews(&d, round)
	r.listOtherAnswers(&d)
	r.listComments(&d, round)
	for _, t := range p.Threads {
		if !t.IsResolved || isContested(p, t, round.since) {
			d.Threads = append(d.Threads, ThreadWithCode{ShowThread(p, t), codeOf(t), t.OnOldSide})
		}
	}
	r.judge(&d)
	return d
}

// A round says which posts are still of interest.
type round struct {
	// since is when the commit before the head was first reviewed, or zero if
	// none was. What was said from then on, while the fixes were being made, may
	// have been in no digest yet.
	since time.Time

	// answer is the index of this account's last comment in the conversation, or -1.
	answer     int
	answeredAt time.Time
}

func (r *Record) round() round {
	result := round{answer: -1}
	var commit string
	for _, e := range r.events {
		if e.kind != reviewed || e.onHead || e.review != nil && (e.review.Commit == commit || e.review.words.IsStranger) {
			continue
		}
		if result.since = e.at; e.review != nil {
			commit = e.review.Commit
		}
	}
	if result.since.After(r.pull.Head.CommittedAt) {
		result.since = r.pull.Head.CommittedAt
	}
	for i, c := range r.comments {
		// Asking for the next review does not answer the last one.
		if c.Mine && (!c.isCommand || strings.Contains(strings.TrimSpace(c.Body), "\n")) {
			result.answer, result.answeredAt = i, c.CreatedAt
		}
	}
	return result
}

// extent decides how much of a post the digest shows.
func extent(w Words, byBot, recent, answered bool) Extent {
	switch {
	case w.IsFinding:
		return Whole
	case !recent && (answered || w.Text == ""):
		return None
	case !recent:
		return Start
	case w.IsWithheld() || w.Text == "" && w.Trimmed:
		return Link
	case w.Text == "":
		return None
	case byBot && answered:
		return Answered
	}
	return Whole
}

func (r *Record) listReviews(d *Digest, round round) {
	standing := r.standingVerdicts()
	for _, review := range r.reviews {
		if (review.reading.Idles || review.reading.Works) && !review.reading.HasFinding {
			// This notice is listed as a comment, so that its author does not pass for a reviewer.
			w := review.words
			w.Extent = Link
			d.Comments = append(d.Comments, Comment{Words: w, CreatedAt: review.SubmittedAt})
			continue
		}
		s := Summary{Words: review.words, State: review.State, Commit: review.Commit}
		s.IsSuperseded = review.State != github.Commented && !s.IsStranger && standing[review.Author] != review.URL
		b, onHead := bot.Of(review.Author), r.isHead(review.Commit)
		answered := round.answer >= 0 && !round.answeredAt.Before(review.SubmittedAt)
		if b != nil && !review.Mine {
			s.FilesReviewed, s.FilesChanged, _ = bot.Coverage(review.Body)
			// An unknown bot's body most likely sums up its threads, if it has any.
			sumsUp := !b.IsKnown() && (review.Opened > 0 || review.State == github.Approved)
			finds := review.reading.HasFinding && !sumsUp || review.reading.Objects && review.Opened == 0 && review.State != github.Approved
			s.IsFinding = finds && !answered && review.State != github.Dismissed
		}
		if review.reading.Declines {
			s.State = Declined
		}
		s.Extent = extent(s.Words, b != nil, onHead || !review.SubmittedAt.Before(round.since), answered || review.Mine)
		switch {
		case onHead:
		case review.State == github.ChangesRequested && standing[review.Author] == review.URL:
			s.Extent = Whole
		case b.IsKnown() && !s.IsFinding && s.Extent != None:
			// A summary of an older commit may hide a finding in its prose, so its link stays.
			if s.Extent = Link; answered {
				s.Extent = None
			}
		case b != nil && answered:
			s.Extent = None
		}
		switch {
		case onHead:
			d.Reviews = append(d.Reviews, s)
		case s.Extent != None:
			d.Earlier = append(d.Earlier, s)
		case s.Body != "":
			d.History = append(d.History, s.Words)
		}
	}
}

// standingVerdicts maps each reviewer to the URL of their latest review that
// approves, asks for changes, or was dismissed. A mere comment changes no verdict.
func (r *Record) standingVerdicts() map[github.Actor]string {
	latest := map[github.Actor]string{}
	for _, review := range r.reviews {
		if review.State != github.Commented && !review.words.IsStranger {
			latest[review.Author] = review.URL
		}
	}
	return latest
}

// listOtherAnswers lists the bots that answered for the head without filing a
// review. Their words, if they have any, are among the comments.
func (r *Record) listOtherAnswers(d *Digest) {
	for _, b := range bot.Known() {
		s := r.Standing(b.Actor())
		answer, state := s.Review, github.Commented
		if answer == nil {
			answer, state = s.Decline, Declined
		}
		if answer != nil && !answer.Idle && !slices.ContainsFunc(d.Reviews, func(listed Summary) bool { return listed.Author == b.Login && listed.State == state }) {
			d.Reviews = append(d.Reviews, Summary{Words: Words{Author: b.Login, URL: answer.URL, Extent: None}, State: state, Commit: d.Head})
		}
	}
}

func (r *Record) listComments(d *Digest, round round) {
	for i, c := range r.comments {
		w, b := c.words, bot.Of(c.Author)
		byBot := b != nil && !c.Mine
		answered := i < round.answer && !round.answeredAt.Before(c.changedAt())
		w.IsFinding = byBot && b.IsKnown() && c.reading.HasFinding && !answered
		recent := !c.changedAt().Before(round.since)
		switch w.Extent = extent(w, byBot, recent, answered || c.Mine); {
		case c.onlyAsks():
			w.Extent = None // it shows as a request
		case c.Mine && !recent && r.at.Now.Sub(c.changedAt()) < time.Hour:
			w.Extent = Start // a person may have written it, and rounds can be short
		case byBot && b.IsKnown() && w.Extent == Start:
			w.Extent = Link
		case byBot && !b.IsKnown() && w.Extent == Whole && len(w.Text) > longestReport && !r.hasReviewed(c.Author):
			w.Extent = Start
		}
		if w.Extent == None {
			d.History = append(d.History, w)
		} else {
			d.Comments = append(d.Comments, Comment{Words: w, CreatedAt: c.CreatedAt})
		}
	}
}

// longestReport is the most that is shown whole from a bot that never reviews.
// Such bots post coverage tables and previews on every push.
const longestReport = 3000

func (r *Record) hasReviewed(author github.Actor) bool {
	return slices.ContainsFunc(r.reviews, func(review reviewEntry) bool { return review.Author == author })
}

// isContested reports whether a reviewer has lately had the last word in a
// thread that is already resolved, where nobody would look.
func isContested(p *github.Pull, t *github.Thread, since time.Time) bool {
	for i, c := range slices.Backward(t.Comments) {
		if !p.IsStranger(c.Author, c.HasRole) {
			return i > 0 && !c.Mine && !c.CreatedAt.Before(since)
		}
	}
	return false
}
