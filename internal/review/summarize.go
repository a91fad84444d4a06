package review

import (
	"slices"
	"strings"
	"time"

	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// Summarize returns the digest of a pull request captured with [Everything].
func Summarize(p *github.Pull, head string) Digest {
	if strings.HasPrefix(p.Head.OID, head) {
		head = p.Head.OID
	}
	since := lastRound(p, head)
	d := Digest{
		Repository: p.Repo.FullName(), Number: p.Number, Title: p.Title, URL: p.URL, State: p.State, IsDraft: p.IsDraft, Head: head,
		Reviews: []Summary{}, Earlier: earlier(p.Reviews, head, since), Requested: []string{}, Checks: []Check{}, Threads: []Thread{}, Comments: []Comment{},
	}
	for _, r := range p.Reviews {
		if isAbout(r, head) {
			d.Reviews = append(d.Reviews, summarize(r))
		}
	}
	for _, reviewer := range p.Requested {
		if reviewer.Login == "" {
			reviewer.Login = "a team that this token cannot see"
		}
		d.Requested = append(d.Requested, reviewer.Login)
	}
	if strings.HasPrefix(p.Checks.Commit, head) {
		for _, check := range p.Checks.Runs {
			// A run that gave way to another of the same name stays on the list.
			superseded := check.State == "CANCELLED" && slices.ContainsFunc(p.Checks.Runs, func(other github.Check) bool {
				return other.Name == check.Name && other.State != check.State
			})
			if !superseded {
				d.Checks = append(d.Checks, Check{check.Name, checkState(check.State), check.URL})
			}
		}
	}
	for _, t := range p.Threads {
		if !t.IsResolved || isContested(t, since) {
			d.Threads = append(d.Threads, ShowThread(t))
		}
	}
	for _, c := range p.Comments {
		// Other bots post coverage tables and previews on every push.
		isReviewer := !c.Author.Bot || c.Author.Is(github.Copilot) ||
			slices.ContainsFunc(p.Reviews, func(r github.Review) bool { return r.Author.Is(c.Author) })
		if isReviewer && !c.CreatedAt.Before(since) && (!c.Mine || !c.CreatedAt.Before(p.Head.CommittedAt)) {
			d.Comments = append(d.Comments, showComment(c))
		}
	}
	return d
}

// lastRound returns when the commit before head was first reviewed, or zero if
// none was. What people said from then on, while the fixes were being made, has
// been in no digest yet.
func lastRound(p *github.Pull, head string) time.Time {
	var round github.Review
	for _, r := range p.Reviews {
		if IsReal(r) && !isAbout(r, head) && r.Commit != round.Commit {
			round = r
		}
	}
	if round.SubmittedAt.After(p.Head.CommittedAt) {
		return p.Head.CommittedAt
	}
	return round.SubmittedAt
}

// isContested reports whether a reviewer has lately had the last word in a
// thread that is already resolved, where nobody would look.
func isContested(t *github.Thread, since time.Time) bool {
	if len(t.Comments) < 2 {
		return false
	}
	last := t.Comments[len(t.Comments)-1]
	return !last.Mine && !last.CreatedAt.Before(since)
}

func summarize(r github.Review) Summary {
	s := Summary{Author: loginOf(r.Author), State: r.State, Commit: r.Commit, URL: r.URL, Body: r.Body, Text: strings.TrimSpace(r.Body)}
	if r.Author.Bot {
		s.Text = Plain(r.Body)
		s.FilesReviewed, s.FilesChanged, _ = Coverage(r.Body)
	}
	s.Notes = s.Text
	if r.Author.Is(github.Copilot) {
		s.Notes = Notes(r.Body)
	}
	if declineIn(r) != nil {
		s.State = Declined
	}
	return s
}

var threadlessFindings = text.Pattern(`(?i)(suppressed[\w ]*|previously missed) \([1-9]|[1-9]\d* previously missed|\(\d+ votes?\)`)

// earlier returns the reviews of older commits that a push does not retire:
// findings with no thread to resolve, a demand for changes that stands, and
// what a person wrote in the last round.
func earlier(reviews []github.Review, head string, since time.Time) []Summary {
	verdict := map[github.Actor]string{}
	for _, r := range reviews {
		if r.State != github.Commented {
			verdict[r.Author] = r.URL
		}
	}
	summaries := []Summary{}
	for _, r := range reviews {
		stands := r.State == github.ChangesRequested && verdict[r.Author] == r.URL
		lately := !r.Author.Bot && r.State == github.Commented && strings.TrimSpace(r.Body) != "" && !r.SubmittedAt.Before(since)
		if !isAbout(r, head) && (stands || lately || r.Author.Is(github.Copilot) && threadlessFindings().MatchString(r.Body)) {
			summaries = append(summaries, summarize(r))
		}
	}
	return summaries
}

func checkState(state string) CheckState {
	switch state {
	case "":
		return Hidden
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return Passed
	case "PENDING", "EXPECTED", "QUEUED", "IN_PROGRESS", "WAITING", "REQUESTED":
		return Pending
	}
	return Failed
}
