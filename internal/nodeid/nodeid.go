// Package nodeid recognises GitHub's global node ids by their shape.
//
// Today's ids are a type prefix, an underscore and a packed array in base64.
// Older ones are the base64 of a text such as "05:Issue123".
package nodeid

import "gh-safe/internal/text"

const legacy = `MD[A-Za-z0-9+/]{14,}={0,2}`

var (
	// A packed array starts with k or l. A review's prefixes are no word, so they are enough.
	generated = text.Pattern(`^(?:PRR[TC]?_[\w-]+|[A-Z]{1,8}_[kl][gwAQ][A-D][\w-]{5,}|` + legacy + `)$`)
	madeUp    = text.Pattern(`^(?:[A-Z][A-Za-z\d]{0,7}_[\w.=-]+|` + legacy + `)$`)
)

// Is reports whether s looks like a node id, where other text may stand too.
func Is(s string) bool { return generated().MatchString(s) }

// Resembles is [Is] for a place where only an id may stand. A made-up one often
// has no more than the prefix in common with a real one.
func Resembles(s string) bool { return madeUp().MatchString(s) }
