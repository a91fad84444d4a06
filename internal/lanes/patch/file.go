// Package patch carries a change from a job that cannot write to one that can.
//
// [Create] runs where an agent has had its way, so nothing in a [Patch] is
// believed. A [ScratchRepo] applies it to an index of its own and judges the tree
// that comes out, never the text of the diff. Neither touches the checkout.
package patch

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/text"
)

const (
	magic         = "gh-safe patch "
	formatVersion = "1"
	diffStart     = "diff --git "

	// indent keeps git apply from finding a diff in the body.
	indent = "    "

	// MaxBody is the most bytes in a body. It is cut to fit when published.
	MaxBody = 4 << 20

	// maxHeader leaves room for a body of the shortest lines, and a title.
	maxHeader = MaxBody * (2 + len(indent))

	// maxFileSize leaves room for maxContent, what it replaces, and encoding.
	maxFileSize = 256 << 20
)

// A Patch is a change to one commit, and the words that propose it. The zero
// value changes nothing, and its file is empty.
type Patch struct {
	Base  string // the commit that Diff applies to
	Tree  string // what that must give; empty in a patch edited by hand
	Title string
	Body  string
	Diff  []byte
}

// IsEmpty reports whether p changes nothing.
func (p *Patch) IsEmpty() bool { return len(p.Diff) == 0 }

// Bytes returns p's file, which git apply also takes.
func (p *Patch) Bytes() []byte {
	if p.IsEmpty() {
		return nil
	}
	b := fmt.Appendf(nil, "%s%s\nBase: %s\n", magic, formatVersion, p.Base)
	if p.Tree != "" {
		b = fmt.Appendf(b, "Tree: %s\n", p.Tree)
	}
	b = fmt.Appendf(b, "Title: %s\n\n", p.Title)
	if p.Body != "" {
		b = fmt.Appendf(b, "%s%s\n\n", indent, strings.ReplaceAll(p.Body, "\n", "\n"+indent))
	}
	return append(b, p.Diff...)
}

// Read reads a patch file.
func Read(r io.Reader) (*Patch, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, exit.Failed.Errorf("cannot read the patch: %w", err).Hint("give the file that `gh safe patch create` wrote")
	}
	oversize := len(data) > maxFileSize
	data = bytes.TrimLeft(data, " \t\r\n")
	if len(data) == 0 {
		return &Patch{}, nil
	}

	first, _, _ := bytes.Cut(data, []byte("\n"))
	version, isPatch := bytes.CutPrefix(bytes.TrimSpace(first), []byte(magic))
	switch {
	case !isPatch:
		return nil, exit.Failed.Errorf("the file is not a patch from gh safe: its first line is not %q", magic+formatVersion).
			Hint("make one with: gh safe patch create --output FILE")
	case string(version) != formatVersion:
		return nil, exit.Failed.Errorf("the patch has format version %q, and this gh safe reads version %s", text.Excerpt(string(version), 20), formatVersion).
			Hint("apply it with the version of gh safe that created it")
	case oversize:
		return nil, exit.Refused.Errorf("the patch file is larger than %d MiB", maxFileSize>>20).Hint(splitHint)
	}
	// A diff may hold CRLF of its own. Only the header tells that the whole
	// file was converted, and Tree tells whether that could be undone.
	if bytes.HasSuffix(first, []byte("\r")) {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}

	end := bytes.Index(data, []byte("\n"+diffStart))
	if end < 0 {
		return nil, damaged("it has no diff")
	}
	p := &Patch{Diff: data[end+1:]}
	if !bytes.HasSuffix(p.Diff, []byte("\n")) {
		p.Diff = append(p.Diff, '\n')
	}
	if err := p.readHeader(string(data[:end])); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Patch) readHeader(header string) error {
	if len(header) > maxHeader || !utf8.ValidString(header) {
		return damaged("its header is too long, or is not UTF-8")
	}
	var body []string
	for i, line := range strings.Split(header, "\n")[1:] {
		if rest, isBody := strings.CutPrefix(line, indent); isBody || strings.TrimSpace(line) == "" {
			body = append(body, rest)
			continue
		}
		var field *string
		name, value, _ := strings.Cut(line, ":")
		switch name {
		case "Base":
			field = &p.Base
		case "Tree":
			field = &p.Tree
		case "Title":
			field = &p.Title
		}
		if field == nil || *field != "" {
			return damaged("line %d is an unknown or repeated field: %q", i+2, text.Excerpt(line, 40))
		}
		*field = text.Line(value)
	}
	p.Body = tidyBody(strings.Join(body, "\n"))

	switch {
	case !isObjectID(p.Base):
		return damaged("its Base is not a full commit id")
	case p.Tree != "" && !isObjectID(p.Tree):
		return damaged("its Tree is not a full tree id")
	case p.Title == "":
		return damaged("it has no Title")
	}
	return nil
}

func tidyBody(s string) string {
	return strings.TrimLeft(strings.TrimRight(text.UnixLines(s), " \t\n"), "\n")
}

func isObjectID(s string) bool { return git.IsID(s, git.FullID, git.FullID) }

func damaged(format string, args ...any) *exit.Error {
	return exit.Failed.Errorf("the patch is damaged: "+format, args...).
		Hint("download it again, or make a new one with: gh safe patch create --output FILE")
}
