package review

import (
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/text"
)

var (
	htmlComment = pattern(`(?s)<!--.*?-->`)
	picture     = pattern(`<picture>.*?alt="([^"]*)".*?</picture>`)
	// Code spans are matched only so that they are stepped over.
	layoutTag = pattern("`[^`]*`" + `|</?(?:details|summary|strong|sub|a|br)(?: [^<>]*|/)?>`)

	coverage = pattern(`(?i)reviewed (\d+) out of (\d+)|files reviewed:\W*(\d+) ?/ ?(\d+)`)

	// Sections that describe the change, or threads that are closed.
	recapSection  = pattern(`(?i)^(what changed in this PR|resolved since last review \(\d+\)|\d+ resolved since last review)$`)
	fileTable     = pattern(`(?i)^\|\s*file\s*\|\s*description\s*\|$`)
	overviewTitle = pattern(`(?i)^#+ pull request overview$`)
	changesTitle  = pattern(`(?i)^\W*(key )?changes( include)?\W*$`)

	boilerplate = pattern(`(?i)^(` + strings.Join([]string{
		`#+ (pull request overview|copilot review overview|reviewed changes)`,
		`show a summary per file`,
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
	text  string
	code  bool
	depth int // how many <details> it is in
}

func readLines(body string) []line {
	var lines []line
	var fence string
	depth := 0
	for raw := range strings.SplitSeq(text.UnixLines(body), "\n") {
		trimmed := strings.TrimSpace(raw)
		if fence != "" || strings.HasPrefix(trimmed, "```") {
			switch {
			case fence == "":
				fence = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`"))]
			case strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, "`") == "":
				fence = ""
			}
			lines = append(lines, line{raw, true, depth})
			continue
		}
		opens, closes := 0, 0
		plain := picture().ReplaceAllString(htmlComment().ReplaceAllString(raw, ""), "[$1]")
		plain = layoutTag().ReplaceAllStringFunc(plain, func(tag string) string {
			switch {
			case tag[0] == '`':
				return tag
			case strings.HasPrefix(tag, "<details"):
				opens++
			case tag == "</details>":
				closes++
			case tag == "</summary>", strings.HasPrefix(tag, "<br"):
				return " "
			}
			return ""
		})
		// Copilot breaks paths with zero-width spaces, and no such file exists.
		lines = append(lines, line{strings.TrimRight(strings.ReplaceAll(plain, "\u200b", ""), " \t"), false, depth + opens})
		depth = max(depth+opens-closes, 0)
		if closes > 0 {
			lines = append(lines, line{depth: depth})
		}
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
	_, _, knownFormat := Coverage(body)
	var kept []line
	for len(lines) > 0 {
		l := lines[0]
		lines = lines[1:]
		skip := func(while func(line) bool) {
			for len(lines) > 0 && while(lines[0]) {
				lines = lines[1:]
			}
		}
		isBlank := func(l line) bool { return l.text == "" }
		switch title := strings.TrimSpace(l.text); {
		case l.code:
			kept = append(kept, l)
		case l.depth > 0 && recapSection().MatchString(title):
			// A section that never closes could swallow anything.
			if slices.ContainsFunc(lines, func(next line) bool { return next.depth < l.depth }) {
				skip(func(next line) bool { return next.depth >= l.depth })
			}
		case fileTable().MatchString(title):
			skip(func(next line) bool { return strings.HasPrefix(next.text, "|") })
		case knownFormat && overviewTitle().MatchString(title):
			skip(isBlank)
			if len(lines) > 0 && isRecap(lines[0]) {
				lines = lines[1:]
			}
			if skip(isBlank); len(lines) > 0 && changesTitle().MatchString(lines[0].text) {
				lines = lines[1:]
				skip(isBlank)
				skip(func(next line) bool { return strings.HasPrefix(next.text, "- ") })
			}
		case !boilerplate().MatchString(title):
			kept = append(kept, l)
		}
	}
	return join(kept)
}

var recapOpening = pattern(`^(This (PR|pull request) \w+|(Add|Fixe|Update|Remove|Introduce|Refactor|Implement|Improve|Replace)s) `)

func isRecap(l line) bool { return !l.code && l.depth == 0 && recapOpening().MatchString(l.text) }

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
