package cmd

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gh-safe/internal/guard"
)

// The guard has its own table of gh safe's writes and of their flags.
func TestTheGuardKnowsEveryCommand(t *testing.T) {
	dir := t.TempDir()
	writes := func(words ...string) bool {
		return len(guard.Explain(t.Context(), guard.Call{Command: strings.Join(words, " "), Dir: dir}).Writes) > 0
	}
	visit(newQuietRoot(), func(cmd *cobra.Command) {
		// Only a write has both a plan and receipts.
		isWrite := cmd.Flag("dry-run") != nil && cmd.Flag("json") != nil
		path := cmd.CommandPath()
		for _, name := range append([]string{cmd.Name()}, cmd.Aliases...) {
			if command := strings.TrimSuffix(path, cmd.Name()) + name; writes(command) != isWrite {
				t.Errorf("%s: is a write is %t, but not to the guard", command, isWrite)
			}
		}
		if !isWrite {
			return
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			for _, flag := range []string{"--" + f.Name, "-" + f.Shorthand} {
				// A flag that takes a value takes --help for one.
				if takesValue := f.NoOptDefVal == ""; flag != "-" && writes(path, flag, "--help") != takesValue {
					t.Errorf("%s %s: takes a value is %t, but not to the guard", path, flag, takesValue)
				}
			}
		})
	})
}
