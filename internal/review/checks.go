package review

import (
	"context"
	"slices"
	"strings"
	"sync"

	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
	"gh-safe/internal/review/joblog"
	"gh-safe/internal/text"
)

// A Check is the latest run of a check on the head. Only a failed check has the
// fields after URL.
type Check struct {
	Name     string     `json:"name"`
	Workflow string     `json:"workflow"` // empty outside Actions
	State    CheckState `json:"state"`
	URL      string     `json:"url"`

	Conclusion  string       `json:"conclusion,omitempty"` // GitHub's word, such as FAILURE or CANCELLED
	Summary     string       `json:"summary,omitempty"`
	Annotations []Annotation `json:"annotations,omitempty"`
	Log         string       `json:"log,omitempty"`        // the part that shows the failure
	LogProblem  string       `json:"logProblem,omitempty"` // why the log was not read

	MoreAnnotations int `json:"moreAnnotations,omitempty"` // how many are only on the check's page

	run github.Check
}

// An Annotation is a message that a failed check attached to a line.
type Annotation struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Level   string `json:"level"` // failure, warning or notice
	Message string `json:"message"`
}

// A CheckState sums up GitHub's many words for how a check stands.
type CheckState string

// The states of a check.
const (
	Passed  CheckState = "passed"
	Pending CheckState = "pending"
	Failed  CheckState = "failed"
	Hidden  CheckState = "hidden" // from this token; one entry can stand for all checks
)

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

// CountChecks returns how many checks are in a state.
func (d Digest) CountChecks(state CheckState) int {
	return count(d.Checks, func(c Check) bool { return c.State == state })
}

func (r *Record) checks() []Check {
	checks := []Check{}
	if r.pull.Checks.Hidden {
		return append(checks, Check{State: Hidden})
	}
	if !r.isHead(r.pull.Checks.Commit) {
		return checks
	}
	for _, run := range r.pull.Checks.Runs {
		check := Check{Name: run.Name, Workflow: run.Workflow, State: checkState(run.State), URL: run.URL, run: run}
		if check.State == Failed {
			check.Conclusion, check.MoreAnnotations = run.State, run.MoreAnnotations
			check.Summary = markdown.Join(markdown.Visible(run.Summary))
			for _, a := range run.Annotations {
				check.Annotations = append(check.Annotations, Annotation{a.Path, a.Line, strings.ToLower(a.Level), text.RevealInvisible(a.Message)})
			}
		}
		checks = append(checks, check)
	}
	return checks
}

// ReadLogs adds to each failed job the part of its log that shows the failure.
// A log that cannot be read is no error: the check says why it has none.
func (d Digest) ReadLogs(ctx context.Context, s Subject) {
	// A matrix can fail in hundreds of jobs at once, mostly for the same reason.
	const mostLogs, atOnce = 20, 4
	var jobs []*Check
	for i, check := range d.Checks {
		switch {
		case check.State != Failed || !check.run.HasLog() || check.Conclusion == "CANCELLED":
		case len(jobs) == mostLogs:
			d.Checks[i].LogProblem = "too many jobs have failed"
		default:
			jobs = append(jobs, &d.Checks[i])
		}
	}
	for batch := range slices.Chunk(jobs, atOnce) {
		var reading sync.WaitGroup
		for _, check := range batch {
			reading.Go(func() {
				var excerpt joblog.Excerpt
				if err := s.Client.ReadLog(ctx, s.Pull.Repo.Repo, check.run, &excerpt); err != nil {
					check.LogProblem = err.Error()
				}
				check.Log = excerpt.String()
			})
		}
		reading.Wait()
	}
}
