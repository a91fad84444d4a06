package markdown

import "strings"

// Undefuse takes out what [Defuse] puts into a line. The result is for
// comparing texts, and is not safe to post.
func Undefuse(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, gap, ""), "%40", "@")
}
