package manifest

import (
	"fmt"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/yamltree"
	"gh-safe/internal/text"
)

// Problems collects the mistakes in a manifest.
type Problems []yamltree.Error

// Add records a mistake.
func (p *Problems) Add(line int, format string, args ...any) {
	*p = append(*p, yamltree.Error{Line: line, Problem: fmt.Sprintf(format, args...)})
}

// Err returns the error that lists the mistakes, or nil if there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	slices.SortStableFunc(p, func(a, b yamltree.Error) int { return a.Line - b.Line })
	p = slices.Compact(p) // an anchor's mistake is met once for each alias
	err := exit.Failed.Errorf("the manifest has %s", text.Count(len(p), "mistake"))
	for _, problem := range p {
		err.List(Path + ":" + problem.Error())
	}
	return err.Hint("the keys are described in: gh safe workflow generate --help")
}
