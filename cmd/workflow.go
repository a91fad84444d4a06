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

			An agent reads strangers' text, so its job gets the model key and a read-only
			token. What it makes leaves as a file, and a second job, which has no model
			key, posts the report or applies the patch.`),
		Example: examples(`
			$ gh safe workflow init
			$ gh safe workflow generate
			$ gh safe workflow check`),
	}, newWorkflowInitCmd(a), newWorkflowGenerateCmd(a), newWorkflowCheckCmd(a), newWorkflowStepCmd(a))
}
