package cmd

import (
	"errors"
	"slices"
	"strings"

	"github.com/MakeNowJust/heredoc/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gh-safe/internal/exit"
)

// examples indents a command's examples as cobra indents its flags.
func examples(doc string) string {
	indented := "  " + strings.ReplaceAll(heredoc.Doc(doc), "\n", "\n  ")
	return strings.ReplaceAll(indented, "\n  \n", "\n\n")
}

// usageError adds the way to the help to a mistake on the command line.
func usageError(cmd *cobra.Command, err error) error {
	if _, ok := errors.AsType[*exit.Error](err); ok || err == nil {
		return err
	}
	return exit.Failed.Errorf("%w", err).Hint("see: %s --help", cmd.CommandPath())
}

// withUsage makes one of cobra's argument checks report a [usageError].
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		return usageError(cmd, check(cmd, args))
	}
}

// newGroupCmd makes cmd a parent of other commands. Cobra alone would answer
// a misspelt one with the help and exit 0, which reads as "done".
func newGroupCmd(cmd *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(commands...)
	cmd.Args = cobra.ArbitraryArgs
	cmd.SuggestionsMinimumDistance = 2
	cmd.FParseErrWhitelist.UnknownFlags = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		err := exit.Failed.Errorf("unknown command %q", args[0])
		for _, name := range cmd.SuggestionsFor(args[0]) {
			err.Hint("did you mean: %s %s", cmd.CommandPath(), name)
		}
		return err.Hint("see: %s --help", cmd.CommandPath())
	}
	return cmd
}

// checkUsage runs before every command, and refuses empty arguments and flag values. An
// unset shell variable gives an empty value, and that must not be taken to mean "use the
// default".
func checkUsage(cmd *cobra.Command, args []string) error {
	if cmd.Name() == cobra.ShellCompRequestCmd {
		return nil // the word being completed may be empty
	}
	var empty string
	if slices.Contains(args, "") {
		empty = "an argument"
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.NoOptDefVal != "" {
			return // a switch
		}
		if values := valuesOf(flag); len(values) == 0 || slices.Contains(values, "") {
			empty = "the value of --" + flag.Name
		}
	})
	if empty != "" {
		return exit.Failed.Errorf("%s is empty", empty).Hint("if it comes from a shell variable, check that the variable is set")
	}
	if err := cmd.ValidateRequiredFlags(); err != nil {
		return usageError(cmd, err)
	}
	return usageError(cmd, cmd.ValidateFlagGroups())
}

// refuseRepeats makes it an error to give a flag two values. Otherwise the last
// would win, and --thread A --thread B would report success with A left open.
func refuseRepeats(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		_, isList := flag.Value.(pflag.SliceValue)
		isChoices, isSwitch := flag.Value.Type() == "strings", flag.NoOptDefVal != ""
		if !isList && !isChoices && !isSwitch {
			flag.Value = &onceOnly{Value: flag.Value}
		}
	})
}

type onceOnly struct {
	pflag.Value
	given *string
}

func (v *onceOnly) Set(value string) error {
	if v.given != nil && *v.given != value {
		return errors.New("it can be given only once")
	}
	v.given = &value
	return v.Value.Set(value)
}

func valuesOf(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}
