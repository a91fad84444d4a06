package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// A Review is all that a reviewer wants to say.
type Review struct {
	Verdict  github.ReviewState
	Summary  string
	Findings []Finding

	// Untrusted is for what a model wrote. It makes every text inert, and moves
	// a finding outside the diff into the body, where it is otherwise refused.
	Untrusted bool
}

// A Draft is the part of a [Review] that is not on the pull request yet.
type Draft struct {
	github.NewReview

	// Exists says that nothing is left to submit. URL is then the review that
	// said it, if one review did.
	Exists bool
	URL    string

	LeftOut int // findings that this account has posted before
	Moved   int // findings that are in the body because they are outside the diff
}

// A DiffReader returns a pull request's files, or at least those with the paths.
type DiffReader func(paths []string) ([]github.ChangedFile, error)

// Draft works out what to submit for the head of p, which must have been
// captured with its threads and reviews. It refuses a finding outside the diff.
func (r Review) Draft(p *github.Pull, readDiff DiffReader) (Draft, error) {
	l := layout{r.Untrusted}
	findings := distinct(r.Findings)
	fresh := withoutThreads(findings, p.Threads, l)
	var paths []string
	for _, f := range fresh {
		if f.Line != 0 {
			paths = append(paths, f.Path)
		}
	}
	files, err := readDiff(paths)
	if err != nil {
		return Draft{}, err
	}

	diff := newDiff(files)
	d := Draft{NewReview: github.NewReview{Verdict: r.Verdict, Commit: p.Head.OID}}
	var inBody, misses []Finding
	for _, f := range fresh {
		switch {
		case diff.holds(f):
			d.Threads = append(d.Threads, newThread(f, l))
		case f.Line == 0 || r.Untrusted:
			inBody = append(inBody, f)
		default:
			misses = append(misses, f)
		}
	}
	if len(misses) > 0 {
		return Draft{}, refuse(misses, diff)
	}

	mine := slices.DeleteFunc(slices.Clone(p.Reviews), func(earlier github.Review) bool { return !earlier.Mine })
	whole := l.body(r.Summary, inBody)
	inBody = withoutSections(inBody, whole, mine)
	d.Body, d.LeftOut = l.body(r.Summary, inBody), len(findings)-len(d.Threads)-len(inBody)
	for _, f := range inBody {
		if f.Line != 0 {
			d.Moved++
		}
	}
	if len(d.Threads) == 0 && len(inBody) == 0 {
		d.URL = r.saidBy(mine, d.Commit, d.Body, whole)
		d.Exists = d.URL != "" || d.Body == "" && r.Verdict == github.Commented
	}
	return d, nil
}

func newThread(f Finding, l layout) github.NewThread {
	t := github.NewThread{Path: f.Path, Line: f.Line, Side: string(cmp.Or(f.Side, Right)), Body: l.thread(f)}
	if f.IsRange() {
		t.StartLine, t.StartSide = f.StartLine, t.Side // GitHub's default is RIGHT, whatever Side is
	}
	return t
}

func refuse(misses []Finding, diff diff) error {
	return exit.Refused.Errorf("the diff does not show the lines of %s, so the review was not sent", text.Count(len(misses), "finding")).
		List(text.List(misses, 100, func(f Finding) string {
			return fmt.Sprintf("%s: %s: %s", f.Source, text.Line(f.Location()), diff.explain(f))
		})...).
		Hint(`choose a line that is possible, or leave out "line" and "startLine" to put the finding into the review's body`)
}

// distinct keeps the first of findings that say the same in the same place.
func distinct(findings []Finding) []Finding {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		key := section(f)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// A remark is a text about a file, apart from its line.
type remark struct {
	path   string
	onLeft bool
	text   string
}

// withoutThreads leaves out each finding for which this account has started a
// thread. A push moves a thread's line, so a finding matches the line that the
// thread has now, or else the one that it was started at.
func withoutThreads(findings []Finding, threads []*github.Thread, l layout) []Finding {
	started := map[remark][]*github.Thread{}
	for _, t := range threads {
		if first := t.First(); first.Mine {
			key := remark{t.Path, t.OnOldSide, plain(first.Body)}
			started[key] = append(started[key], t)
		}
	}
	findings = slices.Clone(findings)
	for _, lineOf := range []func(*github.Thread) int{
		func(t *github.Thread) int { return t.Line },
		func(t *github.Thread) int { return t.OriginalLine },
	} {
		findings = slices.DeleteFunc(findings, func(f Finding) bool {
			if f.Line == 0 || len(started) == 0 {
				return false
			}
			key := remark{f.Path, f.Side == Left, plain(l.thread(f))}
			i := slices.IndexFunc(started[key], func(t *github.Thread) bool { return lineOf(t) == f.Line })
			if i >= 0 {
				started[key] = slices.Delete(started[key], i, i+1) // a thread stands for one finding
			}
			return i >= 0
		})
	}
	return findings
}

// withoutSections leaves out the findings that the body of an earlier review
// holds. Whole is the body with all of them: if that was posted, then so were
// they, even if it had to be cut.
func withoutSections(findings []Finding, whole string, earlier []github.Review) []Finding {
	whole = plain(whole)
	var bodies []postedBody
	for _, review := range earlier {
		if plain(review.Body) == whole {
			return nil
		}
		if strings.Contains(review.Body, sectionStart) {
			bodies = append(bodies, readBody(review.Body))
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		return slices.ContainsFunc(bodies, func(b postedBody) bool { return b.has(f) })
	})
}

// saidBy returns the URL of the review that gave this verdict and summary for
// the commit, or "". An approval or a request for changes counts only while no
// later verdict has replaced it.
func (r Review) saidBy(mine []github.Review, commit, summary, whole string) string {
	for _, earlier := range slices.Backward(mine) {
		if earlier.State == r.Verdict && earlier.Commit == commit &&
			(readBody(earlier.Body).hasSummary(summary) || plain(earlier.Body) == plain(whole)) {
			return earlier.URL
		}
		if r.Verdict != github.Commented && earlier.State != github.Commented {
			break
		}
	}
	return ""
}

// FindIn looks for the submitted draft in what p has gained since it was captured
// as before. It returns the review's URL, or "", and how many of the draft's
// threads that review lacks.
func (d Draft) FindIn(p, before *github.Pull) (url string, missing int) {
	old := map[string]bool{}
	for _, review := range before.Reviews {
		old[review.URL] = true
	}
	for _, t := range before.Threads {
		old[t.First().URL] = true
	}
	gained := slices.DeleteFunc(slices.Clone(p.Threads), func(t *github.Thread) bool { return old[t.First().URL] })
	for _, review := range p.Reviews {
		if !review.Mine || review.State != d.Verdict || !github.SameText(d.Body, review.Body) {
			continue
		}
		// A review is the draft if it has gained one of the draft's threads, or if it is new.
		// Being new is not enough without a body or a verdict: GitHub makes such a review
		// for every reply.
		lacks := d.missingFrom(gained, review)
		isNew := !old[review.URL] && (d.Body != "" || d.Verdict != github.Commented)
		if (lacks < len(d.Threads) || isNew) && (url == "" || lacks < missing) {
			url, missing = review.URL, lacks
		}
	}
	return url, missing
}

func (d Draft) missingFrom(threads []*github.Thread, review github.Review) (missing int) {
	shown := map[remark]int{}
	for _, t := range threads {
		if first := t.First(); first.ReviewURL == review.URL {
			shown[remark{t.Path, t.OnOldSide, plain(first.Body)}]++
		}
	}
	for _, t := range d.Threads {
		key := remark{t.Path, t.Side == string(Left), plain(t.Body)}
		if shown[key]--; shown[key] < 0 {
			missing++
		}
	}
	return missing
}
