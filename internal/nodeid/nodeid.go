// Package nodeid recognises GitHub's global node ids by their shape.
//
// Today's ids are a type prefix, an underscore and a packed array in base64.
// Older ones are the base64 of a text such as "05:Issue123".
package nodeid

import "gh-safe/internal/text"

const legacy = `MD[A-Za-z0-9+/]{14,}={0,2}`

var (
	// In base64, the packed array starts with k or l. The prefixes PRR, PRRT and PRRC
	// occur in no ordinary word, so they count whatever follows them.
	generated = text.Pattern(`^(?:PRR[TC]?_[\w-]+|[A-Z]{1,8}_[kl][gwAQ][A-D][\w-]{5,}|` + legacy + `)$`)
	madeUp    = text.Pattern(`^(?:[A-Z][A-Za-z\d]{0,7}_[\w.=-]+|` + legacy + `)$`)
)

// Is reports whether s looks like a real node id. It is strict, for places where
// ordinary text is allowed too.
func Is(s string) bool { return generated().MatchString(s) }

// Resembles is a looser [Is], for places where only an id is allowed. A made-up id often
// shares no more than its prefix with a real one.
func Resembles(s string) bool { return madeUp().MatchString(s) }
