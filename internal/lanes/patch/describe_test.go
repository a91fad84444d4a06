package patch

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func change(digest, title, body, failedCheck string) *Change {
	return &Change{Patch: &Patch{Title: title, Body: body}, Digest: digest, FailedCheck: failedCheck}
}

func TestAPersonsEditsStay(t *testing.T) {
	first, second := change("1111", "First", "Ask @reviewer.", "FAIL: TestOne"), change("2222", "Second", "Other words.", "")
	written := first.Wording()
	edit := func(from, to string) Wording {
		return Wording{written.Title, strings.Replace(written.Body, from, to, 1)}
	}
	released := footerStart + "1111" + firstFormat("First", "Ask @reviewer.")
	defused := first.description().body

	for name, tt := range map[string]struct {
		old         Wording
		title, body string // that the pull request then has
		kept        []string
	}{
		"no edit":            {written, "Second", "Other words.", nil},
		"saved with CRLF":    {Wording{"First", strings.ReplaceAll(written.Body, "\n", "\r\n")}, "Second", "Other words.", nil},
		"the title":          {Wording{"Mine", written.Body}, "Mine", "Other words.", []string{"title"}},
		"the body":           {edit("Ask", "Do not ask"), "Second", "Do not ask", []string{"description"}},
		"above the check":    {edit(">", "Mine.\n\n>"), "Second", "Mine.", []string{"description"}},
		"below the footer":   {Wording{"First", written.Body + "\n\nA summary."}, "Second", "Other words.\n\n" + second.description().footer + "\n\nA summary.", nil},
		"the footer removed": {Wording{"First", "Mine."}, "First", "Mine.", []string{"title", "description"}},
		"first release":      {Wording{"First", defused + "\n\n" + released}, "Second", "Other words.", nil},
		"first, edited":      {Wording{"First", "Mine.\n\n" + released}, "First", "Mine.", []string{"title", "description"}},
	} {
		got, kept := second.Reword(tt.old)
		if got.Title != tt.title || !strings.HasPrefix(got.Body, tt.body) || !slices.Equal(kept, tt.kept) || strings.Contains(got.Body, "TestOne") {
			t.Errorf("%s: got %q, and kept %q", name, got, kept)
		}
		if second.Supersedes(got.Body) {
			t.Errorf("%s: a second run would reword %q again", name, got.Body)
		}
		if _, still := change("3333", "Third", "Third.", "FAIL").Reword(got); !slices.Equal(still, kept) {
			t.Errorf("%s: a third patch keeps %q", name, still)
		}
	}
	if change("1111", "First", "Ask @reviewer.", "").Supersedes(released) {
		t.Error("the same patch would reword what the first release wrote")
	}
}

func FuzzReword(f *testing.F) {
	f.Add(change("1111", "First", "Why.", "FAIL").Wording().Body)
	f.Fuzz(func(t *testing.T, body string) {
		next := change("2222", "Second", "Other words.", "FAIL")
		if got, _ := next.Reword(Wording{"First", body}); !next.ProposedBy(got.Body) || next.Supersedes(got.Body) {
			t.Errorf("%q became %q", body, got.Body)
		}
	})
}

func TestWhatApplyWroteIsNotTakenForAnEdit(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", " ", "> ", "```", "@reviewer", "<!--", "Fixes #1", "word", "\x1b", footerStart, checkStart})
	words := rapid.Map(rapid.SliceOf(pieces), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		first := change("1111", "Title "+words.Draw(t, "title"), words.Draw(t, "body"), words.Draw(t, "check"))
		second := change("2222", "Second", "Other words.", "")
		if got, kept := second.Reword(first.Wording()); got != second.Wording() || kept != nil {
			t.Fatalf("%q became %q", first.Wording(), got)
		}
	})
}
