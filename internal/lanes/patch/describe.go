package patch

// A description that apply writes has up to three parts: a quotation of a failed
// check, the patch's body, and a footer of one line. The footer holds digests of
// the change, the title and the body. From it alone, a later run can tell which
// change a pull request proposes, and whether a person has edited its words.

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"gh-safe/internal/markdown"
	"gh-safe/internal/text"
)

const (
	maxTitle       = 256
	maxDescription = 65000 // leaves room for the footer
	maxQuotedCheck = 10000

	footerStart = "Proposed with `gh safe patch apply`: change "
	checkStart  = "> **The check failed**, so this was made a draft:\n"
)

// A Wording is the title and the description of a pull request.
type Wording struct{ Title, Body string }

// Headline returns the title as it may be published.
func (c *Change) Headline() string {
	// Defusing adds characters, and a cut can leave something live.
	title := text.Excerpt(text.Printable(c.Title), maxTitle)
	for width := maxTitle; ; width-- {
		if defused := markdown.DefusePlain(text.Excerpt(title, width)); len([]rune(defused)) <= maxTitle {
			return defused
		}
	}
}

// Wording returns the words for a new pull request.
func (c *Change) Wording() Wording { return Wording{c.Headline(), c.description().String()} }

// A description is a pull request's body, taken apart.
type description struct {
	check, body, footer string
	after               string // what others have added below the footer
}

func (d description) String() string {
	var parts []string
	for _, part := range []string{d.check, d.body, d.footer + d.after} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "\n\n")
}

func (c *Change) description() description {
	var d description
	if c.FailedCheck != "" {
		block := markdown.CodeBlock(markdown.Truncate(text.Printable(text.UnixLines(c.FailedCheck)), maxQuotedCheck))
		d.check = markdown.Defuse(checkStart + "> " + strings.ReplaceAll(block, "\n", "\n> "))
	}
	d.body = strings.TrimSpace(markdown.Truncate(markdown.Defuse(text.Printable(c.Body)), maxDescription-len([]rune(d.check))))
	d.footer = fmt.Sprintf("%s%s, title %s, text %s", footerStart, c.Digest, digest(c.Headline()), digest(d.body))
	if d.check != "" {
		d.footer += ", check " + digest(d.check)
	}
	d.footer += "."
	return d
}

func digest(s string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(s))) }

// parseDescription takes a body apart. GitHub's editor saves it with CRLF.
func parseDescription(body string) description {
	body = text.UnixLines(body)
	at := strings.LastIndex(body, footerStart)
	if at < 0 {
		return description{body: body}
	}
	d := description{body: body[:at]}
	d.footer, _, _ = strings.Cut(body[at:], ".")
	d.after, d.footer = strings.TrimPrefix(body[at+len(d.footer):], "."), d.footer+"."

	if before, rest, found := strings.Cut(d.body, checkStart); found && strings.Contains(d.footer, ", check ") {
		for strings.HasPrefix(rest, ">") {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		d.check, d.body = d.body[len(before):len(d.body)-len(rest)], before+rest
	}
	d.body = strings.TrimSpace(d.body)
	return d
}

// ProposedBy reports whether a pull request's body was written for this change.
func (c *Change) ProposedBy(body string) bool {
	return strings.HasPrefix(parseDescription(body).footer, footerStart+c.Digest)
}

// Supersedes reports whether a pull request's body was written for another
// change, other words or another result of the check.
func (c *Change) Supersedes(body string) bool {
	footer := parseDescription(body).footer
	isFirstFormat := c.FailedCheck == "" && footer == footerStart+c.Digest+firstFormat(c.Title, c.Body)
	return footer != "" && footer != c.description().footer && !isFirstFormat
}

// firstFormat returns the end of a footer as the first release wrote it, with one
// digest for the patch's title and body.
func firstFormat(title, body string) string { return ", text " + digest(title+"\n"+body) + "." }

// Reword returns the words for a pull request that is to propose this change now,
// and names the parts that stay because somebody has edited them. Without a
// footer, all of the words are somebody else's.
func (c *Change) Reword(old Wording) (_ Wording, kept []string) {
	was, next := parseDescription(old.Body), c.description()
	if was.footer == "" {
		if next.check == "" {
			return old, []string{"title", "description"}
		}
		was.body = strings.TrimSpace(was.body)
	}
	untouched := strings.HasSuffix(was.footer, firstFormat(markdown.Undefuse(old.Title), markdown.Undefuse(was.body)))
	title := c.Headline()
	if !untouched && !strings.Contains(was.footer, ", title "+digest(old.Title)) {
		title, kept = old.Title, append(kept, "title")
	}
	if !untouched && !strings.Contains(was.footer, ", text "+digest(was.body)) {
		next.body, kept = was.body, append(kept, "description")
	}
	next.after = was.after
	return Wording{title, next.String()}, kept
}
