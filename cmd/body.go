package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
	"gh-safe/internal/ui"
	"gh-safe/verify/protocol"
)

// maxBodyFile is far above GitHub's limit, because --untrusted cuts long text.
const maxBodyFile = 16 << 20

// bodyFlags are the two ways to give a reply's or a comment's text.
type bodyFlags struct {
	text, file string
	untrusted  bool
}

func (f *bodyFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.text, "body", "b", "", "The `text` to post")
	cmd.Flags().StringVarP(&f.file, "body-file", "F", "", "Read the text from `file`, or from standard input with -")
}

func addUntrustedFlag(cmd *cobra.Command, untrusted *bool) {
	cmd.Flags().BoolVar(untrusted, "untrusted", false, "Disable mentions, closing keywords, commands, images and HTML in text that a model wrote")
}

func (f *bodyFlags) given() bool { return f.text != "" || f.file != "" }

func (f *bodyFlags) read(s *ui.IO) (protocol.Body, error) {
	switch {
	case !f.given():
		return protocol.Body{}, exit.Failed.Errorf("no text was given").Hint("give it with -b TEXT, with -F FILE, or on standard input with -F -")
	case f.text != "" && f.file != "":
		return protocol.Body{}, exit.Failed.Errorf("the text was given twice").Hint("use either -b TEXT or -F FILE")
	case f.file != "":
		content, err := s.ReadFile(f.file, maxBodyFile)
		return protocol.Body{Text: content, Untrusted: f.untrusted}, err
	}
	file, namesFile := text.NamesFile(f.text, ".")
	if info, err := os.Stat(f.text); f.text == "-" || err == nil && !info.IsDir() { // -b was typed for -F
		file, namesFile = f.text, true
	}
	if namesFile {
		return protocol.Body{}, exit.Failed.Errorf("-b would post the name %s, not what is in the file", f.text).
			Hint("to post the file, use: -F %s", text.Quote(file)).
			Hint("to post just that name, pipe it into: -F -")
	}
	if text.HasTypedLineBreak(f.text) {
		return protocol.Body{}, exit.Failed.Errorf(`-b would post \n as a backslash and an n, not as a line break`).
			Hint("put real line breaks inside the quotes, or write the text to a file and use: -F FILE").
			Hint(`to post \n itself, put it in backticks, or pipe the text into: -F -`)
	}
	return protocol.Body{Text: f.text, Untrusted: f.untrusted}, nil
}
