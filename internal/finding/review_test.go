package finding

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
)

func newPull() *github.Pull { return &github.Pull{Head: github.Head{OID: "one"}} }

func readChanged([]string) ([]github.ChangedFile, error) { return changed, nil }

// submit drafts a review and adds it to p, as GitHub would.
func submit(t rapid.TB, p *github.Pull, r Review) Draft {
	t.Helper()
	d, err := r.Draft(p, readChanged)
	if err != nil {
		t.Fatal(err)
	}
	if d.Exists {
		return d
	}
	url := fmt.Sprint("review", len(p.Reviews))
	p.Reviews = append(p.Reviews, github.Review{Mine: true, State: d.Verdict, Commit: d.Commit, Body: strings.TrimSpace(d.Body), URL: url})
	for _, thread := range d.Threads {
		p.Threads = append(p.Threads, &github.Thread{
			Path: thread.Path, Line: thread.Line, OriginalLine: thread.Line, OnOldSide: thread.Side == "LEFT",
			Comments: []github.Comment{{Mine: true, Body: thread.Body, URL: fmt.Sprint("comment", len(p.Threads)), ReviewURL: url}},
		})
	}
	return d
}

func TestDraft(t *testing.T) {
	got := submit(t, newPull(), Review{Verdict: github.ChangesRequested, Summary: "Close.\n", Findings: []Finding{
		{Path: "src/a.go", StartLine: 2, Line: 2, Body: "Use a fence.", Suggestion: new("```go")},
		{Path: "src/a.go", StartLine: 1, Line: 2, Side: Left, Body: "Still needed."},
		{Path: "src/a.go", StartLine: 1, Line: 2, Side: Left, Body: "Still needed."},
		{Path: "new.go", Line: 1, Suggestion: new("")},
		{Path: "README.md", Body: "Stale."},
		{Body: "No tests."},
	}})
	want := Draft{NewReview: github.NewReview{
		Verdict: github.ChangesRequested, Commit: "one",
		Body: "Close.\n\n---\n\n**In `README.md`:**\n\nStale.\n\n---\n\n**In general:**\n\nNo tests.",
		Threads: []github.NewThread{
			{Path: "src/a.go", Line: 2, Side: "RIGHT", Body: "Use a fence.\n\n````suggestion\n```go\n````"},
			{Path: "src/a.go", StartLine: 1, StartSide: "LEFT", Line: 2, Side: "LEFT", Body: "Still needed."},
			{Path: "new.go", Line: 1, Side: "RIGHT", Body: "```suggestion\n```"},
		},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFindingOutsideTheDiff(t *testing.T) {
	r := Review{Verdict: github.Commented, Findings: []Finding{{Path: "new.go", Line: 9, Body: "Ask @maintainer.", Suggestion: new("x")}}}
	if _, err := r.Draft(newPull(), readChanged); exit.CodeOf(err) != exit.Refused {
		t.Errorf("got %v", err)
	}
	r.Untrusted = true
	d := submit(t, newPull(), r)
	if want := "**In `new.go:9`:**\n\nAsk @\u200bmaintainer.\n\nSuggested instead:\n\n```\nx\n```"; d.Body != want || d.Moved != 1 || d.Threads != nil {
		t.Errorf("got %+v", d)
	}
}

func TestAnUntrustedSuggestionIsWholeOrIsNoSuggestion(t *testing.T) {
	l := layout{untrusted: true}
	for _, c := range []struct {
		body, code string
		offered    bool
	}{
		{"Plain.", "@Override", true},
		{"- ```\nThis fence may or may not be open.", "@Override", true},
		{"It would act even in code.", "// fixes #1", false},
		{"Too long.", strings.Repeat("x", github.MaxBody), false},
	} {
		got := l.thread(Finding{Body: c.body, Suggestion: &c.code})
		if strings.Contains(got, "```suggestion") != c.offered || strings.Contains(got, c.code) != c.offered || utf8.RuneCountInString(got) > github.MaxBody {
			t.Errorf("%s: got %.200q", c.body, got)
		}
	}
}

func TestAVerdictCountsForItsHeadUntilAnotherReplacesIt(t *testing.T) {
	p := newPull()
	for i, step := range []struct {
		head    string
		verdict github.ReviewState
		summary string
		exists  bool
	}{
		{"one", github.Approved, "", false},
		{"one", github.Commented, "A note.", false},
		{"one", github.Approved, "", true},
		{"one", github.ChangesRequested, "Wait.", false},
		{"one", github.Commented, "A note.", true},
		{"one", github.Commented, "A note", false},
		{"one", github.Approved, "", false},
		{"two", github.Approved, "", false},
		{"two", github.Commented, "A note.", false},
	} {
		p.Head.OID = step.head
		if d := submit(t, p, Review{Verdict: step.verdict, Summary: step.summary}); d.Exists != step.exists {
			t.Errorf("step %d: got %+v", i, d)
		}
	}
}

func TestAThreadStandsForOneFindingWhereverItHasMoved(t *testing.T) {
	p := newPull()
	nit := func(line int) Finding { return Finding{Path: "src/a.go", Line: line, Body: "Nit."} }
	submit(t, p, Review{Verdict: github.Commented, Findings: []Finding{nit(1)}})
	p.Head.OID, p.Threads[0].Line = "two", 18
	for _, line := range []int{1, 18} {
		if d := submit(t, p, Review{Verdict: github.Commented, Findings: []Finding{nit(line)}}); !d.Exists {
			t.Errorf("line %d was posted again", line)
		}
	}
	if d := submit(t, p, Review{Verdict: github.Commented, Findings: []Finding{nit(1), nit(18)}}); len(d.Threads) != 1 || d.Threads[0].Line != 1 || d.LeftOut != 1 {
		t.Errorf("got %+v", d)
	}
}

func TestFindInSeesAThreadThatIsMissing(t *testing.T) {
	p := newPull()
	d := submit(t, p, Review{Verdict: github.Commented, Findings: []Finding{{Path: "new.go", Line: 1, Body: "Nit."}, {Path: "new.go", Line: 2, Body: "Nit."}}})
	p.Threads = p.Threads[:1]
	if url, missing := d.FindIn(p, newPull()); url != "review0" || missing != 1 {
		t.Errorf("got %q, %d", url, missing)
	}
	if url, _ := d.FindIn(p, p); url != "" {
		t.Errorf("took %s, which was there before", url)
	}
}

func TestASecondRunHasNothingToSubmit(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "```", "`", "@you", "fixes #1", "\x1b", "- ", "<b>", rule, sectionStart, strings.Repeat("long ", 9000)})
	texts := rapid.Map(rapid.SliceOfN(pieces, 0, 4), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		r := Review{
			Verdict: rapid.SampledFrom([]github.ReviewState{github.Commented, github.Approved}).Draw(t, "verdict"),
			Summary: texts.Draw(t, "summary"), Untrusted: rapid.Bool().Draw(t, "untrusted"),
		}
		for _, line := range rapid.SliceOfN(rapid.IntRange(0, 3), 0, 4).Draw(t, "lines") {
			if line < 3 || r.Untrusted {
				r.Findings = append(r.Findings, Finding{Path: "new.go", Line: line, Body: texts.Draw(t, "body") + "."})
			}
		}
		p := newPull()
		first := submit(t, p, r)
		if url, missing := first.FindIn(p, newPull()); !first.Exists && (url == "" || missing > 0) {
			t.Fatalf("the review is not recognised: %q, %d missing", url, missing)
		}
		if second := submit(t, p, r); !second.Exists {
			t.Fatalf("a second run would submit %.300q and %d threads", second.Body, len(second.Threads))
		}
	})
}

func TestOpenCodeSwallowsNothingAfterIt(t *testing.T) {
	p := newPull()
	r := Review{Verdict: github.Commented, Summary: "~~~\nlog", Findings: []Finding{
		{Path: "new.go", Line: 1, Body: "```go\nold()", Suggestion: new("better()")},
		{Body: "```\nopen"},
		{Body: "Last."},
	}}
	d := submit(t, p, r)
	if want := "```go\nold()\n```\n\n```suggestion\nbetter()\n```"; d.Threads[0].Body != want {
		t.Errorf("the thread says %q", d.Threads[0].Body)
	}
	if want := "~~~\nlog\n~~~\n\n---\n\n**In general:**\n\n```\nopen\n```\n\n---\n\n**In general:**\n\nLast."; d.Body != want {
		t.Errorf("the body says %q", d.Body)
	}
	if !submit(t, p, r).Exists {
		t.Error("it was submitted twice")
	}
}
