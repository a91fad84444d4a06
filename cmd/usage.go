package cmd

import (
	"errors"
	"fmt"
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

// checkUsage runs before every command. An empty value is what an unset shell
// variable gives, and must not be taken for "use the default".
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
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if len(values) == 0 || slices.Contains(values, "") {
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
		if !isList && flag.Value.Type() != "strings" && flag.NoOptDefVal == "" {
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

// A choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

// addChoiceFlag adds a flag whose default is what value holds now.
func addChoiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, allowed ...T) {
	c := choice[T]{value, allowed}
	cmd.Flags().Var(c, name, usage+": {"+strings.Join(c.words(), "|")+"}")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words(), cobra.ShellCompDirectiveNoFileComp)))
}

func (c choice[T]) Type() string   { return "string" }
func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.allowed, T(word)) {
		return fmt.Errorf("choose from %s", strings.Join(c.words(), ", "))
	}
	*c.value = T(word)
	return nil
}

func (c choice[T]) words() []string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return words
}

// A choices is a flag that takes some of a few words, repeated or with commas.
type choices[T ~string] struct {
	values  *[]T
	allowed []T
}

// addChoicesFlag adds a flag that collects its words in values.
func addChoicesFlag[T ~string](cmd *cobra.Command, values *[]T, name, usage string, allowed ...T) {
	words := choice[T]{allowed: allowed}.words()
	cmd.Flags().Var(choices[T]{values, allowed}, name, usage+": {"+strings.Join(words, "|")+"}")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func (c choices[T]) Type() string   { return "strings" }
func (c choices[T]) String() string { return strings.Join(choice[T]{allowed: *c.values}.words(), ",") }

func (c choices[T]) Set(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		var value T
		if err := (choice[T]{&value, c.allowed}).Set(strings.TrimSpace(word)); err != nil {
			return err
		}
		*c.values = append(*c.values, value)
	}
	return nil
}
