package markdown

// This file finds code without parsing the blocks around it. Each rule holds in
// any list or quote, given that the prose has no HTML and no link definitions.

import (
	"strings"
	"unicode"

	"gh-safe/internal/text"
)

// defuse also returns the line that would close a fence which s leaves open.
func defuse(s string) (defused, closingFence string) {
	var (
		lines   = strings.Split(text.UnixLines(s), "\n")
		out     = make([]string, 0, len(lines))
		open    *fence
		para    paragraph
		started bool // a line that is not blank has been seen
		lost    bool // a fence may or may not be open, from here to the end
	)
	for i, line := range lines {
		if open != nil {
			switch open.place(line) {
			case inside:
				out = append(out, line)
				continue
			case closing:
				out, open = append(out, line), nil
				continue
			case unknown:
				open, lost = nil, true
			}
		}
		if !lost && looksLikeFence(line) {
			// A body may be stored without its leading white space.
			if started || line == strings.TrimLeftFunc(line, unicode.IsSpace) {
				open = openFence(line)
			}
			if open != nil {
				if open.needsBlank && started && !isBlank(lines[i-1]) {
					out = append(out, "")
				}
				out, para, started = append(out, open.firstLine), paragraph{}, true
				continue
			}
			lost = true
		}
		if isBlank(line) {
			para = paragraph{}
		}
		started = started || strings.TrimSpace(line) != ""
		para.inDoubt = para.inDoubt || lost
		para.inTable = para.inTable || i+1 < len(lines) && looksLikeTableRule(lines[i+1])
		out = append(out, para.defuse(line))
	}
	if open != nil {
		closingFence = "\n" + open.margin + open.mark
	}
	return defuseRaw(strings.Join(out, "\n")), closingFence
}

func isBlank(line string) bool { return strings.Trim(line, " \t") == "" }

func looksLikeTableRule(line string) bool {
	return strings.Contains(line, "-") && strings.Trim(line, "|-:> \t\v\f") == ""
}

func looksLikeFence(line string) bool {
	line = strings.TrimLeftFunc(line, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(">-+*.)0123456789\ufeff", r)
	})
	return strings.HasPrefix(line, "~~~") ||
		strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")
}

// A fence is an open block of code.
type fence struct {
	firstLine string
	margin    string // what each of its lines starts with
	mark      string // the backticks or tildes

	// needsBlank is set if, straight after text, the first line could be more
	// of that text. After a blank line it can only be code.
	needsBlank bool
}

var fenceStart = text.Pattern("^([ >]*)([-+*] |[0-9]{1,9}[.)] )?(`{3,80}|~{3,80})([^`~].*)?$")

// openFence returns nil unless line is sure to start code.
func openFence(line string) *fence {
	parts := fenceStart().FindStringSubmatch(line)
	if parts == nil {
		return nil
	}
	indent, bullet, mark, language := parts[1], parts[2], parts[3], parts[4]
	needsBlank := strings.Contains(indent, "    ") || len(bullet) > len("- ")
	if strings.Contains(indent, ">") && (needsBlank || strings.HasSuffix(indent, ">")) {
		return nil
	}
	// These two are drawn, and can hide text or load an image.
	if name := strings.ToLower(strings.TrimSpace(language)); strings.HasPrefix(name, "mermaid") || strings.HasPrefix(name, "math") {
		language = gap + language
	}
	return &fence{
		firstLine:  indent + bullet + mark + (&paragraph{inDoubt: true}).defuse(language),
		margin:     indent + strings.Repeat(" ", len(bullet)),
		mark:       mark,
		needsBlank: needsBlank,
	}
}

// A place is where a line stands in relation to an open fence.
type place int

const (
	inside place = iota
	closing
	unknown // it depends on the lists around the fence
)

func (f *fence) place(line string) place {
	code, hasMargin := strings.CutPrefix(line, f.margin)
	if !hasMargin {
		if quotes, ok := strings.CutPrefix(f.margin, strings.TrimRight(line, " ")); ok && isBlank(quotes) {
			return inside
		}
		return unknown
	}
	mark := strings.TrimSpace(code)
	if !strings.HasPrefix(mark, f.mark) || strings.Trim(mark, f.mark[:1]) != "" || strings.HasPrefix(code, "    ") {
		return inside
	}
	if f.margin == "" {
		code = strings.TrimLeft(code, " ")
	}
	if strings.TrimRight(code, " ") == mark {
		return closing
	}
	return unknown
}

// A paragraph is what is known of the prose since the last blank line.
type paragraph struct {
	inDoubt    bool // backticks may pair up in another way than it seems
	inTable    bool
	hasBracket bool
}

// A word is what is known of the prose since the last space.
type word struct {
	swallows bool // an address or a backslash could take in the next backtick
	hasLink  bool // a link could end here, and leave an @ at the start of text
	isURL    bool
}

func (p *paragraph) defuse(line string) string {
	var b strings.Builder
	var w word
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '`' && !p.inDoubt:
			if span := p.codeSpan(line[i:]); span != "" && !w.swallows {
				b.WriteString(span)
				i += len(span) - 1
				continue
			}
			p.inDoubt = true
		case c == ' ' || c == '\t':
			w = word{}
		case c == '<' || c == '\\' || isAlphanumeric(rune(c)):
			w.swallows = true
		case c == '[':
			p.hasBracket = true
		case strings.HasPrefix(line[i:], "://"):
			w.isURL = true
		case strings.HasPrefix(line[i:], "]("):
			// A link's destination and title can swallow a backtick.
			target := line[i+2:]
			if end := strings.IndexAny(target, "()`\"'<\\"); end < 0 || target[end] != ')' {
				p.inDoubt = true
			}
		}
		b.WriteString(defuseAt(line, i, w))
		w.hasLink = w.hasLink || w.isURL || line[i] == '@' || strings.HasPrefix(line[i:], "www.")
	}
	return b.String()
}

// codeSpan returns the code span that s starts with, or "" if it does not end
// on this line or could be torn apart.
func (p *paragraph) codeSpan(s string) string {
	const longestMark = 80 // GitHub's renderer pairs no longer ones
	ticks := func(from int) int { return len(s[from:]) - len(strings.TrimLeft(s[from:], "`")) }
	mark := ticks(0)
	for end := mark; end < len(s) && mark < longestMark; {
		run := ticks(end)
		end += max(run, 1)
		if run != mark {
			continue
		}
		span := s[:end]
		splitsCell := strings.Count(span, "|") > strings.Count(span, `\|`) || strings.Contains(span, `\\|`)
		if p.inTable && splitsCell || p.hasBracket && strings.Contains(span, "]:") {
			break
		}
		return span
	}
	return ""
}
