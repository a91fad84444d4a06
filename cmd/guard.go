package cmd

import (
	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"
)

func newGuardCmd(a *app) *cobra.Command {
	return newGroupCmd(&cobra.Command{
		Use:   "guard",
		Short: "Hold a coding agent's own shell commands to the same rules",
		Long: heredoc.Doc(`
			Hold a coding agent's own shell commands to the same rules.

			The guard is a hook that Claude Code, Codex, Copilot CLI, Gemini CLI, OpenCode
			and Cursor run before each command. It denies a dangerous GitHub write and tells
			the agent what to run instead. It catches mistakes; it is not a sandbox.`),
		Example: examples(`
			$ gh safe guard install
			$ gh safe guard doctor
			$ gh safe guard explain 'gh pr comment 7 -b hi >/dev/null'`),
	},
		newGuardHookCmd(a),
		newGuardInstallCmd(a),
		newGuardUninstallCmd(a),
		newGuardDoctorCmd(a),
		newGuardExplainCmd(a),
		newGuardSelftestCmd(a),
	)
}
