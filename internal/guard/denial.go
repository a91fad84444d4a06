package guard

import (
	"errors"
	"fmt"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard/shell"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

// A Denial says why a call must not run.
type Denial struct {
	Rule    Rule
	Problem string
	Hints   []string
	Repo    origin.Repo // where the denied write would have gone; else the project's origin, if it has one

	// Also holds the other rules that the call breaks, so that one more try can
	// mend them all.
	Also []Denial
}

func deny(format string, args ...any) *Denial {
	return &Denial{Problem: text.Excerpt(shell.Show(fmt.Sprintf(format, args...)), 300)}
}

func (d *Denial) hint(hints ...string) *Denial {
	d.Hints = append(d.Hints, hints...)
	return d
}

// because adds what a refusal by package origin says about the missing grant.
func (d *Denial) because(refusal error) *Denial {
	if e, ok := errors.AsType[*exit.Error](refusal); ok {
		d.hint(e.Items...).hint(e.Hints...)
	}
	return d
}

// Reason names the rule and what to do instead.
func (d Denial) Reason() string {
	lines := []string{"gh safe guard denied this, and none of it ran."}
	for _, part := range append([]Denial{d}, d.Also...) {
		lines = append(lines, string(part.Rule)+": "+part.Problem)
		for _, hint := range part.Hints {
			lines = append(lines, "hint: "+hint)
		}
	}
	return text.Printable(strings.Join(lines, "\n"))
}
