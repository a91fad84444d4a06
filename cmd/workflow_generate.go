package cmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"

	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/workflow"
	"gh-safe/internal/text"
	"gh-safe/internal/ui"
)

func newWorkflowGenerateCmd(a *app) *cobra.Command {
	var checkOnly bool
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Write a workflow for each agent of the manifest",
		Long: heredoc.Doc(`
			Write .github/workflows/gh-safe-NAME.yml for each agent of .github/gh-safe.yml,
			and remove those of agents that are gone. Each passes "workflow check" before
			any is written. A file whose first line does not say that it was generated is
			never replaced or removed.

			The manifest has "version: 1", "install" (repository, version, sha256) and
			"agents", by name. An agent's keys:

			  trigger          pull_request, schedule, manual or comment
			    paths          pull_request: run only if one of these changed
			    cron           schedule: when, in UTC
			    mention        comment: the word that calls the agent (default: @NAME)
			    phrase         comment: the last line that approves a write
			    min-role       comment: admin (default), maintain or write
			    allow-users    comment: logins that may call it whatever their role
			    issues         comment: true also answers comments on issues
			  engine           claude, codex, copilot or command
			    model          the engine's name for a model
			    engine-version the engine's version on npm
			    command        command: a script; prompt on stdin, answer on stdout
			  secrets          the repository secret with the key; a command may have several,
			                   each as NAME: HOST if it has hosts
			  hosts            what the engine and the check may reach; confines a command
			  setup            a script that runs before the engine, with the network
			  environment      the Actions environment that holds the secrets
			  timeout-minutes  for the job; with check, for each step (default: 30)
			  prompt           the task; or prompt-file, a path from the repository's root
			  output           report (default), review, or patch (default for comment)
			    issue          report, on schedule or manual: the issue to comment on
			    check          patch: a script that tests the change; a failure gives a draft
			    title          patch: of the commit and the pull request
			    push-to-pr     patch: true commits to the branch under review
			    allow-paths    patch: protected paths and key fixtures that it may change
			    exclude        patch: paths that stay out of it`),
		Example: examples(`
			$ gh safe workflow generate

			# In CI: exit 1 if someone forgot to generate
			$ gh safe workflow generate --check`),
		Args: withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runWorkflowGenerate(cmd.Context(), a.io, checkOnly)
		},
	}
	cmd.Flags().BoolVar(&checkOnly, "check", false, "Write nothing, and exit 1 if a workflow is stale")
	return cmd
}

func runWorkflowGenerate(ctx context.Context, s *ui.IO, checkOnly bool) error {
	project, err := workflow.Find(ctx)
	if err != nil {
		return err
	}
	m, err := project.Manifest()
	if err != nil {
		return err
	}
	files, err := project.Plan(m)
	if err == nil && checkOnly {
		err = workflow.CheckCurrent(files)
	}
	if err != nil {
		return err
	}

	for _, file := range files {
		if err := project.Sync(file); err != nil {
			return err
		}
		fmt.Fprintln(s.Out, syncedAs(s, file.State), project.Path(file.Path))
	}
	if len(files) == 0 {
		fmt.Fprintln(s.Out, manifest.Path, "has no agents")
		return nil
	}
	printSetupSteps(s, files)
	noteUnpinned(s, m.Install)
	return nil
}

func syncedAs(s *ui.IO, state workflow.State) string {
	switch state {
	case workflow.Missing:
		return s.Green("created")
	case workflow.Stale:
		return s.Green("updated")
	case workflow.Orphaned:
		return s.Yellow("removed")
	}
	return s.Faint("unchanged")
}

// printSetupSteps lists what the new workflows need from the repository.
func printSetupSteps(s *ui.IO, files []workflow.File) {
	var steps []string
	opensPulls := false
	for _, file := range files {
		if file.State != workflow.Missing {
			continue
		}
		agent := file.Agent
		for _, secret := range workflow.Secrets(agent) {
			command := "gh secret set " + secret.Name
			if agent.Environment != "" {
				command += " --env " + text.Quote(agent.Environment)
			}
			steps = append(steps, "store the key, if it is not there yet: "+s.Cyan(command))
		}
		opensPulls = opensPulls || agent.OpensPulls()
	}
	if opensPulls {
		steps = append(steps, `turn on "Allow GitHub Actions to create and approve pull requests" in Settings > Actions > General`)
	}
	slices.Sort(steps)
	for _, step := range slices.Compact(steps) {
		fmt.Fprintln(s.Out, "next:", step)
	}
}
