// Package writelog keeps the log of what was written to GitHub from this
// machine, and of what was refused. docs/log.md describes its files.
//
// Only the write protocol, the guard's hook and run's proxy add entries.
package writelog

import "time"

// formatVersion is stored in every line. Adding a field does not change it.
const formatVersion = 1

// A Source is the part of gh safe that saw a write.
type Source string

// The sources.
const (
	Command Source = "command" // one of gh safe's own writes
	Guard   Source = "guard"   // the hook, which sees a command before it runs
	Run     Source = "run"     // the proxy, which sees a request
)

// An Outcome is what became of a write. Any receipt's outcome converts to it.
type Outcome string

// The outcomes that the log adds to a receipt's, and those that it shares.
const (
	Refused     Outcome = "refused"     // a safety check said no
	Allowed     Outcome = "allowed"     // the guard let a command pass
	Sent        Outcome = "sent"        // run saw GitHub accept a request
	Confirmed   Outcome = "confirmed"   // sent, and read back
	Unchanged   Outcome = "unchanged"   // already so
	Failed      Outcome = "failed"      // known not to have landed
	Unconfirmed Outcome = "unconfirmed" // may or may not have landed
)

// An Entry is one write or one refusal. Its JSON names are a promise to
// scripts, and they are also the stored format.
type Entry struct {
	Time       time.Time `json:"time"` // must stay the first field: see linePrefix
	Source     Source    `json:"source"`
	Agent      string    `json:"agent"`
	Directory  string    `json:"directory"`
	Repository string    `json:"repository"` // OWNER/REPO, or empty if unknown
	Action     string    `json:"action"`     // such as "reply" or "gh issue close"
	Outcome    Outcome   `json:"outcome"`
	URL        string    `json:"url"`
	Reason     string    `json:"reason"`

	// Text is what was posted, or the command that the guard judged. For an
	// edit or a deletion it is the old text.
	Text string `json:"text"`

	// Subject is what a receipt says of the write, such as "a.go:10" or
	// "approving 1a2b3c4".
	Subject string `json:"subject"`

	// NewText is what an edit put in the place of Text.
	NewText string `json:"newText"`

	// OnlyCopy says that Text is gone from GitHub, so the log must keep all of
	// it. Of any other text, the log keeps the start.
	OnlyCopy bool `json:"-"`

	// Routine says that the write is one of many like it, such as the update of a
	// sticky comment. The log keeps less of its texts, whatever OnlyCopy says, so
	// that such writes do not push out the others.
	Routine bool `json:"-"`

	// ID is empty, or names a write that is logged before its outcome is known.
	// A later entry with the same ID takes this one's place.
	ID string `json:"-"`
}

// A line is an entry as it is stored.
type line struct {
	Version int `json:"version"`
	Entry
	Old bool   `json:"oldText,omitempty"` // Entry.OnlyCopy, which --json does not offer
	Key string `json:"id,omitempty"`      // Entry.ID, likewise
}
