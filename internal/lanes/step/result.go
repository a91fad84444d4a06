package step

import (
	"encoding/json"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/markdown"
	"gh-safe/internal/secret"
)

// maxProblem keeps a long list of paths from crowding out the agent's answer.
const maxProblem = 10_000

// A Result is how a step ended. It travels to the answering job as the output
// "result".
type Result struct {
	Code        exit.Code `json:"code,omitempty"`
	Problem     string    `json:"problem,omitempty"`
	Replay      string    `json:"replay,omitempty"` // the command that repeats a failed apply elsewhere
	FailedCheck string    `json:"failedCheck,omitempty"`

	URL          string `json:"url,omitempty"` // of the step's last write
	WhyUnchanged string `json:"whyUnchanged,omitempty"`
	NothingToDo  bool   `json:"nothingToDo,omitempty"` // the patch was empty
}

// ResultOf returns the result of a step that ended with failure, which may be nil.
func ResultOf(failure error) Result {
	if failure == nil {
		return Result{}
	}
	var printed strings.Builder
	exit.Print(&printed, failure)
	r := Result{Code: exit.CodeOf(failure), Problem: printed.String()}
	if err := secret.FromEnv().Check("the reason", r.Problem); err != nil {
		r.Problem = err.Error()
	}
	if len(r.Problem) > maxProblem {
		r.Problem = strings.ToValidUTF8(r.Problem[:maxProblem], "") + "…"
	}
	return r
}

// Output returns the line that sets the step's output.
func (r Result) Output() string {
	encoded, _ := json.Marshal(r) // plain strings
	return "result=" + string(encoded) + "\n"
}

// ReplayText returns the way to replay a patch, in Markdown.
func (r Result) ReplayText() string {
	return "The patch is kept with the run. To replay it in a checkout:\n\n" + markdown.CodeBlock(r.Replay)
}
