//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
)

// Each benchmark times whole processes and reports medians, so one iteration
// is enough.

// network is the model that reviews are timed on.
var network = fakehub.Delay{Handshake: 100 * time.Millisecond, Request: 100 * time.Millisecond, Write: 100 * time.Millisecond}

type samples []time.Duration

func (s *samples) time(f func()) {
	began := time.Now()
	f()
	*s = append(*s, time.Since(began))
}

// median is in milliseconds.
func (s samples) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2].Seconds() * 1000 }

// reviewed returns a user whose pull request has that many threads, and the
// batch that answers them.
func reviewed(b *testing.B, threads int) (u *user, answers string) {
	u = newInstalledUser(b)
	check(b, u.SetHost(world.Localhost)) // real TCP, so that connections count
	review := u.Pull.AddReview(fakehub.Commented, "An overview.", fakehub.By(fakehub.Copilot))
	var batch strings.Builder
	for i := range threads {
		u.Pull.AddThread(fmt.Sprintf("f%d.go", i), 1, strings.Repeat("This finding is as long as Copilot's are. ", 12), fakehub.In(review))
		fmt.Fprintf(&batch, `{"path": "f%d.go", "body": "Fixed.", "resolve": true}`+"\n", i)
	}
	b.ReportMetric(0, "ns/op")
	return u, batch.String()
}

func BenchmarkReview(b *testing.B) {
	for _, size := range []struct{ threads, runs int }{{1, 7}, {20, 3}, {200, 1}} {
		b.Run(fmt.Sprint(size.threads), func(b *testing.B) {
			ours := []string{"gh", "safe", "batch", "7", "--file", "-"}
			if size.threads == 1 {
				ours = []string{"gh", "safe", "reply", "7", "--path", "f0.go", "-b", "Fixed.", "--resolve"}
			}
			times := map[string]*samples{"safe": {}, "runbook": {}}
			for range size.runs {
				for name, argv := range map[string][]string{"safe": ours, "runbook": {filepath.Join(project, "internal/testing/e2e/testdata/runbook")}} {
					u, answers := reviewed(b, size.threads)
					u.Hub.Edit(func() { u.Hub.Delay = network })
					times[name].time(func() { u.pipe(answers, argv...) })
					if writes := len(u.Hub.Writes()); writes != 2*size.threads {
						b.Fatalf("%s made %d writes", name, writes)
					}
					b.ReportMetric(float64(len(u.Hub.Requests())), name+"-requests")
					b.ReportMetric(times[name].median(), name+"-ms")
				}
			}
			b.ReportMetric(times["runbook"].median()/times["safe"].median(), "x")
		})
	}
}

// BenchmarkHook also times an ordinary command between the runs, so that the
// difference does not depend on how busy the machine was for each row.
func BenchmarkHook(b *testing.B) {
	const ordinary = "npm run build 2>&1 | tail -20"
	for _, call := range []struct{ name, command string }{
		{"ordinary", ordinary},
		{"read", "git status --short && gh pr view 7"},
		{"write", "gh pr comment 7 -b 'Pushed.'"},
		{"two-writes", "git add a.go && git commit -m 'Fix it' && git push && gh pr comment 7 -b 'Pushed.'"},
		{"denial", "gh issue close 15 -R stranger/jobs"},
		{"1MB", "gh pr create --body-file - <<'EOF'\n" + strings.Repeat("A line about `gh pr merge`.\n", 1<<20/28) + "EOF"},
	} {
		b.Run(call.name, func(b *testing.B) {
			u, _ := reviewed(b, 0)
			judge := func(command string, wantDenial bool) func() {
				quoted, _ := json.Marshal(command)
				payload := fmt.Sprintf(`{"cwd": %q, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": %s}}`, u.Checkout, quoted)
				return func() {
					if denied := u.pipe(payload, u.program, "guard", "hook", "--agent", "claude") != ""; denied != wantDenial {
						b.Fatal("misjudged")
					}
				}
			}
			var hook, base, idle samples
			for range 101 {
				hook.time(judge(call.command, call.name == "denial"))
				idle.time(func() { u.run("true") })
				base.time(judge(ordinary, false))
				idle.time(func() { u.run("true") })
			}
			b.ReportMetric(hook.median(), "ms")
			b.ReportMetric(hook.median()-base.median(), "over-ordinary-ms")
			b.ReportMetric(idle.median(), "true-ms")
		})
	}
}

// BenchmarkCommands has no network delay, so it shows what the program itself
// costs. The first row is what going through gh adds to all the others.
func BenchmarkCommands(b *testing.B) {
	for _, threads := range []int{20, 200, 2000} {
		for _, command := range []string{
			"--version", "threads", "status", "wait", "batch --file - --dry-run",
			"reply --path f0.go -b Fixed. --again", "comment -b Ready. --again", "request-review --again",
		} {
			b.Run(fmt.Sprintf("%s/%d", strings.Fields(command)[0], threads), func(b *testing.B) {
				u, answers := reviewed(b, threads)
				answers = strings.Join(slices.Collect(strings.Lines(answers))[:min(threads, 500)], "")
				var times samples
				for range 7 {
					times.time(func() { u.pipe(answers, append([]string{"gh", "safe"}, strings.Fields(command)...)...) })
				}
				b.ReportMetric(times.median(), "ms")
				b.ReportMetric(u.peakMegabytes(answers, append([]string{u.program}, strings.Fields(command)...)), "MB")
			})
		}
	}
}

// BenchmarkOthers times the remaining commands, at a usual size and at ten
// times that. Before each run, a script sets the scene for the size in $N.
func BenchmarkOthers(b *testing.B) {
	const (
		comment  = `gh safe comment -b Old. --again --json url --jq '.[0].url'`
		settings = `mkdir -p ~/.claude && echo "{\"permissions\": {\"allow\": [$(seq -s, -f '"Bash(x%g)"' $((N * 100)))]}}" >~/.claude/settings.json`
		event    = `echo '{"action": "created", "repository": {"full_name": "acme/widgets"}, "issue": {"number": 7, "pull_request": {"url": ""}},
			"comment": {"user": {"login": "maintainer"}, "body": "@claude '"$(seq -s' ' $((N * 1000)))"'"}}' >../event.json`
	)
	for _, c := range []struct{ name, scene, command string }{
		{"resolve", "gh safe unresolve --path f0.go", "resolve --path f0.go"},
		{"unresolve", "gh safe resolve --path f0.go", "unresolve --path f0.go"},
		{"push", "for i in $(seq $((N * 3))); do echo $i >>log && git add log && git commit -qm more; done", "push"},
		{"create", `git switch -qc "new$(git branch | wc -l)" --no-track main && for i in $(seq $((N * 3))); do git commit -q --allow-empty -m $i; done`, "create --title New -b Why."},
		{"merge", "true", "merge --squash --despite threads,checks-pending,findings --dry-run"},
		{"sticky", "date +%N >../body", "comment --sticky ci -F ../body"},
		{"allow", "gh safe allow $(seq -f 'acme/r%g' $((N * 3)))", "allow acme/gadgets"},
		{"gate", event, "gate --event ../event.json"},
		{"install", settings, "guard install --agent claude"},
		{"doctor", settings + " && gh safe guard install --agent claude", "guard doctor"},
		{"uninstall", settings + " && gh safe guard install --agent claude", "guard uninstall"},
		{"edit-comment", comment, "edit-comment URL -b New."},
		{"delete-comment", comment, "delete-comment URL"},
		{"selftest", "true", "guard selftest"},
	} {
		for _, size := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%d", c.name, size), func(b *testing.B) {
				u, _ := reviewed(b, 20*size)
				var times samples
				for range 7 {
					printed := u.in("", fmt.Sprint("N=", size)).run("sh", "-c", c.scene)
					args := strings.Fields(strings.Replace(c.command, "URL", printed, 1))
					times.time(func() { u.run(append([]string{"gh", "safe"}, args...)...) })
				}
				b.ReportMetric(times.median(), "ms")
			})
		}
	}
}

func BenchmarkWorkflows(b *testing.B) {
	for _, agents := range []int{3, 30} {
		for _, command := range []string{"generate", "check"} {
			b.Run(fmt.Sprintf("%s/%d", command, agents), func(b *testing.B) {
				u, _ := reviewed(b, 0)
				manifest := []byte("version: 1\nagents:\n")
				for i := range agents {
					manifest = fmt.Appendf(manifest, "  agent%d: {trigger: manual, engine: claude, output: patch, prompt: Tidy up.}\n", i)
				}
				check(b, os.MkdirAll(filepath.Join(u.Checkout, ".github"), 0o700))
				check(b, os.WriteFile(filepath.Join(u.Checkout, ".github", "gh-safe.yml"), manifest, 0o600))
				u.run("gh", "safe", "workflow", "generate")
				var times samples
				for range 7 {
					times.time(func() { u.run("gh", "safe", "workflow", command) })
				}
				b.ReportMetric(times.median(), "ms")
			})
		}
	}
}

// peakMegabytes asks a fresh copy of this program to run the command. On Linux
// a process inherits the peak of the one that starts it, which here holds the hub.
func (u *user) peakMegabytes(stdin string, argv []string) float64 {
	self, err := os.Executable()
	check(u.tb, err)
	peak, err := strconv.ParseFloat(u.in("", measuring+"=1").pipe(stdin, append([]string{self}, argv...)...), 64)
	check(u.tb, err)
	return peak
}

const measuring = "E2E_PRINT_PEAK_MEMORY"

func printPeakMegabytes(argv []string) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = os.Stdin
	if _, err := cmd.Output(); err != nil {
		panic(err)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Print(peak / 1e6)
}
