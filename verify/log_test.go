package verify_test

import (
	"testing"

	"gh-safe/internal/exit"
	"gh-safe/internal/writelog"
)

// What the log holds while a request is in flight is what a kill would leave.
func TestAWriteIsInTheLogBeforeItsOutcomeIsKnown(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.pull.AddThread("a.go", 10, "Missing nil check")
		logged := func() (summary string) {
			log, err := writelog.Read(writelog.Filter{})
			must(err)
			for _, e := range log.Entries {
				summary += string(e.Outcome) + " " + e.Action + " " + e.Text + ";"
			}
			return summary
		}
		inFlight := make(chan string, 1)
		f.hub.After(aReply, 1, func() { inFlight <- logged() })
		f.run(fixAndResolve, exit.OK, confirmed, confirmed)
		if got := <-inFlight; got != "unconfirmed reply Fixed.;" {
			t.Errorf("during the reply, the log held %q", got)
		}
		if got := logged(); got != "confirmed reply Fixed.;confirmed resolve ;" {
			t.Errorf("at the end, the log held %q", got)
		}
	})
}
