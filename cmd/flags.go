package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spf13/pflag"
)

// A choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

// addChoiceFlag adds a flag whose default is what value holds now.
func addChoiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, allowed ...T) {
	addWordFlag(cmd, choice[T]{value, allowed}, name, usage, words(allowed))
}

func addWordFlag(cmd *cobra.Command, value pflag.Value, name, usage string, allowed []string) {
	cmd.Flags().Var(value, name, usage+": {"+strings.Join(allowed, "|")+"}")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func words[T ~string](values []T) []string {
	plain := make([]string, len(values))
	for i, value := range values {
		plain[i] = string(value)
	}
	return plain
}

func (c choice[T]) Type() string { return "string" }

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.allowed, T(word)) {
		return fmt.Errorf("choose from %s", strings.Join(words(c.allowed), ", "))
	}
	*c.value = T(word)
	return nil
}

// A choices is a flag that takes several of a few words. The user repeats the flag, or
// separates the words with commas.
type choices[T ~string] struct {
	values  *[]T
	allowed []T
}

// addChoicesFlag adds a flag that collects its words in values.
func addChoicesFlag[T ~string](cmd *cobra.Command, values *[]T, name, usage string, allowed ...T) {
	addWordFlag(cmd, choices[T]{values, allowed}, name, usage, words(allowed))
}

func (c choices[T]) Type() string { return "strings" }

func (c choices[T]) String() string { return strings.Join(words(*c.values), ",") }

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

// A lineNumber is a flag that takes a positive decimal number. pflag's own integers
// would read 010 as 8, and would allow 0, which selects every line.
type lineNumber int

func (n *lineNumber) Type() string { return "number" }

func (n *lineNumber) String() string { return strconv.Itoa(int(*n)) }

func (n *lineNumber) Set(value string) error {
	line, err := strconv.Atoi(value)
	if err != nil || line < 1 {
		return errors.New("a line is a whole number from 1")
	}
	*n = lineNumber(line)
	return nil
}

type positiveDuration time.Duration

func (d *positiveDuration) Type() string { return "duration" }

func (d *positiveDuration) String() string { return time.Duration(*d).String() }

func (d *positiveDuration) Set(value string) error {
	parsed, err := time.ParseDuration(value)
	if err != nil || parsed <= 0 {
		return errors.New("give a time with its unit, such as 90s or 10m")
	}
	*d = positiveDuration(parsed)
	return nil
}
