// Package skills holds the skill that `gh skill install` takes from this
// repository. Its text is also what `gh safe guard install` gives each agent.
package skills

import (
	_ "embed"
	"strings"
)

//go:embed gh-safe/SKILL.md
var skill string

// Instructions returns the skill's text without its front matter.
func Instructions() string {
	_, text, _ := strings.Cut(skill, "\n---\n\n")
	return text
}
