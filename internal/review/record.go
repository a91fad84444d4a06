package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/github"
	"gh-safe/internal/review/bot"
)

// A Record is a pull request's reviews and conversation, each read once, and
// what they say about the head.
type Record struct {
	pull     *github.Pull
	at       Position
	reviews  []reviewEntry
	comments []commentEntry
	events   []event // oldest first
}

type reviewEntry struct {
	github.Review
	words   Words
	reading bot.Reading
}

type commentEntry struct {
	github.Comment
	words     Words
	reading   bot.Reading
	isCommand bool // it asks a bot for a review
}

// onlyAsks reports whether the comment is a bot's command and says nothing else.
func (c commentEntry) onlyAsks() bool { return c.isCommand && len(strings.Fields(c.Body)) <= 3 }

// changedAt returns when the comment got its present text.
func (c commentEntry) changedAt() time.Time { return cmp.Or(c.EditedAt, c.CreatedAt) }

// An event is one step of one reviewer's work, however it was expressed: as a
// review, a comment, an edit, a reaction or a check.
type event struct {
	kind     eventKind
	reviewer github.Actor
	at       time.Time
	onHead   bool
	url      string
	text     string       // why the reviewer declined
	review   *reviewEntry // nil if no review was filed
}

type eventKind int

const (
	asked eventKind = iota
	working
	reviewed
	declined
	idle
)

// longestReview is how long a bot may take to answer a request.
const longestReview = 30 * time.Minute

// key tells an event from any other, also from a later edit of the same comment.
func (e event) key() string { return e.url + " " + e.at.Format(time.RFC3339) }

// NewRecord reads a pull request that was captured with its reviews and comments.
func NewRecord(p *github.Pull, at Position) *Record {
	if strings.HasPrefix(p.Head.OID, at.Head) {
		at.Head = p.Head.OID
	}
	r := &Record{pull: p, at: at}
	for _, review := range p.Reviews {
		if IsReal(review) {
			words, reading := read(p, post{review.Author, review.Body, review.URL, review.Mine, review.HasRole, review.IsMinimized}, (*bot.Bot).Read)
			if review.State != github.Commented || review.Opened > 0 { // A notice has no verdict and no threads.
				reading.Declines, reading.Idles, reading.Works = false, false, false
			}
			r.reviews = append(r.reviews, reviewEntry{review, words, reading})
		}
	}
	for _, c := range p.Comments {
		words, reading := read(p, postOf(c), (*bot.Bot).Read)
		r.comments = append(r.comments, commentEntry{Comment: c, words: words, reading: reading})
	}
	r.addReviews()
	r.addComments()
	r.addQuietPasses()
	// Within one second, the order above holds.
	slices.SortStableFunc(r.events, func(a, b event) int { return a.at.Compare(b.at) })
	return r
}

// IsReal reports whether r says anything. Each reply makes an empty review.
func IsReal(r github.Review) bool {
	return r.State != github.Commented || r.Opened > 0 || strings.TrimSpace(r.Body) != ""
}

// isHead reports whether commit is the head. Either may be abbreviated.
func (r *Record) isHead(commit string) bool {
	return commit != "" && r.at.Head != "" && (strings.HasPrefix(commit, r.at.Head) || strings.HasPrefix(r.at.Head, commit))
}

func (r *Record) addReviews() {
	for i, review := range r.reviews {
		e := event{kind: reviewed, reviewer: review.Author, at: review.SubmittedAt, onHead: r.isHead(review.Commit), url: review.URL, review: &r.reviews[i]}
		switch {
		case review.State == github.Dismissed:
			e.onHead = false
		case review.reading.Declines:
			e.kind, e.text = declined, review.reading.Text
		case review.reading.Idles:
			e.kind = idle
		case review.reading.Works:
			e.kind = working
		}
		r.events = append(r.events, e)
	}
}

func (r *Record) addComments() {
	kinds := map[bot.Kind]eventKind{bot.Working: working, bot.Reviewed: reviewed, bot.Declined: declined, bot.Idle: idle}
	for i, c := range r.comments {
		for _, b := range bot.Known() {
			// A bot that quotes its own command does not ask itself.
			if !c.words.IsStranger && !bot.Of(c.Author).IsKnown() && b.IsAskedBy(c.Body) {
				r.comments[i].isCommand = true
				r.events = append(r.events, event{kind: asked, reviewer: b.Actor(), at: c.CreatedAt, onHead: !c.CreatedAt.Before(r.at.PushedAt), url: c.URL})
			}
		}
		b := bot.Of(c.Author)
		if b == nil {
			continue
		}
		for _, signal := range b.Signals(c.Body, c.reading) {
			e := event{kind: kinds[signal.Kind], reviewer: c.Author, at: c.changedAt(), url: c.URL, text: c.reading.Text}
			switch {
			case signal.Commit != "":
				e.onHead = r.isHead(signal.Commit)
			case e.kind == reviewed || e.kind == working:
				e.onHead = r.beganOnHead(c.Author, c.CreatedAt)
			default:
				e.onHead = !e.at.Before(r.at.PushedAt)
			}
			r.events = append(r.events, e)
		}
	}
}

// addQuietPasses adds the clean passes that have no words: a thumbs-up, or a check.
func (r *Record) addQuietPasses() {
	for _, b := range bot.Known() {
		for _, thumbs := range r.pull.ThumbsUp {
			if !b.ThumbsUp || !thumbs.By.Is(b.Actor()) {
				continue
			}
			onHead := r.beganOnHead(b.Actor(), thumbs.At)
			if thumbs.URL != r.pull.URL { // On a comment, it answers only the request in that comment.
				onHead = slices.ContainsFunc(r.events, func(e event) bool { return e.kind == asked && e.url == thumbs.URL && e.onHead })
			}
			r.events = append(r.events, event{kind: reviewed, reviewer: b.Actor(), at: thumbs.At, onHead: onHead, url: thumbs.URL})
		}
		for _, check := range r.pull.Checks.Runs {
			if b.Check == "" || check.Name != b.Check || check.HasLog() || !r.isHead(r.pull.Checks.Commit) {
				continue
			}
			e := event{kind: reviewed, reviewer: b.Actor(), at: cmp.Or(check.StartedAt, r.at.PushedAt), onHead: true, url: check.URL}
			if checkState(check.State) == Pending {
				e.kind = working
			}
			if e.kind == working || check.State == "SUCCESS" {
				r.events = append(r.events, e)
			}
		}
	}
}

// beganOnHead reports whether an answer that names no commit is about the head.
// It must come after the push. It must also not be the answer to a request from
// shortly before the push, on which the bot was still at work.
func (r *Record) beganOnHead(reviewer github.Actor, answeredAt time.Time) bool {
	var latest event
	for _, e := range r.events {
		if e.reviewer.Is(reviewer) && e.kind != working && !e.at.After(answeredAt) && !e.at.Before(latest.at) {
			latest = e
		}
	}
	if latest.kind == asked && latest.url != "" && answeredAt.Sub(latest.at) < longestReview {
		return latest.onHead
	}
	return answeredAt.After(r.at.PushedAt)
}
