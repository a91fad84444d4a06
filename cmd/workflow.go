package cmd

import (
	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"
)

func newWorkflowCmd(a *app) *cobra.Command {
	return newGroupCmd(&cobra.Command{
		Use:   "workflow",
		Short: "Generate and check workflows whose agents cannot write",
		Long: heredoc.Doc(`
			Generate and check workflows whose agents cannot write.

			An agent reads strangers' text, so its job has a read-only token, and the agent
			runs in a sandbox that does not have the model key. What it makes leaves as a
			file. A second job, which runs no model, posts the report or applies the patch.`),
		Example: examples(`
			$ gh safe workflow init
			$ gh safe workflow generate
			$ gh safe workflow check`),
	}, newWorkflowInitCmd(a), newWorkflowGenerateCmd(a), newWorkflowCheckCmd(a), newWorkflowStepCmd(a))
}
