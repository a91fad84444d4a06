package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/review/bot"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

const pullPermission = "an App or fine-grained token needs pull-requests: write"

var requestKind = &protocol.Kind{Action: "request-review", Permission: pullPermission, Explain: explainCopilot}

// RequestOptions say who is to be asked for a review.
type RequestOptions struct {
	Reviewers []github.Actor
	Again     bool
}

// Validate implements [protocol.Input].
func (RequestOptions) Validate() error { return nil }

// Bodies implements [protocol.Input].
func (RequestOptions) Bodies() []protocol.Body { return nil }

// A RequestResult says what became of a request for reviews.
type RequestResult struct {
	protocol.Result
	Left  []github.Actor // those who may not have been asked
	Stale []string       // what the reviewers said before they were asked, for [review.Wait]

	Unpushed int // how many local commits the reviewers will not see
}

// RequestReview asks the reviewers who have not been asked, and removes nobody.
func RequestReview(ctx context.Context, s *protocol.Session, name target.Name, o RequestOptions) (RequestResult, error) {
	j := &requestJob{RequestOptions: o, asks: map[*protocol.Write][]github.Actor{}, posts: map[*protocol.Write]post{}}
	// One bot reports a review without findings only through a check, so the checks are
	// read for it.
	needsChecks := slices.ContainsFunc(o.Reviewers, func(a github.Actor) bool { return a.Bot && bot.Of(a).Check != "" })
	result, err := s.Run(ctx, name, protocol.Job{
		Action: requestKind.Action, Input: o, Capture: target.Pull(github.Parts{Reviews: true, Comments: true, Checks: needsChecks}), Plan: j.plan,
	})
	left := slices.DeleteFunc(slices.Clone(o.Reviewers), func(reviewer github.Actor) bool {
		for w, asked := range j.asks {
			if !w.Done() && slices.Contains(asked, reviewer) {
				return false
			}
		}
		return true
	})
	return RequestResult{result, left, j.stale, j.at.Unpushed}, err
}

type requestJob struct {
	RequestOptions
	asks  map[*protocol.Write][]github.Actor
	posts map[*protocol.Write]post // of the requests that are comments
	at    review.Position
	stale []string
}

func (j *requestJob) plan(ctx context.Context, p *protocol.Plan) error {
	if !p.Pull.IsOpen() {
		return exit.Refused.Errorf("%s is %s", p.Target, p.Pull.State.Word()).Hint("name an open pull request")
	}
	j.at = review.Locate(ctx, p.Checkout, p.Pull, p.Client.Now())
	record := review.NewRecord(p.Pull, j.at)
	var toAsk []github.Actor
	for _, reviewer := range j.Reviewers {
		if org, _, isTeam := strings.Cut(reviewer.Login, "/"); isTeam && !strings.EqualFold(org, p.Repo.Owner) {
			return exit.Failed.Errorf("%s is not a team of %s", reviewer, p.Repo.Owner).Hint("name a team as %s/TEAM", p.Repo.Owner)
		}
		switch standing := record.Standing(reviewer); {
		case standing.Requested && !j.Again:
			p.AddUnchanged(requestKind, reviewer.String(), cmp.Or(standing.AskedURL, p.Pull.URL), "the request is pending")
		case standing.Review != nil && bot.Of(reviewer).IsKnown() && !j.Again:
			p.AddUnchanged(requestKind, reviewer.String(), standing.Review.URL, reviewer.String()+" has reviewed the head")
			continue
		case reviewer.Bot && bot.Of(reviewer).Command != "":
			j.askInComment(p, reviewer)
		default:
			toAsk = append(toAsk, reviewer)
		}
		j.stale = append(j.stale, record.SaidBy(reviewer)...)
	}

	// Copilot has a call of its own.
	if others := slices.DeleteFunc(slices.Clone(toAsk), github.Copilot.Is); len(others) > 0 {
		j.ask(p, p.Pull.RequestReviews(others...), others...)
	}
	if slices.ContainsFunc(toAsk, github.Copilot.Is) {
		j.ask(p, p.Pull.RequestCopilot(), github.Copilot)
	}
	p.ReadBack = func(ctx context.Context, writes []*protocol.Write) error {
		fresh, err := p.Client.Pull(ctx, p.Repo.Repo, p.Number, github.Parts{Reviews: true, Comments: len(j.posts) > 0, LatestComments: true})
		if err != nil {
			return err
		}
		for _, w := range writes {
			if comment, isComment := j.posts[w]; isComment {
				comment.recognize(w, j.sincePush(fresh.Comments, w))
			} else if !slices.ContainsFunc(j.asks[w], func(a github.Actor) bool { return !wasAsked(w, a, p.Pull, fresh) }) {
				w.Confirm(fresh.URL)
			}
		}
		return nil
	}
	return nil
}

func (j *requestJob) ask(p *protocol.Plan, mutation github.Mutation, reviewers ...github.Actor) {
	w := p.Add(requestKind, github.JoinActors(reviewers), mutation)
	w.Again, j.asks[w] = j.Again, reviewers
	for _, event := range p.Pull.RequestEvents {
		if slices.ContainsFunc(reviewers, event.Reviewer.Is) {
			w.Copies = append(w.Copies, protocol.Copy{ID: fmt.Sprint(event), URL: p.Pull.URL})
		}
	}
}

// wasAsked reports whether the request w has reached the reviewer. The pending requests
// alone cannot tell: a quick reviewer may have answered already, and GitHub hands a
// team's request on to its members. So new events and new reviews count too. If the
// reviewer was already requested and w's response was lost, only a new event counts.
func wasAsked(w *protocol.Write, reviewer github.Actor, before, after *github.Pull) bool {
	isNewEvent := func(e github.Request) bool {
		return e.Reviewer.Is(reviewer) && !slices.Contains(before.RequestEvents, e)
	}
	isNewReview := func(r github.Review) bool {
		return r.Author.Is(reviewer) && review.IsReal(r) && !slices.ContainsFunc(before.Reviews, func(old github.Review) bool { return old.URL == r.URL })
	}
	if slices.ContainsFunc(after.RequestEvents, isNewEvent) {
		return true
	}
	if slices.ContainsFunc(before.Requested, reviewer.Is) && !w.Accepted() {
		return false
	}
	return slices.ContainsFunc(after.Requested, reviewer.Is) || slices.ContainsFunc(after.Reviews, isNewReview)
}

// explainCopilot explains the reason that GitHub gave for not asking Copilot.
func explainCopilot(err error) error {
	refusal, ok := errors.AsType[*github.CopilotRefusal](err)
	if !ok {
		return err
	}
	declined := func(why string) *exit.Error {
		return exit.Declined.Errorf("Copilot will not review: %s (%s)", why, refusal.Reason)
	}
	const ask = "ask a person instead: gh safe request-review --reviewer LOGIN"
	switch refusal.Reason {
	case "NO_QUOTA_REMAINING":
		return declined("this account has no quota left").Hint("asking again will not help until the quota is renewed; %s", ask)
	case "ACTOR_INELIGIBLE":
		return declined("this account may not ask it").Hint("asking again will not help; %s", ask)
	}
	return declined("it is not available for this repository").Hint("asking again will not help until an administrator enables it; %s", ask)
}
