package markdown

import "strings"

// CodeBlock fences s so that nothing in it can end the block.
func CodeBlock(s string) string {
	fence := BackticksFor(s, 3)
	return fence + "\n" + strings.TrimSpace(s) + "\n" + fence
}

// BackticksFor returns more backticks than code has in a row, and no fewer than least.
func BackticksFor(code string, least int) string {
	for run := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
