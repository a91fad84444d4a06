package text

import "strings"

var (
	// A fence is three backticks, and text inside it needs real line breaks.
	quoted = Pattern("```+|``.*?``|`[^`]*`" + `|"[^"]*"|\B'[^']*'\B`)

	// literalWord is a word that speaks of \n itself, a Windows path, or a word
	// with other escapes in it, such as a regular expression.
	literalWord = Pattern(`^\(?(?:\\r)?\\n[.,;:)]*$|^\W*(?:[A-Za-z]:|\.\.?)\\|\\[^nrt]`)
)

// HasTypedLineBreak reports whether s seems to use a backslash and an n for a
// line break, as when somebody expected the shell to replace them. That is not
// so in code, in quotes, in a Windows path, or in text that has real line breaks.
func HasTypedLineBreak(s string) bool {
	if !strings.Contains(s, `\n`) || strings.Contains(strings.TrimSpace(s), "\n") {
		return false
	}
	for word := range strings.FieldsSeq(quoted().ReplaceAllString(s, "x")) {
		if strings.Contains(word, `\n`) && !literalWord().MatchString(word) {
			return true
		}
	}
	return false
}
