//go:build unix

package e2e

import (
	"strings"
	"testing"

	"gh-safe/internal/testing/fakehub/world"
)

// A person types into a real shell, and gh stands between that shell and the run.
func TestTheCommandOfARunKeepsItsTerminal(t *testing.T) {
	world.Need(t, "bash")
	u := newInstalledUser(t).in("", "PS1=prompt>", "TERM=dumb")
	u.write("../ask", `trap 'echo interrupted' INT; trap 'echo continued' CONT; test -t 0 && echo asking; until read -r _; do :; done; exit 4`)
	terminal := u.atTerminal("bash", "--norc", "--noediting", "-i")

	const ctrlC, ctrlZ = "\x03", "\x1a"
	terminal.press("", "prompt>")
	terminal.press("gh safe run -- sh ../ask\n", "asking")
	terminal.press(ctrlC, "interrupted")
	terminal.press(ctrlZ, "prompt>")
	terminal.press("fg\n", "continued")
	terminal.press("yes\n", "prompt>")
	terminal.press("echo code $?\n", "code 4")
	if n := strings.Count(terminal.screen.String(), "interrupted"); n != 1 {
		t.Errorf("one Ctrl-C arrived %d times", n)
	}

	// Ctrl-C also ends a loop around the run.
	u.write("../loop", `while :; do gh safe run -- sh -c 'echo waiting; read -r _'; done`)
	terminal.press("bash ../loop\n", "waiting")
	terminal.press(ctrlC, "prompt>")
	terminal.press("echo code $?\n", "code 130")
}
