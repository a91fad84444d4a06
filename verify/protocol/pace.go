package protocol

import (
	"fmt"
	"slices"
	"time"

	"gh-safe/internal/text"
)

// GitHub asks for a second between writes, and allows 80 pieces of content a
// minute and 500 an hour.
const (
	unpacedRequests = 2
	requestGap      = time.Second + 5*time.Millisecond // so that jitter leaves a second
	postsPerMinute  = 75
	postsPerHour    = 500
)

func isPost(w *Write) bool { return w.kind.Posts }

// perRequest is how many writes like w one request may hold.
func (w *Write) perRequest() int {
	if w.send != nil {
		return 1
	}
	return max(w.kind.PerRequest, 1)
}

// requestsFor counts the requests that the writes take if nothing goes wrong.
func requestsFor(writes []*Write) int {
	counts := map[*Kind]int{}
	requests := 0
	for _, w := range writes {
		if counts[w.kind]%w.perRequest() == 0 {
			requests++
		}
		counts[w.kind]++
	}
	return requests
}

// A pacer chooses what to send next, and when.
type pacer struct {
	slow     bool // the run is too large to go without pauses
	requests int
	last     time.Time
	posts    []time.Time
}

// earliest returns when the next request may start.
func (p *pacer) earliest(now time.Time) time.Time {
	if p.slow || p.requests >= unpacedRequests {
		return later(now, p.last.Add(requestGap))
	}
	return now
}

// next returns the writes of the next request, and its earliest start. Posts go first,
// because GitHub's limit on them decides how long the job takes. Other writes fill the
// pauses.
func (p *pacer) next(ready []*Write, now time.Time) ([]*Write, time.Time) {
	start := p.earliest(now)
	posts := firstGroup(filter(ready, isPost))
	others := firstGroup(filter(ready, func(w *Write) bool { return !isPost(w) }))
	if len(posts) == 0 {
		return others, start
	}
	if excess := len(p.posts) + len(posts) - postsPerMinute; excess > 0 {
		room := p.posts[excess-1].Add(time.Minute + requestGap)
		if len(others) > 0 && len(others) == others[0].perRequest() && room.After(start) {
			return others, start
		}
		start = later(start, room)
	}
	return posts, start
}

func (p *pacer) started(group []*Write, now time.Time) {
	p.requests++
	p.last = now
	p.posts = append(p.posts, slices.Repeat([]time.Time{now}, len(filter(group, isPost)))...)
}

// firstGroup returns as many writes of the first one's kind as fit a request.
func firstGroup(writes []*Write) []*Write {
	if len(writes) == 0 {
		return nil
	}
	same := filter(writes, func(w *Write) bool { return w.kind == writes[0].kind })
	return same[:min(len(same), writes[0].perRequest())]
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// estimate says how long the writes will take, by simulating the pacer. It returns ""
// for a job that needs no pauses.
func estimate(planned []*Write) string {
	if requestsFor(planned) <= unpacedRequests {
		return ""
	}
	p := pacer{slow: true}
	began := time.Now()
	now := began
	sent := map[*Write]bool{}
	for {
		ready := filter(planned, func(w *Write) bool { return !sent[w] && (w.isReady() || sent[w.After]) })
		if len(ready) == 0 {
			break
		}
		var group []*Write
		group, now = p.next(ready, now)
		p.started(group, now)
		for _, w := range group {
			sent[w] = true
		}
	}
	return fmt.Sprintf("%s in %s take about %s, to stay within GitHub's limits",
		text.Count(len(planned), "write"), text.Count(p.requests, "request"), (now.Sub(began) + requestGap).Round(time.Second))
}
