package bot

// A Signal is what a bot's comment says about a review. Several bots file no
// review when they find nothing, or none at all.
type Signal struct {
	Kind   Kind
	Commit string // possibly abbreviated; empty if the comment names none
}

// A Kind is how far a bot has come with a review.
type Kind int

// The kinds of signal.
const (
	Working Kind = iota
	Reviewed
	Declined
	Idle // it will not review until it is asked
)

// Signals returns what a comment of the bot in the conversation says. Reading
// is that of the same comment.
func (b *Bot) Signals(body string, reading Reading) []Signal {
	if b.signals != nil {
		if signals := b.signals(body, reading); signals != nil {
			return signals
		}
	}
	switch {
	case reading.Declines:
		return []Signal{{Kind: Declined}}
	case reading.Idles:
		return []Signal{{Kind: Idle}}
	case reading.Works:
		return []Signal{{Kind: Working}}
	}
	return nil
}
