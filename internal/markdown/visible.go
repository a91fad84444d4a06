package markdown

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"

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
	unseen // the page shows nothing for it
)

var commonMark = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
})

var footnote = text.Pattern(`^(\[\^[^\]\s]+\]):`)

// findSpans returns the spans of body in their order.
func findSpans(body string) []span {
	var spans []span
	add := func(kind spanKind, segments *source.Segments) {
		for _, s := range segments.Sliced(0, segments.Len()) {
			spans = append(spans, span{kind, s.Start, s.Stop})
		}
	}
	var definitions []*ast.LinkReferenceDefinition
	linked := map[string]bool{}
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.FencedCodeBlock:
			if n.Info != nil { // Only the first word, the language, has any effect on the page.
				if end := strings.IndexAny(body[n.Info.Segment.Start:n.Info.Segment.Stop], " \t"); end >= 0 {
					spans = append(spans, span{unseen, n.Info.Segment.Start + end, n.Info.Segment.Stop})
				}
			}
			add(codeLine, n.Lines())
		case *ast.CodeBlock:
			add(codeLine, n.Lines())
		case *ast.HTMLBlock:
			add(rawHTML, n.Lines())
			if n.HasClosure() {
				spans = append(spans, span{rawHTML, n.ClosureLine.Start, n.ClosureLine.Stop})
			}
		case *ast.RawHTML:
			add(rawHTML, n.Segments)
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				spans = append(spans, span{codeSpan, n.Segment.Start, n.Segment.Stop})
			}
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.Link:
			linked[string(n.Destination)] = linked[string(n.Destination)] || n.Reference != nil
		case *ast.LinkReferenceDefinition:
			definitions = append(definitions, n)
		case *ast.Paragraph:
			if n.Lines().Len() > 0 && isUnusedFootnote(body, n.Lines().At(0).Start) {
				add(unseen, n.Lines())
				return ast.WalkSkipChildren, nil
			}
		}
		return ast.WalkContinue, nil
	}
	_ = ast.Walk(commonMark().Parse(source.NewReader([]byte(body))), visit) // visit never fails
	for _, d := range definitions {
		if !linked[string(d.Destination)] || len(d.Title) > 0 {
			add(unseen, d.Lines())
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	return spans
}

func isUnusedFootnote(body string, at int) bool {
	if !strings.HasPrefix(body[at:], "[^") {
		return false
	}
	m := footnote().FindStringSubmatch(body[at:])
	return m != nil && strings.Count(body, m[1]) == 1
}
