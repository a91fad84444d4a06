package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// A Move is one entry of a ref's log: this checkout set the ref to a commit.
type Move struct {
	Commit string
	Time   time.Time
	Pushed bool // by a push from this checkout
}

// Reflog returns the latest moves of ref, newest first. It returns none for a ref
// that does not exist or keeps no log.
func (g Runner) Reflog(ctx context.Context, ref string) []Move {
	out, _ := g.Output(ctx, "reflog", "show", "--no-show-signature", "-n500", "--date=unix", "--format=%H %gd %gs", ref, "--")
	var moves []Move
	for line := range strings.Lines(out) {
		// A line looks like: COMMIT origin/feature@{SECONDS} update by push
		commit, rest, _ := strings.Cut(line, " ")
		_, rest, _ = strings.Cut(rest, "@{")
		when, reason, _ := strings.Cut(rest, "} ")
		if seconds, err := strconv.ParseInt(when, 10, 64); err == nil {
			moves = append(moves, Move{commit, time.Unix(seconds, 0), strings.HasPrefix(reason, "update by push")})
		}
	}
	return moves
}
