package bot

import "gh-safe/internal/text"

// Claude writes its review in its own words, often as a comment. It posts that
// comment when it starts, and edits the result into it.
var claude = Bot{
	Name: "claude", Login: "claude", Command: "@claude review",
	commands: text.Pattern(`(?i)^@claude,? (please )?review\b`),
	lines: anyOf(
		`\*\*claude finished .*task[^*]*\*\*( —— \[view job\]\([^)]*\))?`,
		`#+ code review`,
		`no issues found\. checked for bugs and CLAUDE\.md compliance\.`,
		`\W*generated with \[claude code\]\([^)]*\)`,
		`\W*if this code review was useful, please react with .*`,
		`\[view job run\]\([^)]*\)`,
	),
	sumsUp:    text.Pattern(`(?im)^\W*no (\w+ )?(issues|bugs) (were )?found\b|` + claudeWorking),
	announces: text.Pattern(`(?i)^\W*found [1-9]\d* (issue|bug)|^[^\w\[]*(🔴|🟡)`),
	cannot:    text.Pattern(`(?i)^\W*(claude encountered an error|code review skipped)`),
	signals:   claudeSignals,
}

// The spinner is an image that Claude removes when it has finished.
const claudeWorking = `\A\W*claude( code is)? working|\A\W*(code )?review in progress|<img src="[^"]*" width="14px" height="14px"`

var claudeIsWorking = text.Pattern(`(?i)` + claudeWorking)

func claudeSignals(body string, reading Reading) []Signal {
	switch {
	case reading.Declines:
		return nil
	case claudeIsWorking().MatchString(body):
		return []Signal{{Kind: Working}}
	}
	return []Signal{{Kind: Reviewed}}
}
