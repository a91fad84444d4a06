package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/internal/ui"
)

// excerptWidth is how much of a comment is shown where it takes one line.
const excerptWidth = 100

// A digestPrinter lays out a digest. Everything that somebody else wrote is
// indented or follows a label, so it cannot pass for a line of the digest.
type digestPrinter struct {
	*ui.IO
	out  strings.Builder
	full bool // print every body as GitHub sent it
}

// printDigest prints what status and wait share. Arg names the pull request in
// the next command.
func printDigest(s *ui.IO, d review.Digest, arg string, full bool) {
	p := digestPrinter{IO: s, full: full}
	p.digest(d)
	if next := nextStep(d, arg); next != "" {
		p.out.WriteString(s.Wrap("next: "+next, "      "))
	}
	s.Page(p.out.String())
}

// plainDigest returns the digest for an agent's task. It has no colours, and
// names no command, since that agent cannot run one.
func plainDigest(d review.Digest) string {
	p := digestPrinter{IO: &ui.IO{}}
	p.digest(d)
	return text.Printable(p.out.String())
}

func (p *digestPrinter) digest(d review.Digest) {
	p.overview(d)
	p.failedChecks(d.Checks)
	p.threads(d.Threads)
	p.posts(d)
	p.verdict(d)
}

// line prints one line. At a terminal, its overflow is indented.
func (p *digestPrinter) line(parts ...string) {
	p.out.WriteString(p.Wrap(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " "), "    "))
}

func (p *digestPrinter) heading(parts ...string) {
	p.out.WriteString("\n")
	p.line(parts...)
}

func (p *digestPrinter) indented(body string) {
	if body = strings.Trim(text.UnixLines(body), "\n"); body == "" {
		return
	}
	for line := range strings.SplitSeq(body, "\n") {
		if line == "" {
			p.out.WriteString("\n")
		} else {
			p.line("    " + line)
		}
	}
}

func (p *digestPrinter) overview(d review.Digest) {
	state := d.State.Word()
	if d.IsDraft {
		state += ", draft"
	}
	p.line(p.Bold(fmt.Sprintf("%s#%d", d.Repository, d.Number)), text.Line(d.Title), "("+state+")")
	field := func(name, value string) {
		p.out.WriteString(p.Wrap(fmt.Sprintf("%-10s %s", name+":", value), strings.Repeat(" ", 11)))
	}
	head := git.Short(d.Head)
	if d.Unpushed > 0 {
		head += p.Yellow(fmt.Sprintf(" (without %s)", text.Count(d.Unpushed, "unpushed commit")))
	}
	field("head", head)
	field("reviewed", cmp.Or(p.reviewedBy(d.Reviews), p.Yellow("nobody has reviewed this head")))
	field("requested", cmp.Or(strings.Join(text.List(d.Requested, len(d.Requested), displayName), ", "), "nobody"))
	field("checks", p.checkCounts(d))
	field("threads", fmt.Sprintf("%d unresolved", d.Unresolved()))
	if d.HasDraftReview {
		field("draft", p.Yellow("this account has a draft review. Replies are refused until a person submits or deletes it: ")+d.URL+"/files")
	}
}

func (p *digestPrinter) reviewedBy(reviews []review.Summary) string {
	var entries []string
	for _, r := range reviews {
		if entry := fmt.Sprintf("%s (%s)", r.Speaker(), p.reviewState(r)); !r.IsStranger && !r.IsSuperseded && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return strings.Join(entries, ", ")
}

func (p *digestPrinter) reviewState(r review.Summary) string {
	words := strings.ReplaceAll(strings.ToLower(string(r.State)), "_", " ")
	switch r.State {
	case github.Approved:
		words = p.Green(words)
	case github.ChangesRequested, review.Declined:
		words = p.Red(words)
	}
	if r.FilesReviewed < r.FilesChanged {
		words += p.Yellow(fmt.Sprintf(", covering only %d of %d files", r.FilesReviewed, r.FilesChanged))
	}
	return words
}

// posts prints the reviews' bodies and the conversation.
func (p *digestPrinter) posts(d review.Digest) {
	var brief []string
	post := func(title string, w review.Words) {
		title = p.Bold(title)
		switch {
		case p.full && w.Body != "", w.Extent == review.Whole && !w.IsWithheld():
			p.heading(title, p.marks(w), p.Faint(w.URL))
			p.indented(p.body(w))
		case w.Extent == review.None:
		case w.IsWithheld() && w.IsFinding:
			brief = append(brief, title+" "+p.marks(w)+" "+w.Withheld())
		case w.IsWithheld():
			brief = append(brief, title+" "+w.Withheld())
		case w.Extent == review.Start:
			brief = append(brief, title+" "+p.Faint(w.URL)+" "+text.Excerpt(w.Gist, excerptWidth))
		case w.Extent == review.Answered:
			brief = append(brief, title+" (answered) "+p.Faint(w.URL))
		default:
			brief = append(brief, title+" "+p.Faint(w.URL))
		}
	}
	for _, r := range d.Earlier {
		title := fmt.Sprintf("Review of %s by %s", git.Short(r.Commit), r.Speaker())
		if r.State != github.Commented {
			title += " (" + p.reviewState(r) + ")"
		}
		post(title, r.Words)
	}
	for _, r := range d.Reviews {
		post("Review by "+r.Speaker(), r.Words)
	}
	for _, c := range d.Comments {
		post("Comment by "+c.Speaker(), c.Words)
	}
	for _, w := range d.History {
		post("Earlier, by "+w.Speaker(), w)
	}
	if len(brief) > 0 {
		p.heading("Shortened (see --full):")
	}
	for _, line := range brief {
		p.line("  " + line)
	}
}

func (p *digestPrinter) body(w review.Words) string {
	if p.full {
		return w.Body
	}
	return w.Text
}

// cut keeps the first characters of a long text, unless everything is to be printed.
func (p *digestPrinter) cut(s string, longest int) string {
	if chars := []rune(s); len(chars) > longest && !p.full {
		return string(chars[:longest]) + "…"
	}
	return s
}

// marks returns what a reader must know before reading a body.
func (p *digestPrinter) marks(w review.Words) string {
	switch {
	case w.IsStranger:
		return p.Yellow("(no role in this repository)")
	case w.IsFinding:
		return p.Yellow("(has no thread; answer with a comment)")
	case w.IsMinimized:
		return p.Yellow("(hidden on GitHub)")
	}
	return ""
}

func (p *digestPrinter) verdict(d review.Digest) {
	if len(d.Blockers) == 0 {
		p.heading(p.Green("ready: yes"))
		return
	}
	p.heading(p.Yellow("ready: no"))
	for _, b := range d.Blockers {
		p.line("  "+string(b)+":", text.Line(d.Explain(b)))
	}
}

func displayName(login string) string { return github.ParseActor(login).String() }
