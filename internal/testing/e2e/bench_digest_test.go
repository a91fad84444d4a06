//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gh-safe/internal/testing/fakehub"
)

// botSample returns one of the samples that the bots' own tests read.
func botSample(b *testing.B, bot, name string) string {
	archive, err := txtar.ParseFile(filepath.Join(project, "internal/review/bot/testdata", bot+".txtar"))
	check(b, err)
	for _, file := range archive.Files {
		if file.Name == name {
			return string(file.Data)
		}
	}
	b.Fatalf("%s has no sample %s", bot, name)
	return ""
}

// BenchmarkDigestSize plays ten rounds with Copilot and CodeRabbit. In each, it
// compares the digest with the raw text of the round's reviews, of CodeRabbit's
// summary, and of the unresolved threads. One thread in ten is left unresolved.
func BenchmarkDigestSize(b *testing.B) {
	const rabbit = "coderabbitai[bot]"
	u := newInstalledUser(b)
	b.ReportMetric(0, "ns/op")
	summary := u.Pull.AddComment(botSample(b, "coderabbit", "clean.comment"), fakehub.By(rabbit))
	var digest, raw, leftOpen int
	for round := range 10 {
		reviews := []*fakehub.Review{
			u.Pull.AddReview(fakehub.Commented, botSample(b, "copilot", "classic.review"), fakehub.By(fakehub.Copilot)),
			u.Pull.AddReview(fakehub.Commented, botSample(b, "coderabbit", "findings.review"), fakehub.By(rabbit)),
		}
		raw += len(reviews[0].Body) + len(reviews[1].Body) + len(summary.Body) + leftOpen
		var threads []*fakehub.Thread
		for i := range 5 {
			body := fmt.Sprintf("Finding %d.%d. ", round, i) + strings.Repeat("This finding is as long as Copilot's are. ", 8)
			if i >= 3 {
				body = strings.Replace(botSample(b, "coderabbit", "finding.thread"), "The loop sleeps once more.", body, 1)
			}
			threads = append(threads, u.Pull.AddThread(fmt.Sprintf("f%d.go", i), round+1, body, fakehub.In(reviews[i/3])))
			raw += len(body)
		}
		out := u.run("gh", "safe", "status")
		digest += len(out)
		for i, thread := range threads {
			expect(b, out, fmt.Sprintf("Finding %d.%d.", round, i))
			thread.AddReply("Done.", fakehub.By(fakehub.Maintainer))
			if i == 4 && round%2 == 0 {
				leftOpen += len(thread.Comments[0].Body)
			} else {
				u.Hub.Edit(func() { thread.Resolved = true })
			}
		}
		u.Pull.AddComment("Fixed those too.", fakehub.By(fakehub.Maintainer))
		u.run("sh", "-c", "sleep 1 && git commit -q --allow-empty -m more && git push -q")
	}
	b.ReportMetric(float64(digest), "digest-bytes")
	b.ReportMetric(float64(raw), "raw-bytes")
	b.ReportMetric(float64(raw)/float64(digest), "x")
}

// BenchmarkDigestLog times status on a failed check whose failure is in the middle of its log.
func BenchmarkDigestLog(b *testing.B) {
	const line = "2027-01-04T10:00:00.0000000Z ok  \texample.com/widgets/retry\t0.012s\n"
	for _, megabytes := range []int{1, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			u := newInstalledUser(b)
			b.ReportMetric(0, "ns/op")
			half := strings.Repeat(line, megabytes*500_000/len(line))
			u.Pull.AddCheck(fakehub.Check{Name: "test", State: "FAILURE", Log: half + "--- FAIL: TestRetry\n" + half + "##[error]Process completed with exit code 1.\n"})
			var times samples
			for range 5 {
				times.time(func() { expect(b, u.run("gh", "safe", "status"), "FAIL: TestRetry") })
			}
			b.ReportMetric(times.median(), "ms")
			b.ReportMetric(u.peakMegabytes("", []string{u.program, "status"}), "MB")
		})
	}
}
