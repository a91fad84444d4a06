// Package step does the work of a generated workflow's steps, apart from the
// gate and the writes.
//
// The prompt comes from the default branch, never from the commit under review.
// Whatever an engine prints is checked for the job's secrets before it is kept
// or shown. Whoever commented is told how the run ended, whichever job failed.
package step

import (
	"context"
	"os"
	"path/filepath"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/gate"
	"gh-safe/internal/lanes/sandbox"
	"gh-safe/internal/text"
)

// The names that the steps and the workflow agree on. Files are named from
// RUNNER_TEMP, which is outside the checkout, so none of them joins the patch.
const (
	ReportFile = "report.md"

	PatchArtifact   = "patch" // also the folder that holds the next two
	PatchFile       = PatchArtifact + "/change.patch"
	FailedCheckFile = PatchArtifact + "/failed-check.txt"

	taskDir    = "task"
	sandboxDir = "sandbox"
)

// A Job is the Actions job that this process runs in.
type Job struct {
	Server, Repository, RunID string

	// Bridge holds the arguments that make this program call [sandbox.Bridge].
	Bridge []string

	temp      string
	eventName string
	eventPath string
}

// CurrentJob reads the runner's variables.
func CurrentJob() (Job, error) {
	var missing []string
	get := func(name string) string {
		if os.Getenv(name) == "" {
			missing = append(missing, name)
		}
		return os.Getenv(name)
	}
	job := Job{
		Server: get("GITHUB_SERVER_URL"), Repository: get("GITHUB_REPOSITORY"), RunID: get("GITHUB_RUN_ID"),
		temp: get("RUNNER_TEMP"), eventName: get("GITHUB_EVENT_NAME"), eventPath: get("GITHUB_EVENT_PATH"),
	}
	if len(missing) > 0 {
		return Job{}, exit.Failed.Errorf("this is not an Actions job: %s is not set", missing[0]).
			Hint("the workflows of `gh safe workflow generate` run this command")
	}
	return job, nil
}

// File returns the path of one of the job's files.
func (j Job) File(name string) string { return filepath.Join(j.temp, name) }

func (j Job) taskFile(name string) string { return filepath.Join(j.temp, taskDir, name) }

func (j Job) runURL() string { return j.Server + "/" + j.Repository + "/actions/runs/" + j.RunID }

// Event returns the comment that started the run, as the gate judged it,
// whatever edits came since. For any other event it returns the zero value.
func (j Job) Event() (gate.Event, error) {
	if !gate.IsCommentEvent(j.eventName) {
		return gate.Event{}, nil
	}
	content, err := text.ReadFile(j.eventPath, gate.MaxEvent)
	if err != nil {
		return gate.Event{}, exit.Failed.Errorf("cannot read the event: %w", err)
	}
	return gate.ParseEvent(content)
}

// sandbox returns the job's sandbox, whose checkout is the current directory's.
func (j Job) sandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	workspace, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return sandbox.Open(ctx, sandbox.Config{
		Workspace: workspace, Dir: j.File(sandboxDir), Readable: []string{j.File(taskDir), j.eventPath}, Bridge: j.Bridge,
	})
}
