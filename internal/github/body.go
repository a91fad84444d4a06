package github

import (
	"encoding/json"
	"strings"

	"github.com/cli/go-gh/v2/pkg/asciisanitizer"
	"golang.org/x/text/transform"

	"gh-safe/internal/text"
)

// MaxBody is the most characters that GitHub promises to take in a comment.
const MaxBody = 65536

// SameText reports whether read, which came from GitHub, is what sending sent
// would give. Line endings and outer white space do not count, nor do the
// control characters that go-gh replaces in every response.
func SameText(sent, read string) bool {
	plain := func(s string) string { return strings.TrimSpace(text.UnixLines(s)) }
	return plain(AsRead(sent)) == plain(read) || plain(sent) == plain(read)
}

// AsRead returns s as it would come back from GitHub, with the control characters
// replaced that go-gh replaces.
func AsRead(s string) string {
	encoded, _ := json.Marshal(s) // a string always encodes
	sanitized, _, err := transform.Bytes(&asciisanitizer.Sanitizer{JSON: true}, encoded)
	if err == nil {
		_ = json.Unmarshal(sanitized, &s) // s stays as it is on failure
	}
	return s
}
