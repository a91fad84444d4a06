package bot

import "gh-safe/internal/text"

// Cursor Bugbot puts its findings into threads. A clean pass is a review, a
// comment, or only the success of its check.
var bugbot = Bot{
	Name: "cursor", Login: "cursor", Command: "@cursor review", Check: "Cursor Bugbot",
	commands: text.Pattern(`(?i)^@?(cursor review|bugbot run)\b`),
	lines: anyOf(
		`\W*(cursor )?bugbot (has )?reviewed your changes( using \w+ effort)? and found (no (new )?(issues|bugs)|\d+ potential issues?)[.!]`,
		`there (is|are) \d+ total unresolved issues?.*`,
		`(!?\[fix (all )?in (cursor|web)\](\([^)]*\))?[\s\x{a0}]*)+`,
		`\W*bugbot autofix is (off|on)\. .*`,
		`\W*comment .@?cursor review. or .bugbot run. to trigger another review on this PR\W*`,
		`reviewed by \[?cursor bugbot\b.* for commit [0-9a-f]+\..*`,
		`stale bugbot comment from a previous run\.`,
	),
	badge:   anyOf(`\*\*\w+ severity\*\*`),
	cannot:  text.Pattern(`(?i)^\W*(bugbot (couldn['’]t run|failed|is (not enabled|paused|disabled))|this PR is too large for bugbot|skipping bugbot)`),
	signals: bugbotSignals,
}

var (
	bugbotReviewed = text.Pattern(`(?i)bugbot (has )?reviewed your changes`)
	bugbotCommit   = text.Pattern(`for commit ([0-9a-f]{7,64})`)
)

func bugbotSignals(body string, _ Reading) []Signal {
	if !bugbotReviewed().MatchString(body) {
		return nil
	}
	return []Signal{{Reviewed, text.Submatch(bugbotCommit, body)}}
}
