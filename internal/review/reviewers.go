package review

import (
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/nodeid"
	"gh-safe/internal/review/bot"
)

// ParseReviewers reads logins, ORG/TEAM, and the short names of the known bots, such as @copilot.
func ParseReviewers(names ...string) ([]github.Actor, error) {
	const hint = "give logins, ORG/TEAM or a bot such as @copilot or @codex, separated by commas"
	var reviewers []github.Actor
	for _, name := range names {
		reviewer := bot.ParseActor(name)
		switch {
		case nodeid.Is(name):
			return nil, exit.Refused.Errorf("%s is a node id, and no argument takes one", name).Hint(hint)
		case reviewer.Login == "" || strings.ContainsAny(reviewer.Login, " \t\n"):
			return nil, exit.Failed.Errorf("%q is not a reviewer", name).Hint(hint)
		case !slices.ContainsFunc(reviewers, reviewer.Is):
			reviewers = append(reviewers, reviewer)
		}
	}
	return reviewers, nil
}
