package protocol

import "encoding/json"

// An Action is what receipts and the log call a kind of write, such as "reply".
type Action string

// An Outcome is what became of a write.
type Outcome string

// Only Confirmed and Unchanged mean that the result is on GitHub.
const (
	Confirmed   Outcome = "confirmed"   // sent, and a fresh query shows it
	Unchanged   Outcome = "unchanged"   // already so; not sent
	Planned     Outcome = "planned"     // not sent yet, or a dry run
	Failed      Outcome = "failed"      // known not to have landed
	Unconfirmed Outcome = "unconfirmed" // sent, and may or may not have landed
	Skipped     Outcome = "skipped"     // not sent, because of something before it
)

// A Receipt is the record of one write. Its JSON names are a promise to scripts.
type Receipt struct {
	Action     Action          `json:"action"`
	Outcome    Outcome         `json:"outcome"`
	Repository string          `json:"repository"`
	Number     int             `json:"number"`
	Thread     string          `json:"thread"`
	URL        string          `json:"url"`
	Response   json.RawMessage `json:"response"`
	Reason     string          `json:"reason"`

	Subject string `json:"-"` // what it is about, such as a.go:10 or a reviewer
	Body    string `json:"-"` // the text to post, if any
}

// Done reports whether the write's result is on GitHub.
func (r Receipt) Done() bool { return r.Outcome == Confirmed || r.Outcome == Unchanged }
