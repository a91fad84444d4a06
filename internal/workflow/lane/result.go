package lane

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
)

// maxProblem keeps a long list of paths from crowding out the agent's answer.
const maxProblem = 4000

// A result is how a command ended. It travels to the answering job as the
// output "result".
type result struct {
	Code    exit.Code `json:"code,omitempty"`
	Problem string    `json:"problem,omitempty"`
	Replay  string    `json:"replay,omitempty"`
	URL     string    `json:"url,omitempty"`
}

// Record sets the step's result from a gh safe command's arguments, standard
// output and error. It returns that error, with the way to replay a patch.
func (j Job) Record(args []string, stdout []byte, failure error) error {
	r := result{Code: exit.CodeOf(failure), URL: lastURL(stdout)}
	if failure != nil {
		var printed strings.Builder
		exit.Print(&printed, failure)
		r.Problem = printed.String()
		if err := secret.FromEnv().Check("the reason", r.Problem); err != nil {
			failure = r.Code.Errorf("%w", err) // say, in the name of a file
			r.Problem = err.Error()
		}
		if len(r.Problem) > maxProblem {
			r.Problem = strings.ToValidUTF8(r.Problem[:maxProblem], "") + "…"
		}
		r.Replay = j.replay(args)
	}

	encoded, err := json.Marshal(r)
	if err == nil {
		err = j.setOutput("result", string(encoded))
	}
	if r.Replay == "" {
		return errors.Join(failure, err)
	}
	hinted, ok := errors.AsType[*exit.Error](failure)
	if !ok {
		hinted = r.Code.Errorf("%w", failure)
	}
	return errors.Join(hinted.Hint("to replay it in a checkout: %s", r.Replay), err, appendTo(j.summary, "\n"+r.replayText()+"\n"))
}

// lastURL reads the receipts of --json. The last write is the one to look at:
// the pull request comes after its branch.
func lastURL(stdout []byte) string {
	var receipts []struct{ URL string }
	if json.Unmarshal(stdout, &receipts) != nil {
		return ""
	}
	for _, receipt := range slices.Backward(receipts) {
		if receipt.URL != "" {
			return receipt.URL
		}
	}
	return ""
}

// replay returns the command line that repeats a `patch apply FILE ...` on
// another machine, or "" for any other command.
func (j Job) replay(args []string) string {
	if len(args) < 3 || args[0] != "patch" || args[1] != "apply" {
		return ""
	}
	dir := "run-" + j.RunID
	line := fmt.Sprintf("gh run download %s --repo %s --name %s --dir %s && gh safe patch apply %s",
		j.RunID, j.Repository, PatchArtifact, dir, path.Join(dir, PatchFile))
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

func (r result) replayText() string {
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
