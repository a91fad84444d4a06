package step

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
)

// maxProblem keeps a long list of paths from crowding out the agent's answer.
const maxProblem = 4000

// A Result is how a command ended. It travels to the answering job as the
// output "result".
type Result struct {
	Code         exit.Code `json:"code,omitempty"`
	Problem      string    `json:"problem,omitempty"`
	Replay       string    `json:"replay,omitempty"` // the command that repeats a failed apply elsewhere
	URL          string    `json:"url,omitempty"`
	WhyUnchanged string    `json:"note,omitempty"` // why nothing was written
}

// Result describes a gh safe command by its arguments and its error.
func (j Job) Result(args []string, failure error) Result {
	r := Result{Code: exit.CodeOf(failure)}
	if failure == nil {
		return r
	}
	var printed strings.Builder
	exit.Print(&printed, failure)
	r.Problem, r.Replay = printed.String(), j.replay(args)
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

// replay returns the command line that repeats a `patch apply FILE ...` on
// another machine, or "" for any other command.
func (j Job) replay(args []string) string {
	if len(args) < 3 || args[0] != "patch" || args[1] != "apply" {
		return ""
	}
	// gh overwrites no file, so only with a new folder does the line work twice.
	line := fmt.Sprintf(`dir=$(mktemp -d) && gh run download %s --repo %s --name %s --dir "$dir" && gh safe patch apply "$dir/%s"`,
		j.RunID, j.Repository, PatchArtifact, PatchFile)
	flags := slices.Clone(args[3:])
	if i := slices.Index(flags, "--json"); i >= 0 {
		flags = slices.Delete(flags, i, min(i+2, len(flags))) // a person reads it there
	}
	words := []string{line}
	for _, flag := range flags {
		words = append(words, text.Quote(flag))
	}
	return strings.Join(words, " ")
}

// ReplayText returns the way to replay a patch, in Markdown.
func (r Result) ReplayText() string {
	return "The patch is kept with the run. To replay it in a checkout:\n\n" + codeBlock(r.Replay)
}

// codeBlock fences s so that nothing in it can end the block.
func codeBlock(s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + "\n" + strings.TrimSpace(s) + "\n" + fence
}
