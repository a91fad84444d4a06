package markdown

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	source "github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"gh-safe/internal/text"
)

// A Line is one line of what GitHub's page shows of a comment.
type Line struct {
	Text string // Markdown without HTML; empty for a blank line
	Code bool   // the line is in a block of code, and is as it was written
	Fold *Fold  // the innermost <details> around the line, or nil

	// Marker is the text of an HTML comment that stood here. Bots mark the parts
	// of their comments so. A marker's line has no Text.
	Marker string
}

// A Fold is a <details> element.
type Fold struct {
	Title  string
	Parent *Fold
}

// Visible returns the lines that a reader of GitHub's page can see in body. It
// leaves out HTML comments, tags and their attributes, unused link definitions
// and invisible characters. Blocks of code stay whole.
func Visible(body string) []Line {
	body = text.UnixLines(body)
	var p page
	done := 0
	for _, s := range findSpans(body) {
		if s.start < done {
			continue
		}
		p.prose(body[done:s.start])
		switch content := body[s.start:s.stop]; s.kind {
		case codeLine:
			p.code(content)
		case codeSpan:
			p.write(content)
		case rawHTML:
			p.html(content)
		case imageLink:
			m := image().FindStringSubmatch(content)
			p.write(picture(m[1], m[2]))
		case unseen:
		}
		done = s.stop
	}
	p.prose(body[done:])
	p.endLine()
	return p.lines
}

// Join returns lines as one text. Outside code, several blank lines become one,
// and there is none at either end.
func Join(lines []Line) string {
	var b strings.Builder
	gap := ""
	for _, l := range lines {
		switch {
		case l.Code || l.Text != "":
			b.WriteString(gap + l.Text)
			gap = "\n"
		case l.Marker == "" && gap != "":
			gap = "\n\n"
		}
	}
	return b.String()
}

// A span is a part of the source that is not ordinary prose.
type span struct {
	kind        spanKind
	start, stop int
}

type spanKind int

const (
	codeLine spanKind = iota
	codeSpan
	rawHTML
	imageLink
	unseen // the page shows nothing for it
)

// commonMark leaves links and emphasis as text. goldmark takes quadratic time
// over those, and a minute for one hostile comment.
var commonMark = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
			parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(),
			parser.NewHTMLBlockParser(), parser.NewParagraphParser(),
		)...),
		parser.WithInlineParsers(inOrder(parser.NewCodeSpanParser(), parser.NewAutoLinkParser(), parser.NewRawHTMLParser())...),
		parser.WithParagraphTransformers(inOrder(parser.LinkReferenceParagraphTransformer)...),
	)
})

// inOrder has goldmark try the parsers in the order given.
func inOrder[T comparable](parsers ...T) []util.PrioritizedValue[T] {
	ordered := make([]util.PrioritizedValue[T], len(parsers))
	for i, p := range parsers {
		ordered[i] = util.Prioritized(p, i)
	}
	return ordered
}

// goesOn is a line break that stays within a paragraph.
const goesOn = `\n[ >]*\pL`

var (
	image = text.Pattern(`!\[((?:[^\[\]\n]|\[[^\[\]\n]*\]|` + goesOn + `)*)\]\(([^\s)]*)(?:` + title + `)?\s*\)`)
	// The page shows nothing for a link's title, or for a link with no text.
	unseenInLink = text.Pattern(`\]\([^\s()]*(` + title + `)\s*\)|(?:^|\s)(\[\]\([^\s()]*\))`)
	label        = text.Pattern(`\[([^\[\]]+)\]`)
	footnote     = text.Pattern(`^\[(\^[^\]\s]{1,100})\]:`)
)

const title = `\s+(?:"(?:[^"\n]|` + goesOn + `)*"|'(?:[^'\n]|` + goesOn + `)*'|\((?:[^()\n]|` + goesOn + `)*\))`

// linkSpans finds images and the hidden parts of links, also where they are
// only text in a span of code. That span starts first, and so wins.
func linkSpans(body string) []span {
	if !strings.Contains(body, "](") {
		return nil
	}
	var spans []span
	for _, at := range image().FindAllStringIndex(body, -1) {
		spans = append(spans, span{imageLink, at[0], at[1]})
	}
	for _, at := range unseenInLink().FindAllStringSubmatchIndex(body, -1) {
		spans = append(spans, span{unseen, max(at[2], at[4]), max(at[3], at[5])})
	}
	return spans
}

// countLabels returns how often each text stands in square brackets, in lower case.
func countLabels(body string) map[string]int {
	counts := map[string]int{}
	for _, m := range label().FindAllStringSubmatch(strings.ToLower(body), -1) {
		counts[m[1]]++
	}
	return counts
}

// findSpans returns the spans of body in their order.
func findSpans(body string) []span {
	var spans []span
	addLines := func(kind spanKind, lines []source.Segment) {
		for _, l := range lines {
			spans = append(spans, span{kind, l.Start, l.Stop})
		}
	}
	addValue := func(kind spanKind, value source.Value) {
		for _, part := range value.Indices() {
			spans = append(spans, span{kind, part.Start, part.Stop})
		}
	}
	labels := sync.OnceValue(func() map[string]int { return countLabels(body) })
	isUnused := func(label string) bool { return label != "" && labels()[strings.ToLower(label)] < 2 }
	raw := []byte(body)
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.CodeBlock:
			// Only the first word after a fence, the language, has any effect on the page.
			info := n.Info.Index()
			if end := strings.IndexAny(body[info.Start:info.Stop], " \t"); end >= 0 {
				spans = append(spans, span{unseen, info.Start + end, info.Stop})
			}
			addLines(codeLine, n.Value.Segments())
		case *ast.HTMLBlock:
			addLines(rawHTML, n.Value.Segments())
		case *ast.RawHTML:
			addValue(rawHTML, n.Value)
		case *ast.CodeSpan:
			addValue(codeSpan, n.Value)
		case *ast.LinkReferenceDefinition:
			if isUnused(n.Label.Str(raw)) || !n.Title.IsEmpty() {
				spans = append(spans, span{unseen, n.Pos(), endOfDefinition(body, n)})
			}
		case *ast.Paragraph:
			if lines := n.Source(); len(lines) > 0 && isUnused(text.Submatch(footnote, body[lines[0].Start:])) {
				addLines(unseen, lines)
				return ast.WalkSkipChildren, nil
			}
		}
		return ast.WalkContinue, nil
	}
	_ = ast.Walk(commonMark().Parse(raw), visit) // visit never fails
	spans = append(spans, linkSpans(body)...)
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	return spans
}

// endOfDefinition returns where the last line of a link's definition ends.
func endOfDefinition(body string, n *ast.LinkReferenceDefinition) int {
	end := n.Pos()
	for _, part := range slices.Concat(n.Label.Indices(), n.Destination.Indices(), n.Title.Indices()) {
		end = max(end, part.Stop)
	}
	rest, _, _ := strings.Cut(body[end:], "\n")
	return end + len(rest)
}
