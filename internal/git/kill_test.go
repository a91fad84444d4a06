package git

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestGivingUpLeavesNoProcessBehind(t *testing.T) {
	if _, err := exec.LookPath("pgrep"); err != nil {
		t.Skip("needs pgrep")
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	go func() {
		_ = Runner{Dir: t.TempDir()}.Pipe(ctx, nil, writer, "-c", "alias.hang=!(echo started; sleep 30; echo survived) & wait", "hang")
		_ = writer.Close()
	}()
	out := bufio.NewReader(reader)
	if line, _ := out.ReadString('\n'); line != "started\n" {
		t.Fatalf("git printed %q", line)
	}
	cancel(ErrNoAnswer)
	// The pipe ends only when every process that holds it has ended.
	if rest, _ := io.ReadAll(out); strings.Contains(string(rest), "survived") {
		t.Error("a process outlived git")
	}
}
