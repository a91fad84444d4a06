package bot

import (
	"slices"
	"strings"

	"gh-safe/internal/markdown"
	"gh-safe/internal/text"
)

// Gemini Code Assist first greets with a summary of the change. Then it files a
// review, whose body sums up its threads.
var gemini = Bot{
	Name: "gemini", Login: "gemini-code-assist", Command: "/gemini review",
	commands:  text.Pattern(`(?i)^(/gemini|@gemini-code-assist) review\b`),
	lines:     anyOf(`#+ code review`),
	folds:     anyOf(`using gemini code assist|changelog|activity`),
	trim:      withoutGreeting,
	badge:     anyOf(`(\[(security-)?(critical|high|medium|low)\] ?)+`),
	sumsUp:    text.Pattern(`(?i)^\s*#+ (code review|summary of changes)`),
	announces: text.Pattern(`(?i)^\[(security-)?(critical|high|medium|low)\]|comments that could not be inline|summary of findings`),
	objects:   func(s string) bool { return !geminiIsContent().MatchString(s) },
	cannot:    text.Pattern(`(?i)^\W*(you have reached your daily quota|gemini (encountered an error|is unable to|is experiencing)|the \w+ version of gemini code assist on github has been sunset)`),
	works:     isGreeting,
}

var geminiIsContent = text.Pattern(`(?i)\bno (\w+ ){0,2}(feedback|comments|issues|concerns|suggestions)\b|\b(looks? good|LGTM|(are|is) correct)\b`)

func isGreeting(body string) bool {
	return strings.Contains(body, "I'm currently reviewing this pull request")
}

// withoutGreeting leaves out the greeting, all of which recaps the change.
func withoutGreeting(_ string, lines []markdown.Line) []markdown.Line {
	if at := slices.IndexFunc(lines, func(l markdown.Line) bool { return !l.Code && isGreeting(l.Text) }); at == 0 || at == 1 {
		return nil
	}
	return lines
}
