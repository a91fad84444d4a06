package target

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// maxEvent is the size limit for an event's file. GitHub caps an event at 25 MB.
const maxEvent = 32 << 20

// byEvent captures the pull request that started an Actions job. Such a job checks
// out a commit and no branch.
func (q Query) byEvent(ctx context.Context, parts github.Parts) (*Target, error) {
	// A job may also check out another repository, where the number means something else.
	if repo, number := eventPull(); number != 0 && (repo == "" || strings.EqualFold(repo, q.Repo.FullName())) {
		return q.byNumber(ctx, q.Repo, number, parts)
	}
	return nil, exit.Refused.Errorf("no branch is checked out, so there is no current pull request").Hint(nameOneHint)
}

// eventPull returns the repository and the pull request of the job's event. The
// number is zero outside Actions, and for an event that is about no pull request.
func eventPull() (repo string, number int) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return "", 0
	}
	var event struct {
		PullRequest struct{ Number int } `json:"pull_request"`
		Issue       struct {
			Number      int
			PullRequest *struct{} `json:"pull_request"`
		}
		Repository struct {
			FullName string `json:"full_name"`
		}
	}
	content, err := text.ReadRegular(os.Getenv("GITHUB_EVENT_PATH"), maxEvent)
	if err != nil || json.Unmarshal([]byte(content), &event) != nil {
		return "", 0
	}
	if event.Issue.PullRequest != nil {
		number = event.Issue.Number
	}
	return cmp.Or(event.Repository.FullName, os.Getenv("GITHUB_REPOSITORY")), cmp.Or(event.PullRequest.Number, number)
}
