package review

import (
	"slices"
	"strings"
	"time"

	"gh-safe/internal/github"
)

// A Standing is where one reviewer is with one head.
type Standing struct {
	Review    *github.Review // the latest that covers the head
	Decline   *Decline       // unless the reviewer has been asked since
	Requested bool           // GitHub lists the request as pending
	Asked     bool           // pending, or asked since the reviewer last spoke
}

// IsReal reports whether r says anything. Each reply makes an empty review.
func IsReal(r github.Review) bool {
	return r.State != github.Commented || r.Opened > 0 || strings.TrimSpace(r.Body) != ""
}

// isAbout reports whether r is a real review of head, which may be abbreviated.
func isAbout(r github.Review, head string) bool {
	return head != "" && strings.HasPrefix(r.Commit, head) && IsReal(r)
}

// speaksFor counts any other person's review for a team, whose members a
// token seldom may list.
func speaksFor(reviewer, author github.Actor, mine bool) bool {
	return author.Is(reviewer) || reviewer.IsTeam() && !author.Bot && !mine
}

// StandingOf returns where reviewer stands with head.
func StandingOf(p *github.Pull, head string, reviewer github.Actor) Standing {
	s := Standing{Requested: slices.ContainsFunc(p.Requested, reviewer.Is)}
	var spoke time.Time
	for _, r := range p.Reviews {
		if !speaksFor(reviewer, r.Author, r.Mine) || !IsReal(r) {
			continue
		}
		spoke = r.SubmittedAt
		if !isAbout(r, head) || r.State == github.Dismissed {
			continue
		}
		if s.Decline = declineIn(r); s.Decline == nil {
			s.Review = &r
		}
	}
	// Copilot sometimes declines in the conversation, which names no commit.
	for _, c := range p.Comments {
		if c.Author.Is(reviewer) && c.Author.Bot && !c.CreatedAt.Before(spoke) && !c.CreatedAt.Before(p.Head.CommittedAt) {
			if decline := readDecline(c.Body, c.URL); decline != nil {
				s.Decline, spoke = decline, c.CreatedAt
			}
		}
	}
	s.Asked = s.Requested || slices.ContainsFunc(p.RequestEvents, func(e github.Request) bool {
		return e.Reviewer.Is(reviewer) && e.At.After(spoke)
	})
	if reviewer.IsTeam() && s.Requested {
		s.Review = nil // a member's review would have settled the request
	}
	if s.Asked || s.Review != nil {
		s.Decline = nil
	}
	return s
}
