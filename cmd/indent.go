package cmd

import (
	"fmt"
	"io"
	"strings"

	"gh-safe/internal/text"
)

// printIndented prints a text so that none of its lines can pass for one of ours.
func printIndented(w io.Writer, body string) {
	var b strings.Builder
	for line := range strings.SplitSeq(strings.Trim(text.UnixLines(body), "\n"), "\n") {
		b.WriteString(strings.TrimRight("    "+line, " ") + "\n")
	}
	fmt.Fprint(w, b.String())
}
