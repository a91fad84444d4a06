package cmd_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"gh-safe/internal/testing/fakehub/world"
)

// BenchmarkSandbox times the step that runs an engine, for an engine that does
// nothing. The difference between the two figures is the cost of the sandbox and
// its proxy.
//
//	go test ./cmd -run '^$' -bench Sandbox -benchtime 10x
func BenchmarkSandbox(b *testing.B) {
	world.Need(b, "bwrap")
	world.Enter(b)
	temp := b.TempDir()
	for name, value := range map[string]string{
		"RUNNER_TEMP": temp, "GITHUB_SERVER_URL": "https://github.com", "GITHUB_REPOSITORY": "acme/widgets", "GITHUB_RUN_ID": "1",
		"GITHUB_EVENT_NAME": "schedule", "GITHUB_EVENT_PATH": filepath.Join(temp, "event.json"), "MODEL_KEY": "made-up-key-0123456789",
	} {
		b.Setenv(name, value)
	}
	if err := os.Mkdir(filepath.Join(temp, "task"), 0o700); err != nil {
		b.Fatal(err)
	}
	timeScript(b, `echo Go. > "$RUNNER_TEMP/task/prompt.md"`)

	var confined, unconfined time.Duration
	for b.Loop() {
		confined += timeScript(b, `gh-safe workflow step agent --secret MODEL_KEY=model.test -- true`)
		unconfined += timeScript(b, `gh-safe workflow step agent --secret MODEL_KEY -- true`)
	}
	b.ReportMetric(float64(confined)/float64(b.N), "ns/op")
	b.ReportMetric(float64(unconfined)/float64(b.N), "unconfined-ns/op")
}
