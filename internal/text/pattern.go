package text

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled on first use, so that
// the guard's hook does not pay for it at start-up.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Submatch returns the first group of the first match of a [Pattern] in s, or "".
func Submatch(pattern func() *regexp.Regexp, s string) string {
	if m := pattern().FindStringSubmatch(s); m != nil {
		return m[1]
	}
	return ""
}
