// Package markdown makes a model's text safe to post under someone's name.
//
// Whatever would act is split by a zero-width space, so the text reads as it
// did and nothing is dropped. Code is left copyable, but only where every
// renderer must take it for code: in doubt it is treated as prose, which costs
// an invisible character and never a mention.
package markdown

import (
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gh-safe/internal/text"
)

// gap is the zero-width space.
const gap = "\u200b"

// Defuse returns s with its mentions, closing keywords, slash commands, images,
// HTML and link definitions made inert. Defusing twice changes nothing more.
//
// The result is safe as a whole document: join texts first, then defuse.
func Defuse(s string) string {
	defused, _ := defuse(s)
	return defused
}

// DefusePlain is [Defuse] for a title or a commit message, where backticks
// protect nothing and "[skip ci]" is a command too.
func DefusePlain(s string) string {
	lines := strings.Split(text.UnixLines(s), "\n")
	for i, line := range lines {
		lines[i] = (&paragraph{inDoubt: true}).defuse(line)
	}
	return skipCI().ReplaceAllString(defuseRaw(strings.Join(lines, "\n")), "["+gap+"$1")
}

// Truncate cuts a result of [Defuse] to at most maxChars characters, the last
// of which say so. Code that the cut lays bare is defused.
func Truncate(s string, maxChars int) string {
	const note = "\n\n*The rest was cut: the text is too long for GitHub.*"
	chars := []rune(s)
	if len(chars) <= maxChars {
		return s
	}
	for cut := len(note); cut < maxChars; {
		kept, closingFence := defuse(string(chars[:maxChars-cut]))
		kept += closingFence + note
		excess := utf8.RuneCountInString(kept) - maxChars
		if excess <= 0 {
			return kept
		}
		cut += max(cut, excess/2)
	}
	return strings.Repeat("…", min(max(maxChars, 0), 1))
}

var (
	leadingEntity = text.Pattern(`^&#?[0-9A-Za-z]+;`)
	slashCommand  = text.Pattern(`^/[A-Za-z][\w-]*[.,:!]?(?:\s|$)`)
	botMention    = text.Pattern(`(?i)@(claude|codex|copilot|gemini|cursor|coderabbit|devin|greptile|jules|openhands|` +
		`sourcery|mergify|renovate|bors\b|[\w-]+(?:bot|-agent)\b)`)
	closingKeyword = text.Pattern(`(?i)close[sd]?|fix(?:e[sd])?|resolve[sd]?`)
	skipCI         = text.Pattern(`(?i)\[((?:skip|no|ci|actions)[ -](?:skip|ci|actions)\])`)
)

// defuseAt returns what to write for the character at line[i], in prose.
func defuseAt(line string, i int, w word) string {
	char, rest := line[i:i+1], line[i+1:]
	before := byte(' ')
	if i > 0 {
		before = line[i-1]
	}
	var acts bool
	switch char {
	case "@":
		if w.isURL && (before == '/' || before == '=') {
			return "%40" // a gap would break the link
		}
		isEmail := isAlphanumeric(rune(before)) && !w.hasLink
		acts = !isEmail && rest != "" && rest[0] > ' ' && rest[0] < utf8.RuneSelf
	case "<":
		isLink := strings.HasPrefix(rest, "https://") || strings.HasPrefix(rest, "http://")
		acts = !isLink && rest != "" && (isLetter(rune(rest[0])) || strings.ContainsAny(rest[:1], "/!?"))
	case "!":
		acts = strings.HasPrefix(rest, "[")
	case "]":
		acts = strings.HasPrefix(rest, ":")
	case "&":
		acts = disguises(leadingEntity().FindString(line[i:]))
	case "/":
		acts = (before == ' ' || before == '\t') && slashCommand().MatchString(line[i:])
	}
	if acts {
		return char + gap
	}
	return char
}

// disguises reports whether entity could spell part of a mention or a keyword,
// as &#64; does. Those that people write, such as &lt; and &mdash;, cannot.
func disguises(entity string) bool {
	decoded := html.UnescapeString(entity)
	return decoded != entity && strings.ContainsFunc(decoded, func(r rune) bool {
		return unicode.IsSpace(r) || r < utf8.RuneSelf && !strings.ContainsRune(`<>&"'`, r)
	})
}

// defuseRaw stops what acts even from inside code. Bots search a comment's
// source, and a squash merge turns a description into a commit message.
func defuseRaw(s string) string {
	var b strings.Builder
	for line := range strings.Lines(botMention().ReplaceAllString(s, "@"+gap+"$1")) {
		if slashCommand().MatchString(strings.TrimSpace(line)) {
			line = strings.Replace(line, "/", "/"+gap, 1)
		}
		b.WriteString(line)
	}
	return defuseKeywords(b.String())
}

// defuseKeywords splits the keyword, so the reference after it is still a link.
func defuseKeywords(s string) string {
	var b strings.Builder
	written := 0
	for _, match := range closingKeyword().FindAllStringIndex(s, -1) {
		start, end := match[0], match[1]
		if (start == 0 || !isLetter(rune(s[start-1]))) && leadsToReference(s[end:]) {
			b.WriteString(s[written:start+1] + gap)
			written = start + 1
		}
	}
	return b.String() + s[written:]
}

// leadsToReference reports whether the next word could name an issue, whatever
// punctuation and markup come first.
func leadsToReference(s string) bool {
	const longestReference = 512
	start := strings.IndexFunc(s, isAlphanumeric)
	if start < 1 || start == 1 && strings.ContainsAny(s[:1], "/-._") {
		return false // the keyword is part of a name
	}
	word := s[start-1 : min(len(s), start+longestReference)]
	if end := strings.IndexAny(word[1:], " \t\n"); end >= 0 {
		word = word[:end+1]
	}
	word = strings.ToLower(strings.ReplaceAll(word, `\`, ""))
	return slices.ContainsFunc([]string{"#", "gh-", "/issues/", "/pull/"}, func(mark string) bool {
		_, number, _ := strings.Cut(word, mark)
		return strings.ContainsAny(number, "0123456789")
	})
}

func isLetter(r rune) bool       { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isAlphanumeric(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' }
