package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// WithoutInvisible removes the characters that take no room on a page. They can
// carry a text that a model reads and a person does not.
func WithoutInvisible(s string) string {
	return replaceInvisible(s, func(rune) string { return "" })
}

// RevealInvisible writes those characters as escapes. It is for code, where
// they may be the very fault that a reader is looking for.
func RevealInvisible(s string) string {
	return replaceInvisible(s, func(r rune) string { return strings.Trim(fmt.Sprintf("%+q", r), "'") })
}

func replaceInvisible(s string, with func(rune) string) string {
	if !strings.ContainsFunc(s, isInvisible) {
		return s
	}
	var b strings.Builder
	previous := ' '
	for _, r := range s {
		// Emoji and several scripts are spelled with these, right after a letter or a symbol.
		joins := r == '\u200c' || r == '\u200d' || r == '\ufe0f'
		spells := joins && previous >= utf8.RuneSelf && (!isInvisible(previous) || previous == '\ufe0f' && r == '\u200d')
		if isInvisible(r) && !spells {
			b.WriteString(with(r))
		} else {
			b.WriteRune(r)
		}
		previous = r
	}
	return b.String()
}

func isInvisible(r rune) bool {
	return r >= '\u00ad' && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
