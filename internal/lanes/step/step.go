// Package step does the work of a generated workflow's steps, apart from the
// gate, the patch and the comment.
//
// The prompt comes from the default branch, never from the commit under review.
// Whatever an engine prints is checked for the job's secrets before it is kept
// or shown. Whoever commented is told how the run ended, whichever job failed.
package step

import (
	"os"
	"path/filepath"

	"gh-safe/internal/exit"
)

// The names that the steps and the workflow agree on.
const (
	ReportFile    = "report.md"
	PatchFile     = "change.patch"
	PatchArtifact = "patch"

	taskDir     = "task"
	promptFile  = "prompt.md"
	diffFile    = "diff.patch"
	commentFile = "comment.md"
)

// A Job is the Actions job that this process runs in.
type Job struct {
	Server, Repository, RunID string

	temp      string // outside the checkout, so that nothing there joins the patch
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

func (j Job) runURL() string { return j.Server + "/" + j.Repository + "/actions/runs/" + j.RunID }

func (j Job) taskFile(name string) string { return filepath.Join(j.temp, taskDir, name) }
