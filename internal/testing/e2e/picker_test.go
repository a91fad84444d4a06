//go:build unix

package e2e

import (
	"strings"
	"syscall"
	"testing"
)

// Without a selector, a person at a terminal chooses the thread from a list.
func TestThePickerAtATerminal(t *testing.T) {
	const down, enter, ctrlC = "\x1b[B", "\r", "\x03"
	for name, c := range map[string]struct {
		keys      string
		terminate bool // send SIGTERM
		code      int
		place     string // of the reply; empty if nothing may be written
	}{
		"an arrow moves to the next thread": {keys: down + enter, place: "b.go:20"},
		"typing narrows the list":           {keys: "jitter" + enter, place: "c.go:30"},
		"Ctrl-C sends nothing":              {keys: ctrlC, code: 130},
		"a signal ends the wait":            {terminate: true, code: 130},
	} {
		t.Run(name, func(t *testing.T) {
			u := newInstalledUser(t).in("", "TERM=xterm", "GH_PROMPT_DISABLED=")
			pull := u.Hub.Repo("acme/widgets").Pull(7)
			pull.AddThread("a.go", 10, "Missing nil check")
			settled := pull.AddThread("a.go", 15, "Settled already")
			u.Hub.Edit(func() { settled.Resolved = true })
			pull.AddThread("b.go", 20, "Typo \x1b]0;new title\x07")
			pull.AddThread("c.go", 30, "Add jitter")

			terminal := u.atTerminal(u.program, "reply", "-b", "Fixed.")
			terminal.press("", "Add jitter")
			expect(t, terminal.screen.String(), "Which thread?", "a.go:10 Missing nil check", "b.go:20 Typo")
			for _, unwanted := range []string{"Settled", "\x1b]0;"} {
				if strings.Contains(terminal.screen.String(), unwanted) {
					t.Errorf("the list shows %q", unwanted)
				}
			}
			if c.terminate {
				check(t, terminal.command.Process.Signal(syscall.SIGTERM))
			}
			if code := terminal.finish(c.keys); code != c.code {
				t.Errorf("exit %d, want %d:\n%s", code, c.code, &terminal.screen)
			}

			var places []string
			for _, write := range u.Hub.Writes() {
				places = append(places, write.Place)
			}
			if got := strings.Join(places, " "); got != c.place {
				t.Errorf("the reply went to %q, want %q", got, c.place)
			}
		})
	}
}
