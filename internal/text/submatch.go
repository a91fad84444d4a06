package text

import "regexp"

// Submatch returns the first group of the first match of a [Pattern] in s, or "".
func Submatch(pattern func() *regexp.Regexp, s string) string {
	if m := pattern().FindStringSubmatch(s); m != nil {
		return m[1]
	}
	return ""
}
