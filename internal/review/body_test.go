package review

import (
	"strings"
	"testing"

	"github.com/MakeNowJust/heredoc/v2"
	"pgregory.net/rapid"

	"gh-safe/internal/github"
)

var classic = heredoc.Doc(`
	## Pull request overview

	This PR adds retries to the client.

	**Changes:**
	- Adds a loop.

	### Reviewed changes

	Copilot reviewed 2 out of 3 changed files in this pull request and generated no comments.

	<details>
	<summary>Show a summary per file</summary>

	| File | Description |
	| ---- | ----------- |
	| a.go | Retries. |
	</details>

	<details>
	<summary>Comments suppressed due to low confidence (1)</summary>

	**b.go:4**
	* The lock in List<T> is never released.
	` + "```\n\t<details>\n\n\t---\n\t```" + `
	</details>

	---

	💡 <a href="/new">Add Copilot custom instructions</a> for smarter reviews.`)

var second = heredoc.Doc(`
	<!-- ccr-overview-v2 -->

	## Copilot review overview

	### 🔵 Needs a closer look

	The retry can post twice.

	**Review effort:** Balanced
	**Findings:** None

	<details open>
	<summary><strong>1 open issue</strong></summary>

	- <picture><img src="high.png" alt="High severity"></picture> [Check for nil](#discussion_r1) · New
	</details>

	<details>
	<summary><strong>What changed in this PR</strong></summary>

	Adds a loop.

	| File | Description |
	|---|---|
	| a.go | Retries. |
	| b.go | Locks. Moderate (2 votes): the lock leaks. |
	</details>
	<details>
	<summary><strong>Previously missed (1)</strong></summary>

	<details>
	<summary><picture><img src="medium.png" alt="Medium severity"></picture> Close the body</summary>

	` + "`net/\u200bclient.go:9` and `<a>` `<!-- b -->`" + `
	</details>
	</details>`)

func TestNotes(t *testing.T) {
	for body, want := range map[string]string{
		classic: "Comments suppressed due to low confidence (1)\n**b.go:4**\n* The lock in List<T> is never released.\n```\n<details>\n\n---\n```",
		second: "### 🔵 Needs a closer look\nThe retry can post twice.\n**Findings:** None\n" +
			"| b.go | Locks. Moderate (2 votes): the lock leaks. |\nPreviously missed (1)\n" +
			"[Medium severity] Close the body\n`net/client.go:9` and `<a>` `<!-- b -->`",
		"Copilot reviewed 3 out of 3 changed files in this pull request and generated no new comments.": "",
		"## Pull request overview\nThis PR leaks a lock.":                                               "This PR leaks a lock.",
		"<details><summary>What changed in this PR</summary>\nnever closed":                             "never closed",
	} {
		if got := Notes(strings.ReplaceAll(body, "\n", "\r\n")); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestAFindingInANewPlaceIsShown(t *testing.T) {
	const finding = "The cache is never emptied."
	rapid.Check(t, func(t *rapid.T) {
		blocks := strings.Split(rapid.SampledFrom([]string{classic, second}).Draw(t, "body"), "\n\n")
		at := rapid.IntRange(0, len(blocks)).Draw(t, "at")
		form := rapid.SampledFrom([]string{"%", "### Concerns\n%", "<details><summary>Other (1)</summary>%</details>", "| Risk | Note |\n|-|-|\n| a.go | % |"}).Draw(t, "form")
		body := strings.Join(blocks[:at], "\n\n") + "\n\n" + strings.Replace(form, "%", finding, 1) + "\n\n" + strings.Join(blocks[at:], "\n\n")
		if !strings.Contains(Notes(body), finding) {
			t.Fatalf("lost in:\n%s", body)
		}
	})
}

func TestCoverage(t *testing.T) {
	for body, want := range map[string][2]int{classic: {2, 3}, "- **Files reviewed:** 4/9 changed files": {4, 9}, second: {}} {
		if reviewed, changed, _ := Coverage(body); [2]int{reviewed, changed} != want {
			t.Errorf("%.30q: %d of %d", body, reviewed, changed)
		}
	}
}

func TestOnlyABotsOpeningWordsDecline(t *testing.T) {
	for _, tt := range []struct {
		author github.Actor
		body   string
		want   bool
	}{
		{github.Copilot, "\n<!-- ccr-overview-v2 -->\nCopilot wasn’t able to review any files in this pull request.", true},
		{github.Copilot, "Copilot was unable to review this pull request because the user has reached their quota limit.", true},
		{github.Copilot, "Overview\nUsers are unable to review drafts.", false},
		{github.Copilot, classic, false},
		{github.Actor{Login: "reviewer"}, "I was unable to review the migration; the rest is good.", false},
	} {
		if got := declineIn(github.Review{Author: tt.author, State: "COMMENTED", Body: tt.body}); (got != nil) != tt.want {
			t.Errorf("%.40q: %v", tt.body, got)
		}
	}
}

func FuzzNotes(f *testing.F) {
	f.Add(classic)
	f.Add(second)
	f.Fuzz(func(t *testing.T, body string) {
		all := strings.Split(Plain(body), "\n")
		for kept := range strings.Lines(Notes(body)) {
			for len(all) > 0 && all[0] != strings.TrimSuffix(kept, "\n") {
				all = all[1:]
			}
			if len(all) == 0 {
				t.Fatalf("%q is not from the body, or is out of order", kept)
			}
		}
	})
}
