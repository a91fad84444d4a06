package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gh-safe/internal/text"
)

// hidden stands in for a secret in text that is stored.
const hidden = "[secret]"

// A shape is a way to recognise a credential that is in no variable. What the
// pattern's first group matches is kept before the credential, and what a second
// group matches is kept after it. The pattern is compiled only for text
// that holds one of the marks, which are in lower case.
type shape struct {
	marks   []string
	pattern func() *regexp.Regexp
}

var textShapes = []shape{
	{[]string{"private key"}, text.Pattern(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]*-----|$)`)},
	{[]string{"@"}, text.Pattern(`(://[^\s/:@]*:)[^\s/@]+(@)`)},
}

// commandShapes apply only to commands and requests. They would garble prose, in which
// an ordinary word can follow "token: ".
var commandShapes = []shape{
	{[]string{"authorization:"}, text.Pattern(`(?i)(authorization: *)[^'"\n]+`)},
	{[]string{"curl"}, text.Pattern(`(\s(?:-u\s*|--user[\s=]+)['"]?[^\s:]*:)[^\s'"]+`)},
	{
		[]string{"key", "token", "secret", "pass"},
		text.Pattern(`(?i)((?:key|token|secret|pass|password|passwd|passphrase)(?:\]?=|"\s*:\s*|: )|--(?:token|password)\s+)(?:'[^']*'|"[^"]*"|[^\s'"&]+)`),
	},
}

// Redact returns content without the set's secrets, private keys, well-known
// kinds of token, and passwords in URLs. It is for text that is stored, so it
// hides more than [Set.Check] refuses.
func (s Set) Redact(content string) string {
	// One secret can be a part of another, so the longest goes first.
	longestFirst := slices.SortedFunc(slices.Values(s), func(a, b Secret) int { return cmp.Compare(len(b.Value), len(a.Value)) })
	content = text.UnixLines(content)
	for _, secret := range longestFirst {
		for _, part := range secret.parts() {
			content = strings.ReplaceAll(content, part, hidden)
		}
	}
	return hideFormats(hideShapes(content, textShapes))
}

func hideFormats(content string) string {
	for _, f := range formats {
		var clean strings.Builder
		for start, end := f.find(content); start >= 0; start, end = f.find(content) {
			clean.WriteString(content[:start] + hidden)
			content = content[end:]
		}
		content = clean.String() + content
	}
	return content
}

// RedactCommand is [Set.Redact] for a shell command or a request. It also hides
// credentials in headers, and values that are given a secret's name.
func (s Set) RedactCommand(command string) string {
	return hideShapes(s.Redact(command), commandShapes)
}

// IsSetBy reports whether a command seems to run `gh secret set`. Such a command
// cannot be redacted, because the value can be anywhere in it.
func IsSetBy(command string) bool {
	for {
		_, rest, found := strings.Cut(command, "secret")
		if !found || strings.HasPrefix(strings.TrimLeft(rest, " \t\\\r\n"), "set") {
			return found
		}
		command = rest
	}
}

func hideShapes(content string, shapes []shape) string {
	lower := strings.ToLower(content)
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.marks, func(mark string) bool { return strings.Contains(lower, mark) }) {
			content = shape.pattern().ReplaceAllString(content, "${1}"+hidden+"${2}")
		}
	}
	return content
}
