package bot

import "gh-safe/internal/text"

// Claude writes its review in its own words, often as a comment. It posts that
// comment when it starts, and edits the result into it.
var claude = Bot{
	Name: "claude", Login: "claude", Command: "@claude review",
	commands: text.Pattern(`(?i)^@claude,? (please )?review\b`),
	lines: anyOf(
		`\*\*claude finished .*task[^*]*\*\*( —— \[view job\]\([^)]*\))?`,
		`#+ (claude )?code review`,
		`tip: disable this comment in your organization.*`,
		`no issues found\. checked for bugs and CLAUDE\.md compliance\.`,
		`\W*generated with \[claude code\]\([^)]*\)`,
		`\W*if this code review was useful, please react with .*`,
		`\[view job run\]\([^)]*\)`,
	),
	// Further down, "no issues found" is about one part of a review that may have findings.
	clean:     text.Pattern(`(?i)^\W*no (\w+ )?(issues|bugs) (were )?found\W*($|checked\b)`),
	announces: text.Pattern(`(?i)^\W*found [1-9]\d* (issue|bug)|^[^\w\[]*(🔴|🟡)`),
	cannot:    text.Pattern(`(?i)^\W*(claude encountered an error|code review skipped)`),
	idles:     text.Pattern(`(?i)^this repository is configured for manual code reviews|^this pull request is from a fork\W+automated review is disabled`),
	works:     claudeWorks,
	signals: func(_ string, reading Reading) []Signal {
		if reading.IsNotice() {
			return nil
		}
		return []Signal{{Kind: Reviewed}}
	},
}

var (
	claudeWorking = text.Pattern(`(?i)\A\W*(claude( code is)? working|(code )?review in progress)|<img src="[^"]*" width="14px"`)
	claudeEnded   = text.Pattern(`(?i)\A\W*claude (finished|encountered an error)`)
)

// claudeWorks looks for the words of a placeholder, or for its spinner. The model
// may forget to remove the spinner, but the header of an ended job is always added.
func claudeWorks(body string) bool {
	return claudeWorking().MatchString(body) && !claudeEnded().MatchString(body)
}
