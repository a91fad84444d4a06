package step

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/markdown"
)

// maxAnswer keeps an answer within the 1 MiB of a step summary.
const maxAnswer = 200_000

// Needs is the needs context of the answering job. A job that the workflow
// does not have is nil.
type Needs struct{ Gate, Agent, Apply *neededJob }

type neededJob struct {
	Result  string // success, failure, cancelled or skipped
	Outputs struct{ Mode, Result string }
}

// ParseNeeds reads toJSON(needs).
func ParseNeeds(encoded string) (Needs, error) {
	var needs Needs
	if json.Unmarshal([]byte(encoded), &needs) != nil || needs.Agent == nil {
		return Needs{}, exit.Failed.Errorf("NEEDS does not describe a job named agent").Hint("set NEEDS to ${{ toJSON(needs) }}")
	}
	return needs, nil
}

// result is empty if the job ended before it could record one.
func (n *neededJob) result() Result {
	var r Result
	_ = json.Unmarshal([]byte(n.Outputs.Result), &r)
	return r
}

// IsAsked reports whether somebody's comment started the run.
func (n Needs) IsAsked() bool { return n.Gate != nil }

// Report returns the agent's report from a file. It returns "" if there is none
// for a comment, or if nobody asked and the agent had nothing to say.
func (n Needs) Report(path string) (string, error) {
	report, err := readReport(path)
	switch {
	case n.IsAsked() && errors.Is(err, fs.ErrNotExist):
		return "", nil
	case !n.IsAsked() && isNothing(report):
		return "", nil
	}
	return report, err
}

// Answer returns the Markdown to post for a run. How the run ended comes before
// the agent's words, which can then neither hide it nor push it past the length
// limit. Remarks follow how the run ended.
func (j Job) Answer(agent string, needs Needs, report string, remarks ...string) string {
	parts := []string{"**" + agent + "**"}
	if needs.IsAsked() {
		// With the link, the same answer to a second comment is not taken for a
		// repeat. Without it, a report that nobody asked for is not posted twice.
		parts[0] += fmt.Sprintf(" ([run](%s))", j.runURL())
		parts = append(parts, needs.outcome()...)
	}
	parts = append(parts, remarks...)
	if report != "" {
		parts = append(parts, "---", report)
	} else if needs.Agent.Result == "success" && len(remarks) == 0 {
		parts = append(parts, "There is no answer from the agent.")
	}
	return markdown.Truncate(markdown.Defuse(strings.Join(parts, "\n\n")), maxAnswer) + "\n"
}

func readReport(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(f, maxReport))
	return strings.TrimSpace(strings.ToValidUTF8(string(data), "\uFFFD")), err
}

// outcome returns the paragraphs that tell a commenter what came of the comment.
func (n Needs) outcome() []string {
	switch {
	case n.Gate.Result != "success":
		return n.Gate.failure("The agent did not start.")
	case n.Agent.Result != "success":
		return n.Agent.failure("The agent did not finish, and nothing was changed.")
	case n.Gate.Outputs.Mode != "write":
		return nil
	case n.Apply == nil:
		return []string{"This agent only reports, so the approval changed nothing."}
	}

	// Only this job's command is offered: the agent can set its own job's outputs.
	r := n.Apply.result()
	paragraphs := n.applied(r)
	if r.Replay != "" {
		paragraphs = append(paragraphs, r.ReplayText())
	}
	if failed := n.Agent.result().FailedCheck; failed != "" {
		paragraphs = append(paragraphs, "The check failed, so the change can only be a draft:", markdown.CodeBlock(failed))
	}
	return paragraphs
}

// applied says what became of an approved change.
func (n Needs) applied(r Result) []string {
	switch {
	case n.Apply.Result == "success" && r.WhyUnchanged != "":
		return []string{"Nothing was written: " + r.WhyUnchanged + ". See " + r.URL}
	case n.Apply.Result == "success" && r.URL != "":
		return []string{"The change is in " + r.URL}
	case n.Apply.Result == "success" && r.NothingToDo:
		return []string{"The agent changed nothing."}
	case n.Apply.Result == "success":
		return []string{"The job that applies the change succeeded, but its result could not be read. The run's log shows what it wrote."}
	case r.Code == exit.Unconfirmed:
		return n.Apply.failure("The change was sent, but the job is not wholly done.")
	case n.Apply.Result == "failure" && n.Apply.Outputs.Result != "" && r.Code == exit.OK && r.URL == "":
		// The gate was the last command to run, and did not say "write".
		return []string{"The change was not applied, because the approval does not hold for this run. " +
			"A re-run writes only if an allowed person starts it and the approval ends in `at <sha>`. Comment again."}
	case r.Problem == "":
		return n.Apply.failure("The change may not have been applied.")
	}
	return n.Apply.failure("The change was not applied.")
}

func (n *neededJob) failure(headline string) []string {
	switch r := n.result(); {
	case r.Problem != "":
		return []string{headline, markdown.CodeBlock(r.Problem)}
	case n.Result == "failure":
		return []string{headline + " The run's log has the reason."}
	}
	return []string{headline + " Its job was cancelled or ran out of time."}
}
