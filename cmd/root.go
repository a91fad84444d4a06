// Package cmd is the command line: one file per command, with its flags, its
// help and its printing. Decisions belong to the packages that it calls.
package cmd

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/ui"
	"gh-safe/internal/version"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// Help lists commands in the order that they are used in.
func init() { cobra.EnableCommandSorting = false }

// An app holds the streams and the state that all commands share.
type app struct {
	io      *ui.IO
	output  checkedWriter  // behind io.Out
	targets *target.Finder // see [app.finder]

	// receipts are those of the write that the command made, if it made one.
	receipts []protocol.Receipt

	// exitCode is for a command that succeeds and passes on another program's code.
	exitCode exit.Code
}

// Main runs the command that the process was started with and returns its
// exit code.
func Main() int {
	args := os.Args[1:]
	// The hook runs before every command of an agent's, so it does not pay for
	// setting up the other commands, or for signals.
	if len(args) > 1 && args[0] == "guard" && args[1] == "hook" {
		a := &app{io: ui.System(context.Background())}
		root, guard := newBareRootCmd(a), &cobra.Command{Use: "guard"}
		guard.AddCommand(newGuardHookCmd(a))
		root.AddCommand(guard)
		return int(a.run(context.Background(), root, args))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first Ctrl-C lets a command say where it stopped; a second one kills.
	context.AfterFunc(ctx, stop)
	// A reader that goes away, such as head, must not end a job halfway.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	return int(Run(ctx, ui.System(ctx), nil, args))
}

// Run runs one command line on the given streams. With a nil finder, it works in the
// current directory's checkout and reaches GitHub as gh's settings say.
func Run(ctx context.Context, streams *ui.IO, finder *target.Finder, args []string) exit.Code {
	a := &app{io: streams, targets: finder, output: checkedWriter{to: streams.Out}}
	streams.Out = &a.output
	return a.run(ctx, newRootCmd(a), args)
}

// A checkedWriter remembers its first error, so that no command has to check each
// line that it prints.
type checkedWriter struct {
	to  io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func (a *app) run(ctx context.Context, root *cobra.Command, args []string) exit.Code {
	err := execute(ctx, root, args)
	a.io.Progress("")
	if errors.Is(err, context.Canceled) && exit.CodeOf(err) != exit.Unconfirmed {
		err = exit.Interrupted.Errorf("interrupted")
	}
	if failure := a.output.err; failure != nil && (err == nil || errors.Is(err, failure)) {
		err = exit.Failed.Errorf("cannot write to standard output: %w", failure).Hint("the output is incomplete; send it somewhere that takes all of it")
	}
	if err == nil {
		return a.exitCode
	}
	hintMeanings(err)
	exit.Print(a.io.Err, err)
	return exit.CodeOf(err)
}

func execute(ctx context.Context, root *cobra.Command, args []string) error {
	root.SetArgs(args)
	if cmd, _, err := root.Find(args); err == nil {
		refuseRepeats(cmd)
	}
	return root.ExecuteContext(ctx)
}

func newRootCmd(a *app) *cobra.Command {
	root := newBareRootCmd(a)
	addGroup(root, "Take a pull request to its merge",
		newCreateCmd(a), newRequestReviewCmd(a), newWaitCmd(a), newStatusCmd(a), newPushCmd(a), newBatchCmd(a), newMergeCmd(a),
	)
	addGroup(root, "Answer and review",
		newThreadsCmd(a), newReplyCmd(a), newResolveCmd(a), newUnresolveCmd(a), newCommentCmd(a),
		newReviewCmd(a), newEditCommentCmd(a), newDeleteCommentCmd(a),
	)
	addGroup(root, "Keep an agent to the rules", newGuardCmd(a), newRunCmd(a), newAllowCmd(a), newLogCmd(a))
	addGroup(root, "Run agents in GitHub Actions (lanes)", newGateCmd(a), newPatchCmd(a), newWorkflowCmd(a))
	root.AddCommand(newCompletionCmd(a), newCompleteGHCmd(a), newAskAboutSSHCmd())
	return root
}

func newBareRootCmd(a *app) *cobra.Command {
	root := newGroupCmd(&cobra.Command{
		Use:         "gh-safe",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "gh safe"},
		Short:       "Write to GitHub safely: the right repository, once, confirmed",
		Long: heredoc.Doc(`
			Write to GitHub safely: the right repository, once, confirmed.

			gh safe writes only to this checkout's origin. It looks up each target on
			GitHub, so you never type an id. It prints GitHub's response to each write,
			then checks that the result is there. Running a command again repeats nothing.

			Words that the help uses:
			  origin   the repository of the git remote named origin
			  head     the latest commit of a pull request
			  handle   the short name of a review thread, such as 3f2a9c1
			  digest   the summary of a pull request that "gh safe status" prints
			  receipt  the line that says what became of one write
			  grant    a person's permission, such as to write to another repository
			  lane     a GitHub Actions workflow that runs an agent without a write token

			Exit codes:
			  0  done and confirmed, or there was nothing to do
			  1  bad usage or input, or GitHub said no; nothing changed
			  3  refused by a safety check; no write was sent
			  4  not logged in, or bad credentials
			  5  a write was sent, but the job is not fully confirmed; run the printed command
			  6  the reviewer declined to review
			  7  a check failed
			  8  wait ran out of time`),
		Example: examples(`
			$ gh safe status
			$ gh safe reply --path retry.go --line 12 -b 'Fixed.' --resolve
			$ gh safe request-review --wait`),
		Version:           version.String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: checkUsage,
	})
	root.SetIn(a.io.In)
	root.SetOut(a.io.Out)
	root.SetErr(a.io.Err)
	root.SetFlagErrorFunc(usageError)
	return root
}

// addGroup adds commands under a heading of the help.
func addGroup(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		parent.AddCommand(cmd)
	}
}
