package cmd

import (
	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"
)

func newPatchCmd(a *app) *cobra.Command {
	return newGroupCmd(&cobra.Command{
		Use:   "patch",
		Short: "Carry a change from a job that cannot write to one that can",
		Long: heredoc.Doc(`
			Carry a change from a job that cannot write to one that can.

			The agent's job has a model key and no write access, and creates one file. A
			second job has write access and no model key, and applies that file.`),
		Example: examples(`
			$ gh safe patch create --output change.patch --title 'Update the docs'
			$ gh safe patch apply change.patch --name docs`),
	}, newPatchCreateCmd(a), newPatchApplyCmd(a))
}
