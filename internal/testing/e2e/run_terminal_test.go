//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"gh-safe/internal/testing/fakehub/world"
)

// A person types into a real shell, and gh stands between that shell and the run.
func TestTheCommandOfARunKeepsItsTerminal(t *testing.T) {
	world.Need(t, "bash")
	u := newInstalledUser(t).in("", "PS1=prompt>", "TERM=dumb")
	u.write("../ask", `trap 'echo interrupted' INT; trap 'echo continued' CONT; test -t 0 && echo asking; until read -r _; do :; done; exit 4`)
	shell := u.command("", "bash", "--norc", "--noediting", "-i")
	shell.Stdin = nil
	terminal, err := pty.Start(shell)
	check(t, err)
	t.Cleanup(func() { _, _ = terminal.Close(), shell.Wait() })
	defer time.AfterFunc(2*time.Minute, func() { _ = shell.Process.Kill() }).Stop() // so that a failure ends

	var screen strings.Builder
	output := bufio.NewReader(terminal)
	press := func(keys, want string) {
		t.Helper()
		fmt.Fprint(terminal, keys)
		for from := screen.Len(); !strings.Contains(screen.String()[from:], want); {
			b, err := output.ReadByte()
			if err != nil {
				t.Fatalf("no %q after %q in:\n%s", want, keys, &screen)
			}
			screen.WriteByte(b)
		}
	}
	const ctrlC, ctrlZ = "\x03", "\x1a"
	press("", "prompt>")
	press("gh safe run -- sh ../ask\n", "asking")
	press(ctrlC, "interrupted")
	press(ctrlZ, "prompt>")
	press("fg\n", "continued")
	press("yes\n", "prompt>")
	press("echo code $?\n", "code 4")
	if n := strings.Count(screen.String(), "interrupted"); n != 1 {
		t.Errorf("one Ctrl-C arrived %d times", n)
	}

	// Ctrl-C also ends a loop around the run.
	u.write("../loop", `while :; do gh safe run -- sh -c 'echo waiting; read -r _'; done`)
	press("bash ../loop\n", "waiting")
	press(ctrlC, "prompt>")
	press("echo code $?\n", "code 130")
}
