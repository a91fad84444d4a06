package shell

import (
	"iter"
	"strings"
)

const tagStart = Unknown + "tag__"

// Backticks is the tag of a command in backticks that stands in quoted text,
// where the writer probably meant Markdown.
const Backticks = "backticks"

// Tag returns an unknown value that remembers where it came from. The tag
// travels with the value through variables, files and pipes. Name may hold
// letters, digits and underscores.
func Tag(name string) string { return tagStart + name + Unknown }

// Tags yields the name of each [Tag] in s.
func Tags(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			_, rest, found := strings.Cut(s, tagStart)
			name, _, _ := strings.Cut(rest, Unknown)
			if s = rest; !found || !yield(name) {
				return
			}
		}
	}
}

// Show returns s for people to read, with "…" for each unknown part.
func Show(s string) string {
	parts := strings.Split(s, tagStart)
	for i := 1; i < len(parts); i++ {
		_, parts[i], _ = strings.Cut(parts[i], Unknown)
	}
	return strings.ReplaceAll(strings.Join(parts, Unknown), Unknown, "…")
}
