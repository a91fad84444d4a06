package github

import (
	"errors"
	"slices"
	"strings"
)

// Says reports whether err is a [Rejection] that holds one of the phrases, in any
// letter case. GitHub gives most rejections no code of their own.
func Says(err error, phrases ...string) bool {
	rejection, ok := errors.AsType[*Rejection](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.Contains(strings.ToLower(rejection.Message), strings.ToLower(phrase))
	})
}
