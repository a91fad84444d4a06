package bot

import (
	"cmp"
	"strings"

	"gh-safe/internal/text"
)

// Codex files a review only when it has findings on lines of the diff. It says
// "clean" with a comment, with a thumbs-up, or in a table that it keeps editing.
var codex = Bot{
	Name: "codex", Login: "chatgpt-codex-connector", Command: "@codex review", ThumbsUp: true,
	commands: text.Pattern(`(?i)^@codex (security )?review\b`),
	lines: anyOf(
		`#+ \W*codex (security )?review( summary| · _[\w ]+_)?`,
		`security review completed\. no security issues were found( in this pull request)?\.`,
		`\[view security finding report\]\([^)]*\)|_only the user who started .*_`,
		`codex review: didn['’]t find any major issues\..{0,50}`, // it ends with a few cheerful words
		`here are some automated review suggestions for this pull request\.`,
		"\\*\\*reviewed commit:\\*\\* `[0-9a-f]+`",
		`useful\? react with 👍\W*👎\.?`,
		`this comment shows the latest codex review activity on this pull request\.`,
		`\| review \| status \| commit \| review trigger \||\|( --- \|){4}`,
		`\|[^|]*\*\*(code|security) review\*\* \|[^|]*\*\*(completed|running|queued)\*\*[^|]*\|[^|]*\|[^|]*\|`,
	),
	folds:  anyOf(`[^a-z]*about codex( security reviews)? in github`),
	sumsUp: text.Pattern(`<!-- codex-pull-request-review-summary -->`),
	// The code review goes on when only the security review has no quota.
	clean:     text.Pattern(`(?i)^the account paying for this security review has reached`),
	announces: codexPriority,
	cannot:    text.Pattern(`(?i)^(you have reached your codex usage limits|codex usage limits have been reached|to use codex here|codex review: something went wrong)`),
	signals:   codexSignals,
}

var (
	codexPriority = text.Pattern(`\[P\d( Badge)?\]`)
	codexHeading  = text.Pattern(`(?im)^\W*codex review\b`)
	codexCommit   = text.Pattern("(?i)reviewed commit:\\W*([0-9a-f]{7,64})")
	permalink     = text.Pattern(`/blob/([0-9a-f]{40,64})/`)
	codexRow      = text.Pattern("\\*\\*Code Review\\*\\* \\|[^|]*\\*\\*(\\w+)\\*\\*[^|]*\\| `([0-9a-f]{7,64})`")
)

func codexSignals(body string, reading Reading) []Signal {
	if strings.Contains(body, "<!-- codex-pull-request-review-summary -->") {
		switch row := codexRow().FindStringSubmatch(body); {
		case row == nil:
			return nil
		case row[1] == "Completed":
			return []Signal{{Reviewed, row[2]}}
		case row[1] == "Running", row[1] == "Queued":
			return []Signal{{Working, row[2]}}
		case row[1] == "Failed":
			return []Signal{{Declined, row[2]}}
		}
		return nil
	}
	if reading.Declines || !codexHeading().MatchString(body) && !codexPriority().MatchString(body) {
		return nil
	}
	return []Signal{{Reviewed, cmp.Or(text.Submatch(codexCommit, body), text.Submatch(permalink, body))}}
}
