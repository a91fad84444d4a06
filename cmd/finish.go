package cmd

// This file builds the commands that finish a write which ended half done.

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"gh-safe/internal/cache"
	"gh-safe/internal/text"
	"gh-safe/verify/target"
)

// sameCommand returns the running command as it would be typed again. It names the
// captured target, so it does not depend on what is checked out later. Flags named in
// without are left out.
func (a *app) sameCommand(cmd *cobra.Command, ref target.Ref, without ...string) string {
	words, args := []string{cmd.CommandPath()}, cmd.Flags().Args()
	if strings.Contains(cmd.Use, "<pr>") && ref.Number != 0 {
		words, args, without = append(words, refArgs(ref)), nil, append(without, "repo")
	}
	for _, arg := range args {
		words = append(words, text.Quote(arg))
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		for _, value := range valuesOf(flag) {
			switch {
			case slices.Contains(without, flag.Name):
			case value == flag.NoOptDefVal:
				words = append(words, "--"+flag.Name)
			case flag.Name == "body":
				words = append(words, bodyArgs(value))
			case value == "-" && a.io.StandardInput != "":
				words = append(words, "--"+flag.Name+"="+savedInput(a.io.StandardInput))
			default:
				words = append(words, "--"+flag.Name+"="+text.Quote(value))
			}
		}
	})
	if slices.Contains(args, "-") {
		words = append(words, " # with the same standard input")
	}
	return strings.Join(words, " ")
}

// bodyArgs returns the flag that gives exactly this text. Only a short line survives
// being printed and typed again, so other text is saved to a file.
func bodyArgs(body string) string {
	const longest = 200
	if _, err := (&bodyFlags{text: body}).read(nil); err != nil || len(body) > longest || body != text.Line(text.Printable(body)) {
		return "-F " + savedInput(body)
	}
	return "-b " + text.Quote(body)
}

// savedInput returns the quoted path of a private file that holds the content.
func savedInput(content string) string {
	path, err := cache.SaveInput(content)
	if err != nil {
		return "FILE_WITH_THE_SAME_TEXT"
	}
	return text.Quote(path)
}
