package cmd

import (
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

type allowOptions struct {
	words    []string
	duration time.Duration
	revoke   bool
}

func newAllowCmd(a *app) *cobra.Command {
	var opts allowOptions
	cmd := &cobra.Command{
		Use:   "allow [GRANT...]",
		Short: "Say yes to something that was refused, or list the grants",
		Long: heredoc.Doc(`
			Say yes to something that gh safe or the guard refused. Run it in your own
			terminal, in the project's directory. It applies at once, also to an agent
			that is already running. An agent may not run it.

			A GRANT is one of these:
			  OWNER/REPO    write to that repository
			  OWNER/REPO#N  write to that one issue or pull request
			  OWNER/*       write to that owner's repositories, and to the organization
			  skip-hooks    skip git's hooks, as --no-verify does
			  admin         delete, transfer or publish a repository, or remove its
			                branch protection

			The grant belongs to the project's origin, so it holds in every clone. It
			is stored outside the checkout, and it expires. For a grant that stays,
			run: git config --add gh-safe.allow GRANT

			With no GRANT, this lists every grant in force and where it comes from.`),
		Example: examples(`
			$ gh safe allow OWNER/REPO
			$ gh safe allow skip-hooks --for 30m
			$ gh safe allow
			$ gh safe allow OWNER/REPO --revoke`),
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.words = origin.GrantWords(args...)
			if len(opts.words) == 0 && (len(args) > 0 || cmd.Flags().Changed("for")) {
				return exit.Failed.Errorf("no grant is named").Hint("name one: gh safe allow OWNER/REPO")
			}
			if opts.duration < time.Second {
				return exit.Failed.Errorf("--for must be a second or more").Hint("to end a grant, use --revoke")
			}
			return a.runAllow(cmd.Context(), opts)
		},
	}
	cmd.Flags().DurationVar(&opts.duration, "for", 8*time.Hour, "How long the grant lasts, as a `duration` such as 30m or 72h")
	cmd.Flags().BoolVar(&opts.revoke, "revoke", false, "End the named grants, or all that this command gave the project")
	cmd.MarkFlagsMutuallyExclusive("for", "revoke")
	return cmd
}

func (a *app) runAllow(ctx context.Context, opts allowOptions) error {
	checkout, err := origin.Open(ctx, "")
	if err != nil {
		return err
	}
	grants, err := parseGrants(checkout, opts.words)
	if err != nil {
		return err
	}
	switch {
	case opts.revoke:
		return a.revokeGrants(ctx, checkout, grants)
	case len(grants) == 0:
		return a.listGrants(checkout)
	}
	until := time.Now().Add(opts.duration)
	if err := checkout.Allow(ctx, until, grants...); err != nil {
		return err
	}
	for _, grant := range grants {
		fmt.Fprintf(a.io.Out, "%s %s for work in %s, until %s\n", a.io.Green("allowed"), grant, projectName(checkout), showExpiry(until))
	}
	return nil
}

func parseGrants(checkout *origin.Checkout, words []string) (grants []origin.Grant, err error) {
	grants = make([]origin.Grant, len(words))
	for i, word := range words {
		if grants[i], err = origin.ParseGrant(word, checkout.Host()); err != nil {
			return nil, err
		}
	}
	return grants, nil
}

func (a *app) listGrants(checkout *origin.Checkout) error {
	held, ignored := checkout.Grants()
	for _, problem := range ignored {
		fmt.Fprintln(a.io.Err, "ignored:", text.Printable(problem))
	}
	if len(held) == 0 {
		fmt.Fprintln(a.io.Out, "no grants for work in", projectName(checkout))
	}
	table := tabwriter.NewWriter(a.io.Out, 0, 0, 2, ' ', 0)
	for _, h := range held {
		source := string(h.Source)
		if !h.Expires.IsZero() {
			source += ", until " + showExpiry(h.Expires)
		}
		fmt.Fprintf(table, "%s\tfrom %s\n", h.Grant, source)
	}
	return table.Flush()
}

// revokeGrants fails if a named grant is still in force afterwards, because the
// person would otherwise believe that it has ended.
func (a *app) revokeGrants(ctx context.Context, checkout *origin.Checkout, grants []origin.Grant) error {
	removed, err := checkout.Revoke(ctx, grants...)
	if err != nil {
		return err
	}
	for _, grant := range removed {
		fmt.Fprintln(a.io.Out, a.io.Green("revoked"), grant)
	}
	if len(removed) == 0 {
		fmt.Fprintln(a.io.Out, "unchanged: no such grant is stored for work in", projectName(checkout))
	}
	if len(grants) == 0 {
		return a.listGrants(checkout)
	}
	held, _ := checkout.Grants()
	for _, grant := range grants {
		for _, h := range held {
			if h.Covers(grant) {
				return exit.Failed.Errorf("%s is still allowed, by %s from %s", grant, h.Grant, h.Source).Hint("%s", howToEnd(h))
			}
		}
	}
	return nil
}

func howToEnd(h origin.Held) string {
	switch h.Source {
	case origin.FromStore:
		return "end that grant too: gh safe allow --revoke " + text.Quote(h.NameOn(""))
	case origin.FromSetting:
		return "take it out of the file that this shows: git config --show-origin --get-all " + origin.GrantSetting
	}
	return "unset " + origin.GrantVariable + ", and restart the agents that were started with it"
}

func projectName(checkout *origin.Checkout) string {
	if repo, ok := checkout.Origin(); ok {
		return repo.String()
	}
	return text.Printable(checkout.Project()) + " (which has no origin)"
}

func showExpiry(t time.Time) string { return t.Local().Format("2006-01-02 15:04 MST") }
