//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A terminal is a pseudo-terminal in which a command runs.
type terminal struct {
	tb       testing.TB
	command  *exec.Cmd
	keyboard io.Writer
	output   *bufio.Reader
	screen   strings.Builder // all that has been read from output
}

// atTerminal starts a command in a terminal of its own.
func (u *user) atTerminal(argv ...string) *terminal {
	command := u.command("", argv...)
	command.Stdin = nil
	device, err := pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 100})
	check(u.tb, err)
	// A test that waits for output which never comes must still end.
	deadline := time.AfterFunc(2*time.Minute, func() { _ = command.Process.Kill() })
	u.tb.Cleanup(func() { _, _, _ = device.Close(), command.Wait(), deadline.Stop() })
	return &terminal{tb: u.tb, command: command, keyboard: device, output: bufio.NewReader(device)}
}

// press types the keys, and reads until want appears.
func (t *terminal) press(keys, want string) {
	t.tb.Helper()
	fmt.Fprint(t.keyboard, keys)
	for from := t.screen.Len(); !strings.Contains(t.screen.String()[from:], want); {
		b, err := t.output.ReadByte()
		if err != nil {
			t.tb.Fatalf("no %q after %q in:\n%s", want, keys, &t.screen)
		}
		t.screen.WriteByte(b)
	}
}

// finish types the keys, and returns the exit code once the command has ended.
func (t *terminal) finish(keys string) int {
	fmt.Fprint(t.keyboard, keys)
	_, _ = io.Copy(&t.screen, t.output) // Linux ends a terminal's output with an error.
	_ = t.command.Wait()
	return t.command.ProcessState.ExitCode()
}
