package patch

// A description ends with a line that names its change and its wording. So a
// closed pull request is known for the same patch, and a person's edits to an
// open one outlast a re-run.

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
	footerStart    = "Proposed with `gh safe patch apply`: change "
)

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

// Description returns the body as it may be published.
func (c *Change) Description() string {
	body := markdown.Truncate(markdown.Defuse(text.Printable(c.Body)), maxDescription)
	return strings.TrimLeft(body+"\n\n"+c.footer(), "\n")
}

func (c *Change) footer() string {
	return fmt.Sprintf("%s%s, text %.4x.", footerStart, c.Digest, sha256.Sum256([]byte(c.Title+"\n"+c.Body)))
}

// ProposedBy reports whether description was written for this change.
func (c *Change) ProposedBy(description string) bool {
	return strings.HasPrefix(lastFooter(description), footerStart+c.Digest)
}

// Supersedes reports whether description was written for another patch.
func (c *Change) Supersedes(description string) bool {
	footer := lastFooter(description)
	return footer != "" && !strings.HasPrefix(footer, c.footer())
}

func lastFooter(description string) string {
	if at := strings.LastIndex(description, footerStart); at >= 0 {
		return description[at:]
	}
	return ""
}
