// Package gate decides what a comment lets an agent do.
//
// Skipping is decided first, so a stranger's comment never causes a failed run.
// Reading is the default. Writing takes the exact phrase as the last line, where
// it cannot be a quotation or a question. Any error gives no mode at all.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// A Mode is what the agent may do.
type Mode string

// The modes, from the least to the most.
const (
	Skip  Mode = "skip"
	Read  Mode = "read"
	Write Mode = "write"
)

// A Policy is the operator's settings.
type Policy struct {
	Trigger string
	Phrase  string
	MinRole github.Role
	Allowed []string // logins that need no role
	Issues  bool     // comments on issues count too
}

// DefaultPolicy lets only administrators call @claude.
func DefaultPolicy() Policy {
	return Policy{Trigger: "@claude", Phrase: "write access approved for this PR", MinRole: "admin"}
}

// A Run is what Actions says about the run that an event started. On a laptop
// all of it is empty.
type Run struct {
	EventName  string
	Repository string
	Host       string
	Commit     string   // for a comment on an issue, the tip of the default branch
	Actors     []string // who started it, and who started it again
	IsRerun    bool
}

// RunFromEnv returns the run that this process is in.
func RunFromEnv() Run {
	run := Run{
		EventName:  os.Getenv("GITHUB_EVENT_NAME"),
		Repository: os.Getenv("GITHUB_REPOSITORY"),
		Commit:     os.Getenv("GITHUB_SHA"),
		Host:       auth.NormalizeHostname(os.Getenv("GH_HOST")),
		IsRerun:    cmp.Or(os.Getenv("GITHUB_RUN_ATTEMPT"), "1") != "1",
	}
	if server, err := url.Parse(os.Getenv("GITHUB_SERVER_URL")); err == nil {
		run.Host = cmp.Or(run.Host, server.Hostname())
	}
	for _, name := range []string{"GITHUB_ACTOR", "GITHUB_TRIGGERING_ACTOR"} {
		if login := os.Getenv(name); login != "" {
			run.Actors = append(run.Actors, login)
		}
	}
	return run
}

// A Decision is a mode and the reason for it. For [Skip] there is no more.
type Decision struct {
	Mode   Mode
	Reason string

	Number           int // of the pull request, or 0 on an issue
	HeadSHA, HeadRef string
}

// Outputs returns the decision as name=value lines.
func (d Decision) Outputs() string {
	var number string
	if d.Number != 0 {
		number = strconv.Itoa(d.Number)
	}
	return fmt.Sprintf("mode=%s\npr=%s\nhead-sha=%s\nhead-ref=%s\n", d.Mode, number, d.HeadSHA, d.HeadRef)
}

func skip(format string, args ...any) (Decision, error) {
	return Decision{Mode: Skip, Reason: fmt.Sprintf(format, args...)}, nil
}

// Decide judges an event. Checkout supplies the repository and the host where
// neither the event nor the run names them.
func (p Policy) Decide(ctx context.Context, event Event, run Run, checkout *origin.Checkout, opts github.Options) (Decision, error) {
	p.Trigger, p.Phrase = strings.TrimSpace(p.Trigger), strings.TrimSpace(p.Phrase)
	switch {
	case p.Trigger == "" || p.Phrase == "" || strings.ContainsAny(p.Phrase, "\r\n"):
		return Decision{}, exit.Failed.Errorf("the trigger and the phrase must each be one line of text").Hint("leave them out for the defaults")
	case run.EventName != "" && !IsCommentEvent(run.EventName):
		return skip("the event is %s, not issue_comment or pull_request_review_comment", run.EventName)
	case event.Comment == nil || event.Action != "created":
		return skip(`the event is not a new comment: that has a "comment", and the "action" "created"`)
	case event.Number() <= 0 || event.OnIssue() && !p.Issues:
		return skip(`the comment is not on a pull request: that is an "issue" with a "number" and a "pull_request"`)
	case !hasTrigger(event.Comment.Body, p.Trigger):
		return skip("the comment does not have %s as a whole word", p.Trigger)
	case event.Comment.User.Login == "":
		return skip(`the comment has no "user" with a "login"`)
	}

	ours, hasOrigin := checkout.Origin()
	repo, err := origin.Parse(cmp.Or(event.Repository.FullName, run.Repository, ours.FullName()), cmp.Or(run.Host, checkout.Host()))
	if err != nil && !hasOrigin {
		return Decision{}, exit.Failed.Errorf("the event names no repository, and there is no origin here").
			Hint(`add to it: "repository": {"full_name": "OWNER/REPO"}`)
	} else if err != nil {
		return Decision{}, err
	}
	client, err := github.Connect(repo.Host, opts)
	if err != nil {
		return Decision{}, err
	}
	// A repository's old name would get a redirect from the query for roles.
	live, err := client.Repository(ctx, repo)
	if err != nil {
		return Decision{}, err
	}

	for _, login := range slices.Compact(append([]string{event.Comment.User.Login}, run.Actors...)) {
		if p.lists(login) {
			continue
		}
		role, err := client.Role(ctx, live.Repo, login)
		if err != nil {
			return Decision{}, err
		}
		if !role.AtLeast(p.MinRole) {
			return skip("%s has the role %s, below %s, and is not in --allow-user", login, role, p.MinRole)
		}
	}

	if event.OnIssue() {
		if event.Issue.State == "closed" {
			return Decision{}, exit.Refused.Errorf("issue #%d is closed", event.Number()).Hint(reopenHint)
		}
		return p.chooseMode(Decision{HeadSHA: run.Commit, HeadRef: live.DefaultBranch}, event, run)
	}
	pull, err := client.Pull(ctx, live.Repo, event.Number(), github.Parts{})
	switch {
	case err != nil:
		return Decision{}, err
	case pull.FromFork():
		return Decision{}, exit.Refused.Errorf("%s comes from a fork, and agents do not run on those", pull.URL).
			Hint("a person who has read the change can push it to a branch of %s", pull.Repo.Repo)
	case !pull.IsOpen():
		return Decision{}, exit.Refused.Errorf("%s is closed", pull.URL).Hint(reopenHint)
	}
	return p.chooseMode(Decision{Number: pull.Number, HeadSHA: cmp.Or(pull.Head.Tip, pull.Head.OID), HeadRef: pull.Head.Branch}, event, run)
}

const reopenHint = "reopen it, then comment again"

// lists keeps the user NAME and the App NAME[bot] apart: anyone can take either.
func (p Policy) lists(login string) bool {
	return slices.ContainsFunc(p.Allowed, func(allowed string) bool {
		return strings.EqualFold(strings.TrimPrefix(strings.TrimSpace(allowed), "@"), login)
	})
}

// chooseMode completes the decision about the comment of someone who is allowed.
func (p Policy) chooseMode(d Decision, event Event, run Run) (Decision, error) {
	d.Mode = Read
	commit, approved := approval(event.Comment.Body, p.Phrase)
	switch {
	case event.InThread():
		// This event runs the pull request's own copy of the workflow.
		d.Reason = "a comment in a review thread cannot approve writing"
	case !strings.HasPrefix(d.HeadSHA, commit):
		return Decision{}, exit.Refused.Errorf("the approval is for %s, but the head is %s", commit, d.HeadSHA).
			Hint("look at what was pushed, then comment again and end with: %s at %.12s", p.Phrase, d.HeadSHA)
	case !approved:
		d.Reason = fmt.Sprintf("the last line is not %q", p.Phrase)
	case run.IsRerun && commit == "":
		d.Reason = fmt.Sprintf("the head may have moved since the comment, so a re-run writes only with %q", p.Phrase+" at SHA")
	default:
		d.Mode, d.Reason = Write, "the last line approves writing"
	}
	return d, nil
}
