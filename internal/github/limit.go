package github

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"gh-safe/internal/clock"
	"gh-safe/internal/exit"
)

// patience is the longest that one step waits for rate limits, all told.
const patience = 2 * time.Minute

// A RateLimit is GitHub telling us to stay away for a while.
type RateLimit struct {
	Wait  time.Duration
	Until time.Time
}

func (e *RateLimit) Error() string {
	return fmt.Sprintf("GitHub's rate limit lasts until %s (%s)", e.Until.Format("15:04:05 MST"), e.Wait)
}

func saysRateLimit(message string) bool {
	message = strings.ToLower(message)
	return strings.Contains(message, "rate limit") || strings.Contains(message, "submitted too quickly")
}

func isExhausted(header http.Header) bool { return header.Get("X-Ratelimit-Remaining") == "0" }

// rateLimit reads how long to wait, in the order that GitHub documents.
func (c *Client) rateLimit(header http.Header) *RateLimit {
	wait := time.Minute
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && isExhausted(header) {
		wait = time.Unix(reset, 0).Sub(c.Now())
	}
	wait = max((wait + time.Second - 1).Truncate(time.Second), time.Second)
	return &RateLimit{Wait: wait, Until: time.Now().Add(wait)}
}

// A Backoff counts the waits for rate limits since a request last got through.
// The zero value has not waited yet.
type Backoff struct{ last, total time.Duration }

// WaitOut says that it waits and does so. It waits as long as it is told, and at
// least twice as long as the time before, since GitHub bans a client that keeps
// knocking. Past two minutes in all, it returns an error that gives the time.
func (c *Client) WaitOut(ctx context.Context, limit *RateLimit, b *Backoff) error {
	wait := max(limit.Wait, 2*b.last)
	if b.total+wait > patience {
		return exit.Failed.Errorf("%w", &RateLimit{Wait: wait, Until: limit.Until.Add(wait - limit.Wait)}).Hint("run the command again after that time")
	}
	b.last, b.total = wait, b.total+wait
	c.notify(fmt.Sprintf("waiting %s for GitHub's rate limit", wait))
	return clock.Sleep(ctx, wait)
}
