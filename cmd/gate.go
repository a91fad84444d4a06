package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/lanes/gate"
	"gh-safe/origin"
)

type gateOptions struct {
	event  string
	policy gate.Policy
}

func newGateCmd(a *app) *cobra.Command {
	opts := gateOptions{policy: gate.DefaultPolicy()}
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Decide what a comment lets an agent do",
		Long: heredoc.Doc(`
			Decide what a comment on a pull request lets an agent do.

			The gate reads the job's event, which is a comment in a conversation or in a
			review thread. It answers with one of three modes:

			  skip   Nobody has called the agent. That is so if the event is no new comment
			         on a pull request, or the comment lacks the trigger as a whole word.
			         It is also so if the comment's author, GITHUB_ACTOR or
			         GITHUB_TRIGGERING_ACTOR has too low a role and is not in --allow-user.
			  write  The agent may change the code. The comment's last line must be the
			         approval phrase, in any letter case, with at most one . or ! after it.
			         "PHRASE at SHA" approves only that commit. A re-run of the job may
			         write only with that form.
			  read   The agent may only answer. This is the mode for any other call, and
			         for every call in a review thread.

			It prints mode, pr, head-sha and head-ref as name=value lines, and appends them
			to GITHUB_OUTPUT. With skip, the last three are empty. It gives its reason on
			standard error.

			With --issues, a comment on an issue counts too. Then pr is empty, and head-sha
			is GITHUB_SHA on the default branch.

			It refuses a pull request from a fork, a closed one, and an approval of another
			commit. It then exits 3 and prints no mode.

			To try a comment before the workflow is merged, run this in the checkout with
			--event and a file such as:

			  {"action": "created", "issue": {"number": 7, "pull_request": {}},
			   "comment": {"user": {"login": "LOGIN"}, "body": "@claude explain this"}}`),
		Example: examples(`
			$ gh safe gate
			$ gh safe gate --event event.json --min-role write`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return summarize(runGate(cmd.Context(), a, &opts)) },
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.event, "event", "", "Read the event from `file`, or standard input with -, instead of GITHUB_EVENT_PATH")
	flags.StringVar(&opts.policy.Trigger, "trigger", opts.policy.Trigger, "The `word` that calls the agent")
	flags.StringVar(&opts.policy.Phrase, "phrase", opts.policy.Phrase, "The `text` that approves writing")
	addChoiceFlag(cmd, &opts.policy.MinRole, "min-role", "The least role that may call the agent", github.Roles()...)
	flags.StringSliceVar(&opts.policy.Allowed, "allow-user", nil, "Also allow these `logins`, whatever their role")
	flags.BoolVar(&opts.policy.Issues, "issues", false, "Also accept comments on issues")
	return cmd
}

func runGate(ctx context.Context, a *app, opts *gateOptions) error {
	file := cmp.Or(opts.event, os.Getenv("GITHUB_EVENT_PATH"))
	if file == "" {
		return exit.Failed.Errorf("there is no event: GITHUB_EVENT_PATH is not set").
			Hint("outside Actions, give one with --event FILE; for an example, see: gh safe gate --help")
	}
	content, err := a.io.ReadFile(file, gate.MaxEvent)
	if err != nil {
		return err
	}
	event, err := gate.ParseEvent(content)
	if err != nil {
		return err
	}
	checkout, err := origin.Open(ctx, "")
	if err != nil {
		return err
	}
	decision, err := opts.policy.Decide(ctx, event, gate.RunFromEnv(), checkout, github.Options{Notify: a.io.Notice})
	if err != nil {
		return err
	}
	a.io.Notice(fmt.Sprintf("%s: %s", decision.Mode, decision.Reason))
	fmt.Fprint(a.io.Out, decision.Outputs())
	return appendToRunnerFile("GITHUB_OUTPUT", decision.Outputs())
}
