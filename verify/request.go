package verify

import (
	"context"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/nodeid"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
)

// A Request asks for reviews.
type Request struct {
	Reviewers []github.Actor
	Again     bool
}

// Requested is the result of [Session.RequestReview].
type Requested struct {
	Receipts []Receipt
	Name     Name     // the pull request that was found, whatever is checked out later
	Stale    []string // the URLs of what the reviewers said before they were asked
}

// ParseReviewers reads logins, ORG/TEAM and @copilot.
func ParseReviewers(names ...string) ([]github.Actor, error) {
	var reviewers []github.Actor
	for _, name := range names {
		reviewer := github.ParseActor(name)
		switch {
		case nodeid.Is(name):
			return nil, noNodeIDs(name).Hint("name the reviewer by login, as ORG/TEAM, or as @copilot")
		case reviewer.Login == "" || strings.ContainsAny(reviewer.Login, " \t\n"):
			return nil, exit.Failed.Errorf("%q is not a reviewer", name).Hint("give logins, ORG/TEAM or @copilot, separated by commas")
		case !slices.ContainsFunc(reviewers, reviewer.Is):
			reviewers = append(reviewers, reviewer)
		}
	}
	return reviewers, nil
}

// RequestReview asks the reviewers who have not been asked, and removes nobody.
func (s *Session) RequestReview(ctx context.Context, t Name, r Request) (Requested, error) {
	var result Requested
	var err error
	parts := github.Parts{Reviews: true, Comments: true}
	result.Receipts, err = s.write(ctx, t, s.pullFinder(parts), func(ctx context.Context, f *Target) (*job, error) {
		if !f.Pull.IsOpen() {
			return nil, exit.Refused.Errorf("%s is %s", f, f.Pull.State.Word()).Hint("name an open pull request")
		}
		j := &job{}
		head := review.Head(ctx, s.Checkout, f.Pull)
		result = Requested{Name: f.target()}
		leave := func(reviewer github.Actor, url, reason string) {
			j.writes = append(j.writes, f.alreadySo(RequestReview, reviewer.String(), url, reason))
		}
		var toAsk []github.Actor
		for _, reviewer := range r.Reviewers {
			if org, _, isTeam := strings.Cut(reviewer.Login, "/"); isTeam && !strings.EqualFold(org, f.Repo.Owner) {
				return nil, exit.Failed.Errorf("%s is not a team of %s", reviewer, f.Repo.Owner).Hint("name a team as %s/TEAM", f.Repo.Owner)
			}
			switch standing := review.StandingOf(f.Pull, head, reviewer); {
			case standing.Requested && !r.Again:
				leave(reviewer, f.Pull.URL, "the request is pending")
			case standing.Review != nil && reviewer.Is(github.Copilot) && !r.Again:
				leave(reviewer, standing.Review.URL, "Copilot has reviewed the head")
				continue
			default:
				toAsk = append(toAsk, reviewer)
			}
			result.Stale = append(result.Stale, review.SaidBy(f.Pull, reviewer)...)
		}
		j.ask(f, toAsk)
		return j, nil
	})
	return result, err
}

// ask adds one write for Copilot, which has a call of its own, and one for
// everybody else.
func (j *job) ask(f *Target, reviewers []github.Actor) {
	asks := map[*write][]github.Actor{}
	add := func(mutation github.Mutation, reviewers ...github.Actor) {
		w := f.newWrite(RequestReview, github.JoinActors(reviewers), mutation)
		j.writes, asks[w] = append(j.writes, w), reviewers
	}
	if others := filter(reviewers, func(a github.Actor) bool { return !a.Is(github.Copilot) }); len(others) > 0 {
		add(f.Pull.RequestReviews(others...), others...)
	}
	if slices.ContainsFunc(reviewers, github.Copilot.Is) {
		add(f.Pull.RequestCopilot(), github.Copilot)
	}

	j.look = func(ctx context.Context, writes []*write) error {
		fresh, err := f.Client.Pull(ctx, f.Repo.Repo, f.Number, github.Parts{Reviews: true})
		if err != nil {
			return err
		}
		for _, w := range writes {
			if !slices.ContainsFunc(asks[w], func(a github.Actor) bool { return !wasAsked(a, f.Pull, fresh) }) {
				w.confirm(fresh.URL)
			}
		}
		return nil
	}
	j.finish = func(left []*write) []string {
		var names []string
		for _, w := range left {
			names = append(names, w.Subject)
		}
		return []string{"gh safe request-review " + f.Arg + " --reviewer " + text.Quote(strings.Join(names, ","))}
	}
}

// wasAsked looks beyond the pending requests: a quick reviewer has answered
// already, and a team's request is handed on to its members.
func wasAsked(reviewer github.Actor, before, after *github.Pull) bool {
	return slices.ContainsFunc(after.Requested, reviewer.Is) ||
		slices.ContainsFunc(after.RequestEvents, func(e github.Request) bool {
			return e.Reviewer.Is(reviewer) && !slices.Contains(before.RequestEvents, e)
		}) ||
		slices.ContainsFunc(after.Reviews, func(r github.Review) bool {
			return r.Author.Is(reviewer) && review.IsReal(r) &&
				!slices.ContainsFunc(before.Reviews, func(old github.Review) bool { return old.URL == r.URL })
		})
}

// copilotDenial explains the reason that GitHub gave for not asking Copilot.
func copilotDenial(reason string) error {
	declined := func(why string) *exit.Error {
		return exit.Declined.Errorf("Copilot will not review: %s (%s)", why, reason)
	}
	const ask = "ask a person instead: gh safe request-review --reviewer LOGIN"
	switch reason {
	case "", "REQUEST_CONFLICT": // already pending, which the read-back shows
		return nil
	case "NO_QUOTA_REMAINING":
		return declined("this account has no quota left").Hint("asking again will not help until the quota is renewed; %s", ask)
	case "ACTOR_INELIGIBLE":
		return declined("this account may not ask it").Hint("asking again will not help; %s", ask)
	}
	return declined("it is not available for this repository").Hint("asking again will not help until an administrator enables it; %s", ask)
}
