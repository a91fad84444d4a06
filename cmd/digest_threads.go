package cmd

import (
	"fmt"
	"strconv"

	"gh-safe/internal/review"
	"gh-safe/internal/text"
)

// threads prints the threads that need an answer, then one line for each of the others.
func (p *digestPrinter) threads(threads []review.ThreadWithCode) {
	var brief []string
	for _, t := range threads {
		heading := p.Cyan(t.Handle) + " " + p.Bold(text.Line(text.RevealInvisible(t.Range))) + " " + t.First().Speaker()
		switch printed := t.Printed(); {
		case p.full:
			p.thread(heading, t, t.Comments)
		case t.IsAnswered():
			brief = append(brief, heading+", answered: "+text.Excerpt(printed[0].Gist, excerptWidth))
		case len(t.Comments) == 1 && t.First().IsWithheld():
			brief = append(brief, heading+" "+t.First().Withheld())
		default:
			p.thread(heading, t, printed)
		}
	}
	if len(brief) > 0 {
		p.out.WriteString("\n")
	}
	for _, line := range brief {
		p.line(line)
	}
}

func (p *digestPrinter) thread(heading string, t review.ThreadWithCode, comments []review.Comment) {
	if t.IsOutdated {
		heading += " (outdated)"
	}
	if t.OnOldSide {
		heading += " (deleted lines)"
	}
	if t.IsResolved {
		heading += p.Yellow(" (resolved, but a reviewer spoke last)")
	}
	first := t.First()
	p.heading(heading, p.linkIfTrimmed(first))
	if t.IsResolved && !p.full {
		p.indented(text.Excerpt(first.Gist, excerptWidth))
	} else {
		p.code(t.Code)
	}
	for _, c := range comments {
		switch {
		case c.IsWithheld() && !p.full:
			p.line("  "+c.Speaker(), c.Withheld())
			continue
		case c.IsDraft:
			p.line("  " + c.Speaker() + ", in a draft review that nobody else sees:")
		case c.URL != first.URL || c.IsWithheld():
			p.line("  "+c.Speaker()+":", p.marks(c.Words), p.linkIfTrimmed(c))
		}
		p.indented(p.body(c.Words))
	}
}

// linkIfTrimmed returns where the boilerplate can be read that was left out.
func (p *digestPrinter) linkIfTrimmed(c review.Comment) string {
	if !c.Trimmed || p.full {
		return ""
	}
	return p.Faint(c.URL)
}

// code prints the lines that a thread is about. Of a long range it prints both ends.
func (p *digestPrinter) code(lines []review.CodeLine) {
	const eachEnd, longest = 12, 400
	for i, l := range lines {
		width := len(strconv.Itoa(lines[len(lines)-1].Number))
		l.Text = p.cut(l.Text, longest)
		switch {
		case p.full || i < eachEnd || i >= len(lines)-eachEnd:
			p.line(p.Faint(fmt.Sprintf("  %*d |", width, l.Number)), l.Text)
		case i == eachEnd:
			p.line(p.Faint("  … " + text.Count(len(lines)-2*eachEnd, "line")))
		}
	}
}
