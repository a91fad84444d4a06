package scenario

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"gh-safe/internal/testing/fakehub"
)

// This file has the words for what decides whether a pull request is ready.

func (l *line) checkWord() *cobra.Command {
	var check fakehub.Check
	var annotations []string
	cmd := word("check NAME STATE", "Report a check on the head: success, failure, in-progress and so on. A finished run stays on the list", l.onPull(func(pull *fakehub.Pull, args []string) error {
		check.Name, check.State, check.Log = args[0], constant(args[1]), unescape(check.Log)
		for i, message := range annotations {
			check.Annotations = append(check.Annotations, fakehub.Annotation{Path: "a.go", Line: i + 1, Message: unescape(message)})
		}
		pull.AddCheck(check)
		return nil
	}))
	cmd.Flags().StringVar(&check.URL, "url", "", "where its details are")
	cmd.Flags().BoolVar(&check.Legacy, "status", false, "a commit status, not a check run")
	cmd.Flags().StringVar(&check.Workflow, "workflow", "", "the workflow's `NAME`, by default CI")
	cmd.Flags().StringVar(&check.App, "app", "", "the `SLUG` of the app that runs it, if that is not Actions")
	cmd.Flags().StringVar(&check.Summary, "summary", "", "what it says about its result")
	cmd.Flags().StringVar(&check.Log, "log", "", "the `CONTENT` of the job's log")
	cmd.Flags().StringArrayVar(&annotations, "annotation", nil, "a `MESSAGE` for the next line of a.go")
	return cmd
}

func (l *line) reactWord() *cobra.Command {
	return word("thumbs-up LOGIN", "React to the pull request", l.onPull(func(pull *fakehub.Pull, args []string) error {
		l.Hub.React(&pull.Post, l.login(args[0]), "THUMBS_UP")
		return nil
	}))
}

func (l *line) rewriteWord() *cobra.Command {
	return word("rewrite LOGIN BODY", "Edit the first comment that LOGIN wrote in the conversation", l.onIssue(func(issue *fakehub.Issue, args []string) error {
		login, err := l.login(args[0]), errors.New("no such comment")
		l.Hub.Edit(func() {
			for _, c := range issue.Comments {
				if c.Author == login && err != nil {
					c.Body, c.Edited, err = unescape(args[1]), time.Now(), nil
				}
			}
		})
		return err
	}))
}

func (l *line) mergeStateWord() *cobra.Command {
	return word("merge-state [STATE]", "Set what GitHub thinks of merging: blocked, behind, dirty or unknown", l.onPull(func(pull *fakehub.Pull, args []string) error {
		return l.edit(func() { pull.MergeState = constant(args[0]) })
	}))
}

func (l *line) withholdWord() *cobra.Command {
	return word("withhold [WHAT...]", "Keep the token from reading the rollup of checks, or actions; or from nothing", func(args []string) error {
		withheld, err := among([]fakehub.Withheld{fakehub.Rollup, fakehub.Actions}, args...)
		l.Hub.Edit(func() { l.Hub.Unreadable = withheld })
		return err
	})
}
