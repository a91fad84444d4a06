package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/step"
	"gh-safe/internal/markdown"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

func newStepAnswerCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "answer <agent> <report>",
		Short: "Print the text to post for a run",
		Long: heredoc.Doc(`
			Print the text to post for a run: the link or the refusal, then the agent's report,
			made inert. The variable NEEDS holds toJSON(needs) of the jobs gate, agent and apply.

			Without a gate nobody is waiting, so an empty report or the one word NONE prints
			nothing.`),
		Example: examples(`$ gh safe workflow step answer docs report.md >> "$GITHUB_STEP_SUMMARY"`),
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE: inJob(func(_ context.Context, job step.Job, args []string) error {
			needs, report, err := readRun(args[1])
			if err == nil && (needs.IsAsked() || report != "") {
				fmt.Fprint(a.io.Out, job.Answer(args[0], needs, report))
			}
			return err
		}),
	}
}

func readRun(reportPath string) (needs step.Needs, report string, err error) {
	if needs, err = step.ParseNeeds(os.Getenv("NEEDS")); err == nil {
		report, err = needs.Report(reportPath)
	}
	return needs, report, err
}

// A poster posts what came of one run.
type poster struct {
	*app
	cmd    *cobra.Command
	job    step.Job
	agent  string
	needs  step.Needs
	report string

	pull, issue  string
	reviewedHead string
}

func newStepPostCmd(a *app) *cobra.Command {
	p := poster{app: a}
	cmd := &cobra.Command{
		Use:   "post <agent> <report>",
		Short: "Post the answer, the report or the review of a run",
		Long: heredoc.Doc(`
			Post the text that "workflow step answer" prints. The answer to a comment is a new
			comment, or a reply in the comment's review thread. A report on a pull request is
			one comment that later runs update. A report on an issue is a new comment.

			With --review, the report becomes a review, and its block of findings becomes
			inline threads.`),
		Example: examples(`$ gh safe workflow step post licence report.md --pr "$PR"`),
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE: inJob(func(ctx context.Context, job step.Job, args []string) (err error) {
			p.job, p.agent = job, args[0]
			if p.needs, p.report, err = readRun(args[1]); err != nil {
				return err
			}
			return summarize(p.post(ctx))
		}),
	}
	p.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&p.pull, "pr", "", "Post on the pull request with this `number`")
	flags.StringVar(&p.issue, "issue", "", "Without --pr, post on the issue with this `number`")
	flags.StringVar(&p.reviewedHead, "review", "", "Post a review of this `commit`")
	cmd.MarkFlagsOneRequired("pr", "issue")
	return cmd
}

func (p *poster) post(ctx context.Context) error {
	reviews := p.reviewedHead != "" && p.report != ""
	switch {
	case p.needs.IsAsked() && reviews:
		return p.reviewAndAnswer(ctx)
	case p.needs.IsAsked():
		return p.answer(ctx, p.report)
	case reviews:
		return p.review(ctx)
	case p.pull != "" && p.reviewedHead == "":
		return p.updateReport()
	case p.report != "":
		return p.send(ctx, p.job.Answer(p.agent, p.needs, p.report), "comment", p.issue)
	}
	return nil
}

// send runs a command that posts body.
func (p *poster) send(ctx context.Context, body string, args ...string) error {
	file := p.job.File("answer.md")
	if err := os.WriteFile(file, []byte(body), 0o666); err != nil {
		return err
	}
	return p.runSubcommand(ctx, append(args, "--untrusted", "--body-file", file)...)
}

// place names the pull request by its URL, which says that it is no issue.
func (p *poster) place() string {
	if p.pull == "" {
		return p.issue
	}
	return p.job.Server + "/" + p.job.Repository + "/pull/" + p.pull
}

// answer answers a comment where it was written.
func (p *poster) answer(ctx context.Context, report string, remarks ...string) error {
	event, err := p.job.Event()
	if err != nil {
		return err
	}
	body := p.job.Answer(p.agent, p.needs, report, remarks...)
	if event.InThread() {
		return p.send(ctx, body, "reply", p.place(), "--thread", event.Comment.URL)
	}
	return p.send(ctx, body, "comment", p.place())
}

// updateReport keeps the agent's one comment on a pull request up to date. A run
// with nothing to report starts no comment, but it corrects an earlier one.
func (p *poster) updateReport() error {
	opts := verify.StickyOptions{Name: "agent/" + p.agent, Body: protocol.Body{Text: p.job.Answer(p.agent, p.needs, p.report), Untrusted: true}}
	if p.report == "" {
		opts.Body.Text, opts.OnlyUpdate = p.job.Answer(p.agent, p.needs, "", "There is nothing to report on the latest commit."), true
	}
	flags := writeFlags{finish: func(target.Ref) []string { return []string{"gh run rerun " + p.job.RunID + " --failed"} }}
	return p.write(p.cmd, &flags, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		return verify.Sticky(ctx, s, target.Name{Arg: p.place()}, opts)
	})
}

func (p *poster) review(ctx context.Context) error {
	review := []string{"review", p.place(), "--comment", "--head", p.reviewedHead}
	heading := "**" + p.agent + "**\n\n"
	summary, findings := step.SplitFindings(p.report)
	switch {
	case findings == nil && summary == "":
		return nil
	case findings == nil:
		return p.send(ctx, heading+summary, review...)
	}
	file := p.job.File("findings.json")
	if err := os.WriteFile(file, findings, 0o666); err != nil {
		return err
	}
	err := p.send(ctx, heading+summary, append(review, "--file", file)...)
	if exit.CodeOf(err) != exit.Failed {
		return err
	}
	// Nothing was posted. The findings are still worth reading as text.
	p.io.Notice("the findings go into the review's body, because: " + err.Error())
	return p.send(ctx, heading+p.report, review...)
}

// reviewAndAnswer tells the commenter where the review is. If it could not be
// posted, the answer holds the reason and the whole report.
func (p *poster) reviewAndAnswer(ctx context.Context) error {
	err := p.review(ctx)
	switch {
	case err != nil:
		return errors.Join(err, p.answer(ctx, p.report, "The review may not have been posted.", markdown.CodeBlock(step.ResultOf(err).Problem)))
	case len(p.receipts) == 0:
		return p.answer(ctx, "", "The review found nothing.")
	}
	return p.answer(ctx, "", "The review is in "+p.receipts[0].URL)
}
