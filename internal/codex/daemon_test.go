package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestParentOf(t *testing.T) {
	if got := parentOf(os.Getpid()); got != os.Getppid() {
		t.Errorf("got %d, want %d", got, os.Getppid())
	}
	if got := parentOf(1<<31 - 1); got != 0 {
		t.Errorf("a process that does not exist has the parent %d", got)
	}
}

func TestUnderDaemon(t *testing.T) {
	record := func(pid int) string { return fmt.Sprintf(`{"pid":%d,"processStartTime":"today"}`, pid) }
	grandparent := parentOf(os.Getppid())
	for _, tt := range []struct {
		name, content string
		want          bool
	}{
		{"daemon.pid", record(os.Getppid()), true},
		{"app-server.pid", record(grandparent), grandparent > 0},
		{"daemon.pid", record(os.Getpid()), false},
		{"daemon.pid.lock", record(os.Getppid()), false},
		{"daemon.pid", "{}", false},
		{"daemon.pid", "", false},
	} {
		dir := filepath.Join(t.TempDir(), "app-server-daemon")
		t.Setenv("CODEX_HOME", filepath.Dir(dir))
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, tt.name), []byte(tt.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := UnderDaemon(); got != tt.want {
			t.Errorf("%s with %q: got %v", tt.name, tt.content, got)
		}
	}
}
