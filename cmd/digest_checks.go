package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/review"
	"gh-safe/internal/text"
)

// longestCheckText limits what a check says. The check's link leads to all of it.
const longestCheckText = 1500

func (p *digestPrinter) checkCounts(d review.Digest) string {
	var parts []string
	add := func(state review.CheckState, paint func(string) string) {
		if n := d.CountChecks(state); n > 0 {
			parts = append(parts, paint(fmt.Sprintf("%d %s", n, state)))
		}
	}
	add(review.Failed, p.Red)
	add(review.Pending, p.Yellow)
	add(review.Passed, p.Green)
	// GitHub does not always say how many there are.
	if hidden := d.CountChecks(review.Hidden) > 0; hidden && len(parts) > 0 {
		parts = append(parts, p.Yellow("others hidden from this token"))
	} else if hidden {
		return p.Yellow("hidden from this token")
	}
	return cmp.Or(strings.Join(parts, ", "), "none reported")
}

func (p *digestPrinter) failedChecks(checks []review.Check) {
	shownUnder := map[string]string{} // The jobs of a matrix often fail in the same words.
	for _, check := range checks {
		if check.State != review.Failed {
			continue
		}
		name := text.Line(text.WithoutInvisible(check.Name))
		var details []string
		if check.Workflow != "" {
			details = append(details, text.Line(text.WithoutInvisible(check.Workflow)))
		}
		if check.Conclusion != "FAILURE" {
			details = append(details, strings.ReplaceAll(strings.ToLower(check.Conclusion), "_", " "))
		}
		if len(details) > 0 {
			name += " (" + strings.Join(details, ", ") + ")"
		}
		p.heading(p.Red("failed:"), p.Bold(name), p.Faint(text.Line(check.URL)))
		p.indented(p.cut(check.Summary, longestCheckText))
		p.annotations(check)
		switch same, repeats := shownUnder[check.Log]; {
		case check.Log == "":
		case repeats && !p.full:
			p.line("  log: as for", same)
		default:
			shownUnder[check.Log] = name
			p.line("  log:")
			p.indented(check.Log)
		}
		if check.LogProblem != "" {
			p.line("  the log was not read:", text.Line(check.LogProblem))
		}
	}
}

// annotations prints the failures, or the warnings if there is no failure.
func (p *digestPrinter) annotations(check review.Check) {
	shown := check.Annotations
	isMinor := func(a review.Annotation) bool { return a.Level != "failure" }
	// The runner adds this one to every failed job, and the log has it too.
	isExitCode := func(a review.Annotation) bool {
		return strings.HasPrefix(a.Message, "Process completed with exit code")
	}
	more := check.MoreAnnotations
	if !p.full {
		shown = slices.DeleteFunc(slices.Clone(shown), func(a review.Annotation) bool { return isExitCode(a) && check.Log != "" })
		more += len(shown)
		if failures := slices.DeleteFunc(slices.Clone(shown), isMinor); len(failures) > 0 {
			shown = failures
		}
		const most = 20
		shown = shown[:min(len(shown), most)]
		more -= len(shown)
	}
	for _, a := range shown {
		place := text.Line(a.Path)
		if a.Line > 0 {
			place += fmt.Sprintf(":%d", a.Line)
		}
		if isMinor(a) {
			place += " (" + a.Level + ")"
		}
		p.indented(place + ": " + p.cut(a.Message, longestCheckText))
	}
	if more > 0 {
		p.indented("and " + text.Count(more, "more annotation"))
	}
}
