package bot

import (
	"slices"
	"strings"

	"gh-safe/internal/markdown"
	"gh-safe/internal/text"
)

// A Reading is a bot's comment or review without its boilerplate.
type Reading struct {
	Text       string
	Gist       string // Text without its rating and the marks of its title, for a row of a list
	Trimmed    bool   // some visible text was left out
	HasFinding bool   // Text is more than a summary or a notice
	Objects    bool   // Text is a summary that does not approve of the change
	Declines   bool   // the bot says that it could not review
	Idles      bool   // the bot says that it reviews only when it is asked
	Works      bool   // the bot says that its review will follow
}

// IsNotice reports whether the post is about a review that has not happened.
func (r Reading) IsNotice() bool { return r.Declines || r.Idles || r.Works }

var (
	// A line of these says nothing, whichever bot wrote it.
	decoration = text.Pattern(`^(-{3,}|\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\])$`)

	// A title is a heading, or a line in bold that may start with a badge.
	title = text.Pattern(`^#+ +(.*)$|^\*\*(?:\[\w+ Badge\] +)?([^*]+)\*\*$`)

	couldNotReview = text.Pattern(`(?i)((n['’]t|not) able to|unable to|could ?n['’o]t|cannot|failed to) review`)
)

// Trim returns the Text, the Gist and Trimmed. That is all there is to a
// comment in a thread, which is a finding in any case.
func (b *Bot) Trim(body string) Reading {
	r, _ := b.trimmed(body)
	return r
}

func (b *Bot) trimmed(body string) (Reading, []markdown.Line) {
	all := markdown.Visible(body)
	all = slices.DeleteFunc(all, func(l markdown.Line) bool {
		return !l.Code && l.Marker == "" && (l.Text == "" || decoration().MatchString(words(l)))
	})
	kept := b.withoutBoilerplate(body, all)
	r := Reading{Text: markdown.Join(kept), Trimmed: len(kept) < len(slices.DeleteFunc(all, isMarker))}
	r.Gist = b.gist(kept)
	return r, kept
}

// gist starts with the finding's own words, since a row has room for few.
func (b *Bot) gist(lines []markdown.Line) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l markdown.Line) bool { return !l.Code && b.badge.matches(words(l)) })
	if len(lines) > 0 && !lines[0].Code {
		lines[0].Text = title().ReplaceAllString(lines[0].Text, "$1$2")
	}
	return markdown.Join(lines)
}

// Read returns what a review of the bot says, or a comment in the conversation.
func (b *Bot) Read(body string) Reading {
	r, kept := b.trimmed(body)
	r.Works = b.works != nil && b.works(body)
	if len(kept) == 0 {
		return r
	}
	announced := slices.ContainsFunc(kept, b.announcesFinding)
	_, _, statesCoverage := Coverage(body)
	first := words(kept[0])
	// A bot that explains why users cannot review something goes on for longer than a notice does.
	const longestNotice = 1000
	r.Declines = !announced && !statesCoverage && (b.cannot.matches(first) || couldNotReview().MatchString(first) && len(r.Text) < longestNotice)
	r.Idles = !announced && b.idles.matches(first)
	r.HasFinding = announced || !r.IsNotice() && !b.sumsUp.matches(body) && !b.clean.matches(first)
	r.Objects = !r.IsNotice() && b.objects != nil && b.objects(r.Text)
	return r
}

func (b *Bot) withoutBoilerplate(body string, lines []markdown.Line) []markdown.Line {
	var kept []markdown.Line
	var sectionEnd string
	folded := map[*markdown.Fold]bool{nil: false}
	for _, l := range lines {
		switch name, starts := strings.CutSuffix(l.Marker, "_start"); {
		case l.Marker != "" && l.Marker == sectionEnd:
			sectionEnd = ""
		case starts && sectionEnd == "" && slices.Contains(b.sections, name) && strings.Contains(body, name+"_end"):
			sectionEnd = name + "_end"
		case l.Marker != "":
		case !l.Code && b.lines.matches(words(l)):
		case (sectionEnd != "" || b.isBoilerplate(l.Fold, folded)) && !b.isAnnounced(l):
		default:
			kept = append(kept, l)
		}
	}
	if b.trim != nil {
		return b.trim(body, kept)
	}
	return kept
}

// isBoilerplate reports whether a fold or one around it is boilerplate. It
// remembers its answers in known.
func (b *Bot) isBoilerplate(fold *markdown.Fold, known map[*markdown.Fold]bool) bool {
	is, seen := known[fold]
	if !seen {
		is = b.folds.matches(fold.Title) || !b.announces.matches(fold.Title) && b.isBoilerplate(fold.Parent, known)
		known[fold] = is
	}
	return is
}

// isAnnounced rescues a list of findings that has moved into the boilerplate.
func (b *Bot) isAnnounced(l markdown.Line) bool {
	return l.Fold != nil && !b.folds.matches(l.Fold.Title) && b.announces.matches(l.Fold.Title)
}

func (b *Bot) announcesFinding(l markdown.Line) bool { return !l.Code && b.announces.matches(words(l)) }

func isMarker(l markdown.Line) bool { return l.Marker != "" }

// words returns a line without the marks of the quotes around it.
func words(l markdown.Line) string { return strings.TrimLeft(l.Text, "> \t") }

// anyOf returns a pattern for a whole line or title, in any case.
func anyOf(alternatives ...string) pattern {
	return text.Pattern(`(?i)^(?:` + strings.Join(alternatives, "|") + `)$`)
}
