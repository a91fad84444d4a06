package bot

import (
	"strconv"
	"strings"

	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
	"gh-safe/internal/text"
)

// Copilot always files a review, whose body recaps the change. It is asked
// through GitHub's own request: a comment would summon the coding agent.
var copilot = Bot{
	Name: "copilot", Login: github.Copilot.Login,
	lines: anyOf(
		`#+ (copilot review overview|reviewed changes)`,
		`show a summary per file`,
		`resolved since last review \(\d+\)|\d+ resolved since last review`,
		`copilot reviewed \d+ out of \d+ changed files in this pull request and generated (no|\d+) (new )?comments?\.`,
		`\W*review (effort( level)?|tier):\W* \w+`,
		`- .*\[[^\]]*\]\([^ )]*#discussion_r\d+\)( · \w+)?`, // a link to a thread
		`open \(\d+\)|\d+ open (issues?|findings?)`,
		`(💡|\*\*tip:\*\*) .*(custom instructions|copilot-instructions|code-review. agent skill).*`,
	),
	trim:      withoutRecap,
	sumsUp:    text.Pattern(``),
	announces: text.Pattern(`(?i)(suppressed[\w ]*|previously missed|comments|findings|issues) \([1-9]\d*\)|[1-9]\d* previously missed|\(\d+ votes?\)`),
	objects:   func(s string) bool { return copilotObjects().MatchString(s) },
	cannot:    text.Pattern(`(?i)^\W*copilot encountered an error`),
}

var (
	copilotObjects = text.Pattern(`(?im)^#+ \W*(changes recommended|needs a closer look)`)

	coverage = text.Pattern(`(?i)reviewed (\d+) out of (\d+)|files reviewed:\W*(\d+) ?/ ?(\d+)`)

	recapTitle   = text.Pattern(`(?i)^(#+ pull request overview|what changed in this PR)$`)
	recapOpening = text.Pattern(`^(This (PR|pull request) \w+|(Add|Fixe|Update|Remove|Introduce|Refactor|Implement|Improve|Replace)s) `)
	changesTitle = text.Pattern(`(?i)^\W*(key )?changes( include)?\W*$`)
	fileTable    = text.Pattern(`(?i)^\|\s*file\s*\|\s*description\s*\|$`)
	tableRule    = text.Pattern(`^[|: -]+$`)
	criticism    = text.Pattern(`(?i)\b(critical|moderate|severity|votes?|nits?|findings?|issues?|concerns?|unresolved|must|should|needs?|but|however|never|not)\b`)
)

// withoutRecap leaves out Copilot's recap of the change and its table of files.
// Copilot has put findings even there, so a line that finds fault stays.
func withoutRecap(body string, lines []markdown.Line) []markdown.Line {
	_, _, knownLayout := Coverage(body)
	knownLayout = knownLayout || strings.Contains(body, "<!-- ccr-overview-v2 -->")
	var kept []markdown.Line
	// skip passes over the next line if it has the shape.
	skip := func(hasShape func(string) bool) bool {
		if len(lines) == 0 || lines[0].Code || !hasShape(lines[0].Text) {
			return false
		}
		if criticism().MatchString(lines[0].Text) {
			kept = append(kept, lines[0])
		}
		lines = lines[1:]
		return true
	}
	skipAll := func(prefix string) {
		// A line with a rule under it is the head of another table.
		for (len(lines) < 2 || !tableRule().MatchString(lines[1].Text)) && skip(func(s string) bool { return strings.HasPrefix(s, prefix) }) {
			continue
		}
	}
	for len(lines) > 0 {
		l := lines[0]
		lines = lines[1:]
		switch {
		case !l.Code && fileTable().MatchString(words(l)):
			skip(tableRule().MatchString)
			skipAll("|")
		case l.Code || !recapTitle().MatchString(words(l)):
			kept = append(kept, l)
		case knownLayout:
			// The recap can open with any verb, but the list of changes follows it.
			leadsToChanges := len(lines) > 1 && changesTitle().MatchString(lines[1].Text)
			skip(func(s string) bool { return leadsToChanges || recapOpening().MatchString(s) })
			if skip(changesTitle().MatchString) {
				skipAll("- ")
			}
		}
	}
	return kept
}

// Coverage returns how many of the changed files a review says that it covered.
func Coverage(body string) (reviewed, changed int, stated bool) {
	if !strings.Contains(body, "eviewed") {
		return 0, 0, false
	}
	m := coverage().FindStringSubmatch(body)
	if m == nil {
		return 0, 0, false
	}
	reviewed, errReviewed := strconv.Atoi(m[1] + m[3])
	changed, errChanged := strconv.Atoi(m[2] + m[4])
	return reviewed, changed, errReviewed == nil && errChanged == nil
}
