package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
	"gh-safe/internal/writelog"
	"gh-safe/origin"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// commentURLHelp explains the argument of edit-comment and delete-comment.
const commentURLHelp = `

<url> is the comment's link, from a receipt, from "gh safe log", or from "Copy
link" on GitHub. The comment must be this account's, in origin or a granted
repository. It can be in a conversation or in a review thread.`

type editCommentOptions struct {
	writeFlags
	body bodyFlags
}

func newEditCommentCmd(a *app) *cobra.Command {
	var opts editCommentOptions
	cmd := &cobra.Command{
		Use:   "edit-comment <url> {-b <text> | -F <file>}",
		Short: "Replace the text of one of your comments",
		Long: heredoc.Doc(`
			Replace the text of one of your comments, and confirm the new text.

			The log keeps the old text. So does the comment's edit history on GitHub,
			which others can read: to take back a secret, delete the comment.`) + commentURLHelp,
		Example: examples(`
			$ gh safe edit-comment 'https://github.com/acme/widgets/pull/7#issuecomment-3000000001' -b 'The fix.'`),
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runEditComment(cmd, a, &opts, args[0]) },
	}
	opts.body.addFlags(cmd)
	opts.addOutputFlags(cmd)
	return cmd
}

func runEditComment(cmd *cobra.Command, a *app, opts *editCommentOptions, url string) error {
	comment, err := target.ParseCommentURL(url)
	if err != nil {
		return err
	}
	body, err := opts.body.read(a.io)
	if err != nil {
		return err
	}
	return a.changeComment(cmd, &opts.writeFlags, comment, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		return verify.EditComment(ctx, s, verify.EditOptions{Comment: comment, Body: body})
	})
}

// changeComment is [app.write] for a command that takes a comment's link. The log shows
// links of every repository, so a person may well be in the wrong directory. They are
// pointed to the right one. An agent is not, because it must keep to its own checkout.
func (a *app) changeComment(cmd *cobra.Command, f *writeFlags, comment target.CommentURL, run func(context.Context, *protocol.Session) (protocol.Result, error)) error {
	err := a.write(cmd, f, run)
	refusal, ok := errors.AsType[*exit.Error](err)
	if !ok || refusal.Code != exit.Refused || !a.io.Terminal || writelog.CallingAgent() != "" || a.targets == nil {
		return err
	}
	repo, number, _ := target.ParseURL(comment.URL)
	if a.targets.Checkout.CheckItem(origin.Item{Repo: repo, Number: number}) == nil {
		return err
	}
	if dir := loggedCheckout(cmd.Context(), repo); dir != "" {
		refusal.Hints = nil // They ask for a grant, which is not needed there.
		refusal.Hint("run it again in your checkout of %s: cd %s", repo, text.Quote(dir))
	}
	return err
}

// loggedCheckout returns the last directory in the log whose origin is repo, or "".
func loggedCheckout(ctx context.Context, repo origin.Repo) string {
	logged, _ := writelog.Read(writelog.Filter{Repository: repo.FullName()}) // It is only for a hint.
	tried := map[string]bool{"": true}
	for _, e := range slices.Backward(logged.Entries) {
		if tried[e.Directory] {
			continue
		}
		tried[e.Directory] = true
		if checkout, err := origin.Open(ctx, e.Directory); err == nil && checkout.IsOrigin(repo) {
			return e.Directory
		}
	}
	return ""
}
