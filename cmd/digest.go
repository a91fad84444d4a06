package cmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/internal/ui"
)

// printDigest prints what status and wait share. The reviews at the URLs in
// whole are shown with all of their body.
//
// Everything that a reviewer wrote is indented, so it cannot pass for a line
// of the digest.
func printDigest(s *ui.IO, d review.Digest, arg string, whole []string) {
	s.Progress("")
	state := strings.ToLower(d.State)
	if d.IsDraft {
		state += ", draft"
	}
	fmt.Fprintf(s.Out, "%s %s (%s)\n", s.Bold(fmt.Sprintf("%s#%d", d.Repository, d.Number)), text.Line(d.Title), state)
	field := func(name, value string) { fmt.Fprintf(s.Out, "%-10s %s\n", name+":", value) }
	field("head", review.Short(d.Head))
	field("reviewed", cmp.Or(reviewedBy(s, d.Reviews), s.Yellow("nobody has reviewed this head")))
	field("requested", cmp.Or(joinNames(d.Requested), "nobody"))
	field("checks", checkCounts(s, d.Checks))
	for _, check := range d.Checks {
		if check.State == "failed" {
			fmt.Fprintln(s.Out, " ", s.Red("failed:"), text.Line(check.Name+" "+check.URL))
		}
	}
	open := 0
	for _, t := range d.Threads {
		if !t.IsResolved {
			open++
		}
	}
	field("threads", fmt.Sprintf("%d unresolved", open))
	for _, r := range d.Earlier {
		what := "had findings with no thread"
		if r.State == "CHANGES_REQUESTED" {
			what = "requested changes"
		}
		field("earlier", fmt.Sprintf("%s %s at %s %s", displayName(r.Author), what, review.Short(r.Commit), s.Faint(r.URL)))
	}

	for _, t := range d.Threads {
		printThread(s, t)
	}
	for _, r := range d.Reviews {
		body := r.Notes
		if slices.Contains(whole, r.URL) {
			body = r.Text
		}
		if body != "" {
			fmt.Fprintf(s.Out, "\n%s %s\n", s.Bold("In the body of "+displayName(r.Author)+"'s review"), s.Faint(r.URL))
			printIndented(s.Out, body)
		}
	}
	for _, c := range d.Comments {
		fmt.Fprintf(s.Out, "\n%s %s\n", s.Bold(displayName(c.Author)+" in the conversation"), s.Faint(c.URL))
		printIndented(s.Out, c.Body)
	}
	if open > 0 {
		fmt.Fprintf(s.Out, "\n%s\n", s.Faint(fmt.Sprintf(
			`next: gh safe batch %s --file FILE, with a line {"thread": "HANDLE", "body": "...", "resolve": true} for each thread`, arg)))
	}
}

func printThread(s *ui.IO, t review.Thread) {
	heading := s.Cyan(t.Handle) + " " + s.Bold(text.Line(t.Location)) + " " + displayName(t.Author)
	if t.IsOutdated {
		heading += " (outdated)"
	}
	if t.IsResolved {
		heading += s.Yellow(" (resolved, but a reviewer spoke last)")
	}
	fmt.Fprintf(s.Out, "\n%s\n", heading)
	for i, c := range t.Comments {
		switch {
		case i == 0 && !t.IsResolved:
			printIndented(s.Out, c.Body)
		case c.IsMine:
			fmt.Fprintln(s.Out, "  you:", text.Excerpt(c.Body, 100))
		case i == 0:
			printIndented(s.Out, text.Excerpt(c.Body, 100))
		default:
			fmt.Fprintf(s.Out, "  %s:\n", displayName(c.Author))
			printIndented(s.Out, c.Body)
		}
	}
}

func reviewedBy(s *ui.IO, reviews []review.Summary) string {
	var verdicts []string
	for _, r := range reviews {
		verdict := strings.ReplaceAll(strings.ToLower(r.State), "_", " ")
		switch r.State {
		case "APPROVED":
			verdict = s.Green(verdict)
		case "CHANGES_REQUESTED", review.Declined:
			verdict = s.Red(verdict)
		}
		if r.FilesReviewed < r.FilesChanged {
			verdict += s.Yellow(fmt.Sprintf(", covering only %d of %d files", r.FilesReviewed, r.FilesChanged))
		}
		if verdict = fmt.Sprintf("%s (%s)", displayName(r.Author), verdict); !slices.Contains(verdicts, verdict) {
			verdicts = append(verdicts, verdict)
		}
	}
	return strings.Join(verdicts, ", ")
}

func checkCounts(s *ui.IO, checks []review.Check) string {
	counts := map[string]int{}
	for _, check := range checks {
		counts[check.State]++
	}
	var parts []string
	add := func(state string, paint func(string) string) {
		if counts[state] > 0 {
			parts = append(parts, paint(fmt.Sprint(counts[state], " ", state)))
		}
	}
	add("failed", s.Red)
	add("pending", s.Yellow)
	add("passed", s.Green)
	return cmp.Or(strings.Join(parts, ", "), "none reported")
}

func displayName(login string) string { return github.ParseActor(login).String() }

func joinNames(logins []string) string {
	names := make([]string, len(logins))
	for i, login := range logins {
		names[i] = displayName(login)
	}
	return strings.Join(names, ", ")
}

func printIndented(w io.Writer, body string) {
	var b strings.Builder
	for line := range strings.SplitSeq(strings.Trim(text.UnixLines(body), "\n"), "\n") {
		b.WriteString(strings.TrimRight("    "+line, " ") + "\n")
	}
	fmt.Fprint(w, b.String())
}
