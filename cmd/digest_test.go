package cmd

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/review"
	"gh-safe/internal/review/bot"
)

type botSample struct {
	author      github.Actor
	place, body string
}

func botSamples(t *testing.T) []botSample {
	var samples []botSample
	for _, b := range bot.Known() {
		archive, err := txtar.ParseFile("../internal/review/bot/testdata/" + b.Name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if place := filepath.Ext(file.Name); place != ".want" {
				samples = append(samples, botSample{b.Actor(), place, string(file.Data)})
			}
		}
	}
	return samples
}

// A finding is planted between any two lines of any bot's layout, and the post
// is put in a thread, a review or the conversation, before or after a push.
func TestAPlantedFindingIsShownOrLinked(t *testing.T) {
	const finding, url = "The cache is never emptied.", "https://github.com/acme/widgets/pull/7#planted"
	samples := botSamples(t)
	rapid.Check(t, func(t *rapid.T) {
		for _, sample := range samples {
			lines := strings.SplitAfter(sample.body, "\n")
			at := rapid.IntRange(0, len(lines)).Draw(t, "line")
			before, after := strings.Join(lines[:at], ""), strings.Join(lines[at:], "")
			if strings.Count(before, "<!--") > strings.Count(before, "-->") {
				continue // the page would hide it too
			}
			form := rapid.SampledFrom([]string{
				"%", "- %", "> %", "### Concerns\n%", "```\n%\n```", "| Risk | Note |\n|-|-|\n| a.go | % |",
				"<details><summary>Other (1)</summary>%</details>", "<details>\n<summary>New comments (1)</summary>\n\n%\n\n</details>",
			}).Draw(t, "form")
			gap := rapid.SampledFrom([]string{"\n", "\n\n"}).Draw(t, "gap")
			body := before + gap + strings.Replace(form, "%", finding, 1) + gap + after
			author := rapid.SampledFrom([]github.Actor{sample.author, sample.author, {Login: "other", Bot: true}, {Login: "reviewer"}}).Draw(t, "author")

			posted := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
			p := &github.Pull{Issue: &github.Issue{}, State: github.Open, Head: github.Head{OID: "aaaaaaa", CommittedAt: posted.Add(-time.Hour)}}
			comment := github.Comment{Author: author, Body: body, URL: url, CreatedAt: posted, HasRole: true}
			switch sample.place {
			case ".thread":
				p.Threads = []*github.Thread{{Path: "a.go", Line: 1, Comments: []github.Comment{comment}}}
			case ".review":
				p.Reviews = []github.Review{{Author: author, State: github.Commented, Body: body, URL: url, Commit: p.Head.OID, SubmittedAt: posted, HasRole: true}}
			default:
				p.Comments = []github.Comment{comment}
			}
			if rapid.Bool().Draw(t, "pushed") {
				p.Head = github.Head{OID: "bbbbbbb", CommittedAt: posted.Add(time.Hour)}
			}
			digest := plainDigest(review.Summarize(p, review.Position{Head: p.Head.OID, PushedAt: p.Head.CommittedAt, Now: posted.Add(2 * time.Hour)}))
			if !strings.Contains(digest, finding) && !strings.Contains(digest, url) {
				t.Fatalf("the finding in\n%s\nis lost in\n%s", body, digest)
			}
		}
	})
}

func TestASilentBotEndsTheRounds(t *testing.T) {
	codex, asked := bot.ParseActor("@codex"), time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	p := &github.Pull{Issue: &github.Issue{}, State: github.Open, Head: github.Head{OID: "aaaaaaa"}}
	p.Comments = []github.Comment{{Body: "@codex review", URL: "request", CreatedAt: asked, Mine: true}}
	for silence, want := range map[time.Duration]string{time.Minute: "gh safe wait", time.Hour: "stop and tell a person"} {
		d := review.Summarize(p, review.Position{Head: p.Head.OID, Now: asked.Add(silence)})
		err := waitError(&review.Wait{}, review.Result{Subject: review.Subject{Pull: p}, Digest: d, Missing: []github.Actor{codex}, Asked: true})
		timeout, _ := errors.AsType[*exit.Error](err)
		for _, step := range []string{nextStep(d, "7"), timeout.Hints[0]} {
			if !strings.Contains(step, want) {
				t.Errorf("after %s: %s", silence, step)
			}
		}
	}
}
