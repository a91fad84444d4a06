package markdown

import (
	"html"
	"slices"
	"strings"

	"gh-safe/internal/text"
)

// A page collects the visible lines of a comment from its spans.
type page struct {
	lines   []Line
	line    strings.Builder
	stirred bool // the present line held a tag, so it is no blank line if it ends empty
	fold    *Fold
	titling bool // inside <summary>

	// An HTML comment or a tag can run on over several spans. Until its end
	// comes, its start is kept here and nothing is shown.
	pending    strings.Builder
	pendingEnd string
}

var (
	badgeURL    = text.Pattern(`\.svg($|\?)|img\.shields\.io`)
	tagStart    = text.Pattern(`<(?:!--|[!?]|/?[A-Za-z])`)
	tagName     = text.Pattern(`^</?([A-Za-z][A-Za-z0-9-]*)`)
	altText     = text.Pattern(`\salt="([^"]*)"`)
	imageSource = text.Pattern(`\ssrc="(https?://[^"\s]*)"`)
)

// prose adds Markdown that holds neither code nor HTML.
func (p *page) prose(s string) {
	// On the page, the tag that starts the next block ends one that was left open.
	if p.pendingEnd == ">" && strings.Trim(s, "> \t\n") != "" {
		p.pendingEnd = ""
		p.pending.Reset()
	}
	p.write(s)
}

// picture stands in for an image. The page does not show an image's
// description, so only one as short as a label, such as "P1", is kept.
func picture(alt, url string) string {
	const longestLabel = 24
	if len(alt) > longestLabel {
		alt = "image"
	}
	switch {
	case url != "" && !badgeURL().MatchString(url):
		return "![" + alt + "](" + url + ")"
	case alt == "":
		return ""
	}
	return "[" + alt + "]"
}

func (p *page) write(s string) {
	if p.pendingEnd != "" {
		return
	}
	for part := range strings.Lines(text.WithoutInvisible(s)) {
		part, ends := strings.CutSuffix(part, "\n")
		if p.line.WriteString(part); ends {
			p.endLine()
		}
	}
}

// code adds a line of a block of code. What the line has so far is its margin.
func (p *page) code(s string) {
	if p.pendingEnd == "" {
		line := p.line.String() + text.RevealInvisible(strings.TrimSuffix(s, "\n"))
		p.lines = append(p.lines, Line{Text: line, Code: true, Fold: p.fold})
		p.line.Reset()
	}
}

func (p *page) endLine() {
	line := strings.TrimRight(p.line.String(), " \t")
	words := strings.TrimLeft(line, "> \t")
	switch {
	case words != "":
		if p.titling && p.fold != nil {
			p.fold.Title = strings.TrimSpace(p.fold.Title + " " + words)
		}
		p.lines = append(p.lines, Line{Text: line, Fold: p.fold})
	case !p.stirred:
		p.lines = append(p.lines, Line{Fold: p.fold})
	}
	p.line.Reset()
	p.stirred = false
}

// breakLine ends the present line if it has any words.
func (p *page) breakLine() {
	if strings.TrimLeft(p.line.String(), "> \t") != "" {
		p.endLine()
	}
	p.stirred = true
}

// html adds a span of raw HTML.
func (p *page) html(s string) {
	for s != "" {
		if p.pendingEnd == "" {
			at := tagStart().FindStringIndex(s)
			if at == nil {
				p.write(html.UnescapeString(s))
				return
			}
			p.write(html.UnescapeString(s[:at[0]]))
			if s, p.pendingEnd = s[at[0]:], ">"; strings.HasPrefix(s, "<!--") {
				p.pendingEnd = "-->"
			}
		}
		end := p.findEnd(s)
		if end < 0 {
			p.pending.WriteString(s)
			return
		}
		whole := p.pending.String() + s[:end]
		p.pending.Reset()
		s, p.pendingEnd, p.stirred = s[end:], "", true
		if comment, ok := strings.CutPrefix(whole, "<!--"); ok {
			p.lines = append(p.lines, Line{Marker: strings.TrimSpace(strings.TrimSuffix(comment, "-->")), Fold: p.fold})
		} else {
			p.tag(whole)
		}
	}
}

// findEnd returns where in s the pending comment or tag ends, or -1. Inside an
// attribute's quotes, it waits for the closing quote first.
func (p *page) findEnd(s string) int {
	for i := range len(s) {
		switch c := s[i : i+1]; {
		case p.pendingEnd == ">" && (c == `"` || c == "'") && i > 0 && s[i-1] == '=':
			p.pendingEnd = c
		case !strings.HasPrefix(s[i:], p.pendingEnd):
		case p.pendingEnd == ">" || p.pendingEnd == "-->":
			return i + len(p.pendingEnd)
		default:
			p.pendingEnd = ">"
		}
	}
	return -1
}

var (
	blockTags = strings.Fields("p div dl dt dd ul ol li table thead tbody tfoot tr blockquote pre hr h1 h2 h3 h4 h5 h6")
	quietTags = strings.Fields("a b i em strong sub sup span picture source kbd samp var ins mark small tt q relative-time")
)

func (p *page) tag(whole string) {
	m := tagName().FindStringSubmatch(whole)
	if m == nil {
		return // a declaration or a processing instruction
	}
	closes := whole[1] == '/'
	switch name := strings.ToLower(m[1]); {
	case name == "details":
		if p.breakLine(); !closes {
			p.fold = &Fold{Parent: p.fold}
		} else if p.fold != nil {
			p.fold = p.fold.Parent
		}
		p.titling = false
	case name == "summary":
		p.breakLine()
		p.titling = !closes
	case name == "img":
		p.write(picture(text.Submatch(altText, whole), text.Submatch(imageSource, whole)))
	case name == "code":
		p.write("`")
	case name == "del", name == "s", name == "strike":
		p.write("~~")
	case name == "br", name == "td", name == "th":
		p.write(" ")
	case slices.Contains(blockTags, name):
		p.breakLine()
	case !slices.Contains(quietTags, name):
		// This is more likely a type's parameter, as in List<T>, than HTML.
		p.write(text.Excerpt(m[0], 24) + ">")
	}
}
