package git

import "strings"

// The lengths of an object's id, in hex digits.
const (
	ShortID  = 7
	FullID   = 40
	SHA256ID = 64
)

// IsID reports whether s is an object's id, or the start of one, with a length
// between shortest and longest. Git writes ids in lower case.
func IsID(s string, shortest, longest int) bool {
	return shortest <= len(s) && len(s) <= longest && strings.Trim(s, "0123456789abcdef") == ""
}

// Short abbreviates an id for a person to read.
func Short(id string) string { return id[:min(len(id), ShortID)] }
