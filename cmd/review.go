package cmd

import (
	"context"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/entries"
	"gh-safe/internal/exit"
	"gh-safe/internal/finding"
	"gh-safe/internal/github"
	"gh-safe/verify"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

type reviewOptions struct {
	writeFlags
	comment, approve, requestChanges bool

	body       bodyFlags
	file, head string
}

func newReviewCmd(a *app) *cobra.Command {
	var opts reviewOptions
	cmd := &cobra.Command{
		Use:   "review [<pr>] {--comment | --approve | --request-changes} [-b <text> | -F <file>] [--file <findings>]",
		Short: "Review a pull request, with comments on lines of its diff",
		Long: heredoc.Doc(`
			Submit one review with all its comments, or nothing.

			The findings file is a JSON array or JSON Lines. Each finding has these keys:

			  path        the file, as the diff names it
			  line        the line; without one, the finding goes into the review's body
			  startLine   the first line of a range that ends at line
			  side        RIGHT (the default) or, for deleted lines, LEFT
			  body        the comment
			  suggestion  the text that should replace the lines

			Every line is checked against the diff first. If one is not in it, nothing is
			sent, and the lines that are possible are listed.

			gh safe refuses the review if the commit that you reviewed is no longer the
			pull request's latest. Name that commit with --head. In a checkout of the pull
			request, the default is the commit that is checked out.

			Running it again is safe: findings that this account has posted are left out.

			Use --untrusted, with --comment, for a review that a model wrote. Mentions,
			closing keywords, slash commands, images and HTML in it then have no effect.
			A finding outside the diff moves into the review's body.`) + pullHelp,
		Example: examples(`
			$ gh safe review 7 --approve
			$ gh safe review 7 --request-changes -b 'The loop never ends.' --file findings.json
			$ echo '{"path": "retry.go", "line": 12, "body": "This can be nil."}' | gh safe review --comment --file -`),
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return runReview(cmd, a, &opts, args) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&opts.comment, "comment", "c", false, "Comment without a verdict")
	flags.BoolVarP(&opts.approve, "approve", "a", false, "Approve the pull request")
	flags.BoolVarP(&opts.requestChanges, "request-changes", "r", false, "Request changes")
	opts.body.addFlags(cmd)
	flags.StringVar(&opts.file, "file", "", "Read the `findings` from this file, or from standard input with -")
	flags.StringVar(&opts.head, "head", "", "The `commit` that was reviewed")
	addUntrustedFlag(cmd, &opts.body.untrusted)
	opts.addFlags(cmd)
	return cmd
}

func runReview(cmd *cobra.Command, a *app, opts *reviewOptions, args []string) error {
	review, err := opts.read(a)
	if err != nil {
		return err
	}
	// The command that finishes the job must not review a later commit.
	var result verify.ReviewResult
	opts.finish = func(ref target.Ref) []string {
		return []string{a.sameCommand(cmd, ref, "head") + " --head " + result.Commit}
	}
	return a.write(cmd, &opts.writeFlags, func(ctx context.Context, s *protocol.Session) (protocol.Result, error) {
		result, err = verify.Review(ctx, s, opts.target(args), verify.ReviewOptions{Review: review, Head: opts.head})
		return result.Result, err
	})
}

func (o *reviewOptions) read(a *app) (review finding.Review, err error) {
	review.Untrusted = o.body.untrusted
	switch {
	case o.comment && !o.approve && !o.requestChanges:
		review.Verdict = github.Commented
	case o.approve && !o.comment && !o.requestChanges:
		review.Verdict = github.Approved
	case o.requestChanges && !o.comment && !o.approve:
		review.Verdict = github.ChangesRequested
	default:
		return review, exit.Failed.Errorf("a review needs exactly one verdict").Hint("use one of --comment, --approve and --request-changes")
	}
	if o.file == "-" && o.body.file == "-" {
		return review, exit.Failed.Errorf("the text and the findings cannot both come from standard input").Hint("put one of them in a file")
	}

	if o.body.given() {
		body, err := o.body.read(a.io)
		if err != nil {
			return review, err
		}
		// Other commands take their entries with -F.
		if findings, err := finding.Parse(body.Text); o.file == "" && err == nil && len(findings) > 0 {
			return review, exit.Failed.Errorf("the text is a list of findings, and would be posted as raw JSON").Hint("give findings with --file FILE")
		}
		review.Summary = body.Text
	}
	if o.file == "" {
		return review, nil
	}
	content, err := a.io.ReadFile(o.file, entries.MaxSize)
	if err == nil {
		review.Findings, err = finding.Parse(content)
	}
	return review, err
}
