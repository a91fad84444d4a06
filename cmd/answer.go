package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

var handleShape = text.Pattern(`^[0-9a-f]{7}$`)

// answer runs reply, resolve, unresolve and batch.
func (a *app) answer(cmd *cobra.Command, f *writeFlags, args []string, answers ...verify.Answer) error {
	opts := verify.AnswerOptions{Answers: answers}
	if a.io.Pick != nil {
		opts.Pick = a.pickThread
	}
	var result verify.AnswerResult
	f.finish = func(ref target.Ref) []string { return answerCommands(ref, result.Left) }
	err := a.write(cmd, f, func(ctx context.Context, s *protocol.Session) (_ protocol.Result, err error) {
		result, err = verify.AnswerThreads(ctx, s, f.target(args), opts)
		return result.Result, err
	})

	pull := refArgs(result.Target)
	if result.Unpushed > 0 {
		a.io.Notice(fmt.Sprintf("the pull request lacks %s; if the fix is there, run: gh safe push %s", text.Count(result.Unpushed, "local commit"), pull))
	}
	if errors.Is(err, verify.ErrNoSelector) && len(args) == 1 && handleShape().MatchString(args[0]) {
		addHint(err, "the argument names a pull request; if %s is a handle, give it as: --thread %[1]s", args[0])
	}
	if errors.Is(err, target.ErrSelection) {
		addHint(err, `select by handle, with --thread HANDLE (in a batch, "thread"); to list the handles: gh safe threads %s --state all`, pull)
	}
	if len(result.Objected) > 0 {
		handle := "HANDLE"
		if len(result.Objected) == 1 {
			handle = result.Objected[0]
		}
		addHint(err, "to answer the objection: gh safe reply %s --thread %s -b 'NEW TEXT'", pull, handle)
		addHint(err, "or, only if it is settled: gh safe resolve %s --thread %s", pull, handle)
	}
	return err
}

// answerCommands returns the commands that send the answers. Many answers are
// saved as a batch file.
func answerCommands(ref target.Ref, answers []verify.Answer) []string {
	const mostCommands = 5
	isUntrusted := func(a verify.Answer) bool { return a.Body != nil && a.Body.Untrusted }
	when := func(holds bool, flag string) string {
		if !holds {
			return ""
		}
		return " " + flag
	}
	if len(answers) > mostCommands && answers[0].Then != verify.Unresolve {
		return []string{"gh safe batch " + refArgs(ref) + " --file " + savedInput(verify.FormatBatch(answers)) + when(slices.ContainsFunc(answers, isUntrusted), "--untrusted")}
	}
	var commands []string
	for _, a := range answers {
		command := fmt.Sprintf("gh safe %s %s --thread %s", a.Action(), refArgs(ref), a.Thread) +
			when(a.IncludeResolved, "--include-resolved") + when(a.Body != nil && a.Then == verify.Resolve, "--resolve") +
			when(a.Reason != "", "--reason "+string(a.Reason))
		if a.Body != nil {
			command += " " + bodyArgs(a.Body.Text) + when(isUntrusted(a), "--untrusted") + when(a.Again, "--again")
		}
		commands = append(commands, command)
	}
	return commands
}

func (a *app) pickThread(threads []*github.Thread) (*github.Thread, error) {
	choices := make([]string, len(threads))
	for i, t := range threads {
		width := max(a.io.Width-3, 30)
		choices[i] = text.Excerpt(text.Printable(t.Handle()+" "+text.Tail(t.Location(), width/3)+" "+review.Gist(t.First())), width)
	}
	i, err := a.io.Pick("Which thread?", choices)
	return threads[i], err
}
