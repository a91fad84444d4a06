package cmd

import (
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/verify/target"
)

// noteShown records how far each thread has been printed, so that a later resolve
// does not close it over newer comments. Whole says that all comments were printed,
// and not only the first.
func (a *app) noteShown(pull *github.Pull, threads []review.Thread, whole bool) {
	if a.output.err != nil {
		return
	}
	// Without the note, a resolve only lacks a reason to be careful.
	_ = target.NoteShown(a.targets.Checkout, pull, func(yield func(handle, url string) bool) {
		for _, t := range threads {
			last := t.First()
			if whole && len(t.Comments) > 0 {
				last = t.Comments[len(t.Comments)-1]
			}
			if !yield(t.Handle, last.URL) {
				return
			}
		}
	})
}
