package cmd

import (
	"errors"

	"gh-safe/internal/exit"
	"gh-safe/verify/target"
)

// addHint adds a next step to an error that can carry one.
func addHint(err error, format string, args ...any) {
	if hinted, ok := errors.AsType[*exit.Error](err); ok {
		hinted.Hint(format, args...)
	}
}

// hintMeanings says how to name each of two pull requests that a number can mean.
func hintMeanings(err error) {
	if ambiguous, ok := errors.AsType[*target.TwoMeanings](err); ok {
		for _, meaning := range ambiguous.Meanings {
			addHint(err, "for %s, say: %s", meaning.What, refArgs(meaning.Ref))
		}
	}
}
