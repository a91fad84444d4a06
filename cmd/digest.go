package cmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"gh-safe/internal/git"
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
	state := d.State.Word()
	if d.IsDraft {
		state += ", draft"
	}
	fmt.Fprintf(s.Out, "%s %s (%s)\n", s.Bold(fmt.Sprintf("%s#%d", d.Repository, d.Number)), text.Line(d.Title), state)
	field := func(name, value string) { fmt.Fprintf(s.Out, "%-10s %s\n", name+":", value) }
	field("head", git.Short(d.Head))
	field("reviewed", cmp.Or(reviewedBy(s, d.Reviews), s.Yellow("nobody has reviewed this head")))
	field("requested", cmp.Or(joinNames(d.Requested), "nobody"))
	field("checks", checkCounts(s, d.Checks))
	for _, check := range d.Checks {
		if check.State == review.Failed {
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
	for _, line := range earlierLines(s, d.Earlier) {
		field("earlier", line)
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
		fmt.Fprintf(s.Out, "\n%s %s\n", s.Bold("In the conversation, from "+speaker(c)), s.Faint(c.URL))
		printIndented(s.Out, c.Body)
	}
	if open > 0 {
		fmt.Fprintf(s.Out, "\n%s\n", s.Faint(fmt.Sprintf(
			`next: gh safe batch %s --file FILE, with a line {"thread": "HANDLE", "body": "...", "resolve": true} for each thread`, arg)))
	}
}

// earlierLines gives Copilot one line, however many rounds there have been.
func earlierLines(s *ui.IO, reviews []review.Summary) []string {
	var lines []string
	var copilot []review.Summary
	for _, r := range reviews {
		if r.Author == github.Copilot.Login {
			copilot = append(copilot, r)
			continue
		}
		line := fmt.Sprintf("%s (%s) at %s: %s %s", displayName(r.Author), verdict(s, r), git.Short(r.Commit), text.Excerpt(r.Notes, 100), s.Faint(r.URL))
		lines = append(lines, line)
	}
	if len(copilot) > 0 {
		last := copilot[len(copilot)-1]
		lines = append(lines, fmt.Sprintf("Copilot had findings with no thread in %s, last at %s %s",
			text.Count(len(copilot), "review"), git.Short(last.Commit), s.Faint(last.URL)))
	}
	return lines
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
		// An agent shares its person's account, so "our" words may be news too.
		if i > 0 {
			fmt.Fprintf(s.Out, "  %s:\n", speaker(c))
		}
		if i == 0 && t.IsResolved {
			c.Body = text.Excerpt(c.Body, 100)
		}
		printIndented(s.Out, c.Body)
	}
}

func reviewedBy(s *ui.IO, reviews []review.Summary) string {
	var entries []string
	for _, r := range reviews {
		if entry := fmt.Sprintf("%s (%s)", displayName(r.Author), verdict(s, r)); !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return strings.Join(entries, ", ")
}

func verdict(s *ui.IO, r review.Summary) string {
	words := strings.ReplaceAll(strings.ToLower(string(r.State)), "_", " ")
	switch r.State {
	case github.Approved:
		words = s.Green(words)
	case github.ChangesRequested, review.Declined:
		words = s.Red(words)
	}
	if r.FilesReviewed < r.FilesChanged {
		words += s.Yellow(fmt.Sprintf(", covering only %d of %d files", r.FilesReviewed, r.FilesChanged))
	}
	return words
}

func checkCounts(s *ui.IO, checks []review.Check) string {
	counts := map[review.CheckState]int{}
	for _, check := range checks {
		counts[check.State]++
	}
	var parts []string
	add := func(state review.CheckState, paint func(string) string) {
		if counts[state] > 0 {
			parts = append(parts, paint(fmt.Sprintf("%d %s", counts[state], state)))
		}
	}
	add(review.Failed, s.Red)
	add(review.Pending, s.Yellow)
	add(review.Passed, s.Green)
	add(review.Hidden, s.Yellow)
	return cmp.Or(strings.Join(parts, ", "), "none reported")
}

func speaker(c review.Comment) string {
	if c.IsMine {
		return displayName(c.Author) + " (this account)"
	}
	return displayName(c.Author)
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
