// Package nodeid recognises GitHub's global node ids by their shape.
package nodeid

import (
	"regexp"
	"sync"
)

// Today's ids are a type prefix and packed bytes, which start with k or l in
// base64. Older ones are the base64 of a length, a colon and a type.
var shape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(PRR[TC]?_[\w-]+|[A-Z]{1,8}_[kl][gwAQ][A-D][\w-]{5,}|MD[A-Za-z0-9+/]{14,}={0,2})$`)
})

// Is reports whether s looks like a node id.
func Is(s string) bool { return shape().MatchString(s) }
