package markdown

import "strings"

// CloseFence ends a block of code that s is sure to leave open. Without that,
// whatever is put after s would be shown as more of the code.
func CloseFence(s string) string {
	if !strings.Contains(s, "```") && !strings.Contains(s, "~~~") {
		return s
	}
	_, closingFence := defuse(s)
	return s + closingFence
}
