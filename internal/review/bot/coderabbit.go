package bot

import (
	"cmp"
	"strings"

	"gh-safe/internal/text"
)

// CodeRabbit files a review when it has findings. Everything else, a clean pass
// included, it edits into its first comment.
var codeRabbit = Bot{
	Name: "coderabbit", Login: "coderabbitai", Command: "@coderabbitai review",
	commands: text.Pattern(`(?i)^@coderabbit(ai)? (full )?review\b`),
	lines: anyOf(
		`\W*actionable comments posted: \d+\W*`,
		`no actionable comments were generated in the recent review\.\W*`,
		`some comments are outside the diff and can['’]t be posted inline due to \w+ limitations\.`,
		`\W*actions? performed|\W*(actions? performed\W*)?(full )?review (triggered|finished)\.`,
		`you are interacting with an AI system\.|for best results, initiate chat on the files or code changes\.`,
		`note: coderabbit is an incremental review system .*`,
		`\W*committable suggestion|‼\W*important\W*|carefully review the code before committing\. .*`,
		`currently processing new changes in this PR\. .*`,
		`\[review (in )?change stack\W*\]+|navigate logical layers of code changes.*`,
		`- \[[ x]\] +\W*(fix all pre-merge checks with AI|autofix · .*|(fix comments: )?fix coderabbit comments on this PR|trigger review)`,
		"\\W*merge risk:\\W*minimal\\W* · up to `\\w+`",
	),
	folds: anyOf(
		`[^a-z]*prompt (for (all review comments with )?AI agents|to fix review comments)`,
		`[^a-z]*(recent )?review (details|info)`,
		`[^a-z]*(run configuration|configuration instructions|commits|view limit details|tips|share|autofix( \(beta\))?)`,
		`[^a-z]*(walkthrough|finishing touches.*|analysis chain|learnings (used|added)|(additional )?context used|tools)`,
		`[^a-z]*(files (selected|ignored|skipped|with no).*|passed checks.*|additional comments( not posted)?\W+\d+\)?)`,
		`[^a-z]*pre-merge checks \| ✅ \d+|[^a-z]*pre-merge checks: \[passed\] \d+`,
		`[^a-z]*merge risk:[^a-z]*minimal\b.*`,
		`[^a-z]*(how to resolve this issue|how do rate limits work)\?`,
	),
	sections:  []string{"walkthrough", "tips", "review_stack_entry", "finishing_touch_checkbox", "autofix_checkbox"},
	badge:     text.Pattern(`^_[^_]{1,40}_( \| _[^_]{1,40}_)*$|^\*\*[^*]{1,50}\*\*( \| \*\*[^*]{1,40}\*\*)+$|^\*\*(\W*(Critical|Major|Minor|Trivial))\*\*$`),
	sumsUp:    text.Pattern(`<!-- (This is an auto-generated (comment: (summarize|skip review|review paused|review in progress|rate limited)|reply)|walkthrough_start|recent_review_start)|(?i)no actionable comments were generated|action not completed</`),
	announces: text.Pattern(`(?i)\bcomments(:| \() ?[1-9]\d*\)?\W*$|^\W*retained concerns\W*$`),
	cannot:    rabbitCannot,
	signals:   rabbitSignals,
}

var (
	rabbitCannot = text.Pattern(`(?im)^[^\w\n]*(review limit reached|rate limit exceeded|review rate limited|review failed|review skipped|reviews paused)\b`)
	rabbitIdles  = text.Pattern(`(?i)reviews paused|auto(/incremental|matic)? reviews are (disabled|limited)|draft detected|to trigger a single review`)
	rabbitCommit = text.Pattern(`between [0-9a-f]{7,64} and ([0-9a-f]{7,64})`)

	rabbitCovered = text.Pattern(`"coveredCommitId":"([0-9a-f]{7,64})","kind":"reviewed"`)
	rabbitHasSeen = text.Pattern(`(?m)^Already reviewed the last commit\b`)
)

// rabbitSignals reads the notice and the last review apart, because one comment
// can hold a notice about the head and a clean pass of an older commit.
func rabbitSignals(body string, reading Reading) []Signal {
	// This is its only answer to a request for a commit that it has reviewed by itself.
	if rabbitHasSeen().MatchString(reading.Text) {
		return []Signal{{Kind: Reviewed}}
	}
	var signals []Signal
	notice, review, passed := strings.Cut(body, "No actionable comments were generated")
	if passed {
		signals = append(signals, Signal{Reviewed, cmp.Or(text.Submatch(rabbitCommit, review), text.Submatch(rabbitCovered, body))})
		// Without a commit of its own, the pass is about the range that comes before it.
		if signals[0].Commit == "" && !rabbitCannot().MatchString(notice) {
			signals[0].Commit = text.Submatch(rabbitCommit, notice)
		}
	}
	switch commit := text.Submatch(rabbitCommit, notice); {
	case strings.Contains(notice, "review in progress by coderabbit"):
		signals = append(signals, Signal{Working, commit})
	case !rabbitCannot().MatchString(reading.Text):
	case rabbitIdles().MatchString(reading.Text):
		signals = append(signals, Signal{Idle, commit})
	default:
		signals = append(signals, Signal{Declined, commit})
	}
	return signals
}
