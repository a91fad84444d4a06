package finding

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
	"gh-safe/internal/text"
)

// A review's body is its summary, and then a section for each finding that has
// no thread. A rule comes before each section, and sectionStart begins it.
const (
	rule         = "\n\n---\n\n"
	sectionStart = "**In "
)

// A layout turns findings into the texts of a review.
type layout struct {
	// untrusted makes every text inert, and cuts it to GitHub's limit.
	untrusted bool
}

// thread returns the comment that starts a finding's thread.
func (l layout) thread(f Finding) string {
	if f.Suggestion == nil {
		return l.finish(f.Body)
	}
	// The author can commit a suggestion with one click, so it must arrive unaltered.
	// After some bodies, Defuse cannot tell that the suggestion is code, and alters it.
	// The suggestion then goes first. If it is still altered, it is shown as plain code.
	suggestion := fenced("suggestion", *f.Suggestion)
	for _, joined := range []string{paragraphs(f.Body, suggestion), paragraphs(suggestion, f.Body)} {
		if finished := l.finish(joined); strings.Contains(finished, suggestion) {
			return finished
		}
	}
	return l.finish(paragraphs(f.Body, fenced("", *f.Suggestion)))
}

// body returns a review's body, which holds the findings that have no thread.
func (l layout) body(summary string, findings []Finding) string {
	var parts []string
	if strings.TrimSpace(summary) != "" {
		parts = append(parts, paragraphs(summary))
	}
	for _, f := range findings {
		parts = append(parts, section(f))
	}
	return l.finish(strings.Join(parts, rule))
}

func (l layout) finish(s string) string {
	if !l.untrusted {
		return s
	}
	if s = markdown.Defuse(s); utf8.RuneCountInString(s) > github.MaxBody {
		return markdown.Truncate(s, github.MaxBody)
	}
	return s
}

func section(f Finding) string {
	place := "general"
	if f.Path != "" {
		place = codeSpan(text.Line(f.Location()))
	}
	if f.Side == Left && f.Line != 0 {
		place += " before the change"
	}
	s := paragraphs(sectionStart+place+":**", f.Body)
	if f.Suggestion != nil {
		s = paragraphs(s, "Suggested instead:", fenced("", *f.Suggestion))
	}
	return s
}

// A postedBody is the body of a review that is on GitHub, prepared for finding
// out what layout.body made it from.
type postedBody string

// readBody prepares a body that came from GitHub.
func readBody(body string) postedBody {
	if body = plain(body); strings.HasPrefix(body, sectionStart) {
		body = rule + body
	}
	return postedBody(body + rule + sectionStart)
}

// hasSummary reports whether the body has this summary before its findings.
func (b postedBody) hasSummary(summary string) bool {
	if summary = plain(summary); strings.HasPrefix(summary, sectionStart) {
		summary = rule + summary
	}
	return strings.HasPrefix(string(b), summary+rule+sectionStart)
}

// has reports whether the body holds the finding.
func (b postedBody) has(f Finding) bool {
	return strings.Contains(string(b), rule+plain(section(f))+rule+sectionStart)
}

// plain takes out what posting a text may change in it, so that a text that was
// made inert still equals its original.
func plain(s string) string {
	return strings.TrimSpace(markdown.Undefuse(github.AsRead(text.UnixLines(s))))
}

// paragraphs joins the parts that are not blank. Code that one part leaves open
// does not swallow the next.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimRight(part, " \t\n"); part != "" {
			kept = append(kept, markdown.CloseFence(part))
		}
	}
	return strings.Join(kept, "\n\n")
}

// fenced returns a block of code that nothing in the code can end.
func fenced(language, code string) string {
	if code != "" && !strings.HasSuffix(code, "\n") {
		code += "\n"
	}
	mark := markdown.BackticksFor(code, 3)
	return fmt.Sprintf("%s%s\n%s%s", mark, language, code, mark)
}

func codeSpan(code string) string {
	mark := markdown.BackticksFor(code, 1)
	if len(mark) > 1 {
		code = " " + code + " "
	}
	return mark + code + mark
}
