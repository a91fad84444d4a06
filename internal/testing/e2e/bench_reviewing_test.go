//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/writelog"
)

// fillLog adds more entries than the user's log has room for, evenly spaced up
// to now.
func fillLog(b *testing.B, u *user, spacing time.Duration) {
	const entries = 50_000
	b.Setenv("XDG_STATE_HOME", filepath.Join(u.Home, ".local", "state"))
	b.Setenv("GH_SAFE_LOG", "")
	now := time.Now()
	for i := range entries {
		repository := fmt.Sprint("acme/widgets", i%5)
		check(b, writelog.Append(writelog.Entry{
			Time: now.Add(-time.Duration(entries-i) * spacing), Source: writelog.Command, Agent: "claude", Directory: "/src/widgets",
			Repository: repository, Action: "reply", Outcome: writelog.Confirmed,
			URL:  fmt.Sprintf("https://github.com/%s/pull/7#discussion_r%d", repository, 3_000_000_000+i),
			Text: strings.Repeat("Fixed, with a test. ", 7),
		}))
	}
}

// BenchmarkLog asks a full log for the last twelve hours, after a night of one
// entry a minute, of ten a minute, and of so many that they fill the log.
func BenchmarkLog(b *testing.B) {
	for _, perMinute := range []time.Duration{1, 10, 100} {
		b.Run(fmt.Sprint(int(perMinute)), func(b *testing.B) {
			u, _ := reviewed(b, 0)
			fillLog(b, u, time.Minute/perMinute)
			var plain, asJSON samples
			var shown int
			for range 11 {
				plain.time(func() { shown = strings.Count(u.run(u.program, "log", "--since", "12h"), "\n") + 1 })
				asJSON.time(func() { u.run(u.program, "log", "--since", "12h", "--json", "time,outcome,url") })
			}
			b.ReportMetric(float64(shown), "entries")
			b.ReportMetric(plain.median(), "ms")
			b.ReportMetric(asJSON.median(), "json-ms")
		})
	}
}

// BenchmarkHookLogging times the hook with a full log and with the log turned
// off, in turns.
func BenchmarkHookLogging(b *testing.B) {
	for _, call := range []struct{ name, command string }{
		{"ordinary", "npm run build 2>&1 | tail -20"},
		{"write", "gh pr comment 7 -b 'Pushed.'"},
		{"denial", "curl -X POST -H \"Authorization: token $GH_TOKEN\" https://api.github.com/repos/stranger/jobs/issues"},
	} {
		b.Run(call.name, func(b *testing.B) {
			u, _ := reviewed(b, 0)
			fillLog(b, u, time.Minute)
			command, _ := json.Marshal(call.command)
			payload := fmt.Sprintf(`{"cwd": %q, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": %s}}`, u.Checkout, command)
			var on, off samples
			for range 301 {
				on.time(func() { u.pipe(payload, u.program, "guard", "hook", "--agent", "claude") })
				off.time(func() { u.in("", "GH_SAFE_LOG=off").pipe(payload, u.program, "guard", "hook", "--agent", "claude") })
			}
			b.ReportMetric(on.median(), "ms")
			b.ReportMetric(on.median()-off.median(), "added-ms")
		})
	}
}

// BenchmarkFindings submits a review of 100 findings. They are spread over the
// whole diff, so that every page of it is read.
func BenchmarkFindings(b *testing.B) {
	for _, files := range []int{100, 3000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			for name, delay := range map[string]fakehub.Delay{"ms": network, "no-delay-ms": {}} {
				var times samples
				for range 5 {
					u, _ := reviewed(b, 0)
					var findings strings.Builder
					u.Hub.Edit(func() {
						u.Hub.Delay = delay
						for i := 1; i <= files; i++ {
							path := fmt.Sprintf("src/f%d.go", i)
							u.Pull.Files = append(u.Pull.Files, fakehub.File{Path: path, Patch: "@@ -0,0 +1,60 @@" + strings.Repeat("\n+a line of code of ordinary length", 60)})
							if i%(files/100) == 0 {
								fmt.Fprintf(&findings, `{"path": %q, "line": 30, "body": %q}`+"\n", path, strings.Repeat("This can be nil. ", 20))
							}
						}
					})
					times.time(func() { u.pipe(findings.String(), "gh", "safe", "review", "7", "--comment", "--file", "-") })
					if len(u.Pull.Threads) != 100 {
						b.Fatalf("the review has %d threads", len(u.Pull.Threads))
					}
					b.ReportMetric(float64(len(u.Hub.Requests())), "requests")
				}
				b.ReportMetric(times.median(), name)
			}
		})
	}
}
