package markdown

import "strings"

// CodeBlock fences s so that nothing in it can end the block.
func CodeBlock(s string) string {
	longest, run := 2, 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimSpace(s) + "\n" + fence
}
