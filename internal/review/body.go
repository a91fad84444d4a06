package review

import (
	"strconv"
	"strings"

	"gh-safe/internal/text"
)

var (
	picture = text.Pattern(`<picture>.*?alt="([^"]*)".*?</picture>`)
	// Code spans are matched only so that they are stepped over.
	layout = text.Pattern("`[^`]*`" + `|<!--.*?-->|</?(?:details|summary|strong|sub|a|br)(?: [^<>]*|/)?>`)

	coverage = text.Pattern(`(?i)reviewed (\d+) out of (\d+)|files reviewed:\W*(\d+) ?/ ?(\d+)`)

	// The recap of the change. Copilot has put findings even there.
	recapTitle   = text.Pattern(`(?i)^(#+ pull request overview|what changed in this PR)$`)
	recapOpening = text.Pattern(`^(This (PR|pull request) \w+|(Add|Fixe|Update|Remove|Introduce|Refactor|Implement|Improve|Replace)s) `)
	changesTitle = text.Pattern(`(?i)^\W*(key )?changes( include)?\W*$`)
	fileTable    = text.Pattern(`(?i)^\|\s*file\s*\|\s*description\s*\|$`)
	criticism    = text.Pattern(`(?i)\b(critical|moderate|severity|votes?|nits?|findings?|issues?|concerns?|unresolved|must|should|needs?|but|however|never|not)\b`)

	boilerplate = text.Pattern(`(?i)^(` + strings.Join([]string{
		`#+ (pull request overview|copilot review overview|reviewed changes)`,
		`show a summary per file|what changed in this PR`,
		`resolved since last review \(\d+\)|\d+ resolved since last review`,
		`copilot reviewed \d+ out of \d+ changed files in this pull request and generated (no|\d+) (new )?comments?\.`,
		`\W*review effort( level)?:\W* \w+`,
		`- .*\[[^\]]*\]\([^ )]*#discussion_r\d+\)( · \w+)?`, // a link to a thread
		`open \(\d+\)|\d+ open (issues?|findings?)`,
		`(💡|\*\*tip:\*\*) .*(custom instructions|copilot-instructions|code-review. agent skill).*`,
		`---`,
	}, "|") + `)$`)
)

// A line is one line of a body, without the HTML that only lays it out.
type line struct {
	text string
	code bool
}

func readLines(body string) []line {
	var lines []line
	var fence string
	for raw := range strings.SplitSeq(text.UnixLines(body), "\n") {
		trimmed := strings.TrimSpace(raw)
		if fence != "" || strings.HasPrefix(trimmed, "```") {
			switch {
			case fence == "":
				fence = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`"))]
			case strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, "`") == "":
				fence = ""
			}
			lines = append(lines, line{raw, true})
			continue
		}
		plain := layout().ReplaceAllStringFunc(picture().ReplaceAllString(raw, "[$1]"), func(tag string) string {
			switch {
			case tag[0] == '`':
				return tag
			case tag == "</summary>", strings.HasPrefix(tag, "<br"):
				return " "
			}
			return ""
		})
		// Copilot breaks paths with zero-width spaces, and no such file exists.
		lines = append(lines, line{text: strings.TrimRight(strings.ReplaceAll(plain, "\u200b", ""), " \t")})
	}
	return lines
}

// join puts lines together with no blank line outside code.
func join(lines []line) string {
	var kept []string
	for _, l := range lines {
		if l.code || l.text != "" {
			kept = append(kept, l.text)
		}
	}
	return strings.Join(kept, "\n")
}

// Plain returns all that a bot's body says, without its layout.
func Plain(body string) string { return join(readLines(body)) }

// Notes returns Copilot's body less what is known to hold no finding: its
// recap of the change, its links to threads, and its tips.
func Notes(body string) string {
	lines := readLines(body)
	knownFormat := coverage().MatchString(body) || strings.Contains(body, "<!-- ccr-overview-v2 -->")
	var kept []line
	// skip drops the next line if it has the shape, unless it finds fault.
	skip := func(shape func(string) bool) bool {
		for len(lines) > 0 && !lines[0].code && lines[0].text == "" {
			lines = lines[1:]
		}
		if len(lines) == 0 || lines[0].code || !shape(lines[0].text) {
			return false
		}
		if criticism().MatchString(lines[0].text) {
			kept = append(kept, lines[0])
		}
		lines = lines[1:]
		return true
	}
	skipRun := func(prefix string) {
		hasPrefix := func(s string) bool { return strings.HasPrefix(s, prefix) }
		for more := skip(hasPrefix); more && len(lines) > 0 && hasPrefix(lines[0].text); {
			more = skip(hasPrefix)
		}
	}
	for len(lines) > 0 {
		l := lines[0]
		lines = lines[1:]
		switch title := strings.TrimSpace(l.text); {
		case l.code:
			kept = append(kept, l)
		case fileTable().MatchString(title):
			skipRun("|")
		case knownFormat && recapTitle().MatchString(title):
			skip(recapOpening().MatchString)
			if skip(changesTitle().MatchString) {
				skipRun("- ")
			}
		case !boilerplate().MatchString(title):
			kept = append(kept, l)
		}
	}
	return join(kept)
}

// Coverage returns how many of the changed files a body says were reviewed.
func Coverage(body string) (reviewed, changed int, stated bool) {
	m := coverage().FindStringSubmatch(body)
	if m == nil {
		return 0, 0, false
	}
	reviewed, errReviewed := strconv.Atoi(m[1] + m[3])
	changed, errChanged := strconv.Atoi(m[2] + m[4])
	return reviewed, changed, errReviewed == nil && errChanged == nil
}
