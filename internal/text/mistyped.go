package text

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

var (
	// quoted is code, a quotation, a formula between dollar signs, or a class such as
	// [^\n]. A fence is three backticks, and text inside it needs real line breaks.
	quoted = Pattern("```+|``.*?``|`[^`]*`" + `|"[^"]*"|\B'[^']*'\B|\B\$[^\s$][^$]*[^\s$]\$\B|\[\^[^\s\]]*\]`)

	// literalWord is a word that speaks of \n itself, a Windows path, or a word
	// with other escapes in it, such as a regular expression.
	literalWord = Pattern(`^\(?(?:\\r)?\\n[.,;:)]*$|^\W*(?:[A-Za-z]:|\.\.?)\\|\\[^nrt]|\\node_modules`)

	// pathLike starts as a path does, or ends in an extension that is no part of a version.
	pathLike = Pattern(`^(?:[/\\.~]|[A-Za-z]:)|\.\pL\w*$`)
)

// HasTypedLineBreak reports whether s seems to use a backslash and an n for a
// line break, as when somebody expected the shell to replace them. That is not
// so in code, quotes, a formula or a Windows path, or in text that has real line breaks.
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

// NamesFile reports whether s is @FILE or @-, as curl and gh api take them, and
// returns the name. A mention such as @LOGIN or @OWNER/TEAM is neither, unless the
// directory dir has a document of that name.
func NamesFile(s, dir string) (name string, ok bool) {
	name, ok = strings.CutPrefix(s, "@")
	if !ok || name == "" || strings.ContainsFunc(name, unicode.IsSpace) {
		return "", false
	}
	if name == "-" || pathLike().MatchString(name) {
		return name, true
	}
	// A program that has a bot's name, such as codex, does not count as a document.
	info, err := os.Stat(filepath.Join(dir, name))
	return name, err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0
}
