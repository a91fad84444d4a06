package verify

import (
	"fmt"
	"slices"
	"time"

	"gh-safe/internal/text"
)

// GitHub asks for a second between writes, and allows 80 pieces of content a
// minute and 500 an hour. Large aliased requests fail partway.
const (
	unpacedRequests = 2
	requestGap      = time.Second + 5*time.Millisecond // so that jitter leaves a second
	postsPerMinute  = 75
	postsPerHour    = 500
)

// perRequest is how many such writes one request may hold.
func (a Action) perRequest() int {
	switch a {
	case Reply:
		return 5
	case Resolve, Unresolve:
		return 10
	}
	return 1
}

// requestsFor counts the requests that the writes take if nothing goes wrong.
func requestsFor(writes []*write) int {
	counts := map[Action]int{}
	requests := 0
	for _, w := range writes {
		if counts[w.Action]%w.Action.perRequest() == 0 {
			requests++
		}
		counts[w.Action]++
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

// next returns the next request's writes and its earliest start. Text goes
// first, since the limit on it sets the pace; the rest fills the waits.
func (p *pacer) next(ready []*write, now time.Time) ([]*write, time.Time) {
	start := now
	if p.slow || p.requests >= unpacedRequests {
		start = later(start, p.last.Add(requestGap))
	}
	posts := firstGroup(filter(ready, func(w *write) bool { return w.post != nil }))
	others := firstGroup(filter(ready, func(w *write) bool { return w.post == nil }))
	if len(posts) == 0 {
		return others, start
	}
	if excess := len(p.posts) + len(posts) - postsPerMinute; excess > 0 {
		room := p.posts[excess-1].Add(time.Minute + requestGap)
		if len(others) > 0 && len(others) == others[0].Action.perRequest() && room.After(start) {
			return others, start
		}
		start = later(start, room)
	}
	return posts, start
}

func (p *pacer) started(group []*write, now time.Time) {
	p.requests++
	p.last = now
	if group[0].post != nil {
		p.posts = append(p.posts, slices.Repeat([]time.Time{now}, len(group))...)
	}
}

// firstGroup returns as many writes of the first one's kind as fit a request.
func firstGroup(writes []*write) []*write {
	if len(writes) == 0 {
		return nil
	}
	action := writes[0].Action
	same := filter(writes, func(w *write) bool { return w.Action == action })
	return same[:min(len(same), action.perRequest())]
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// announce says how long a paced job takes, by playing it through.
func (s *Session) announce(j *job) {
	planned := j.with(Planned)
	if requestsFor(planned) <= unpacedRequests {
		return
	}
	p := pacer{slow: true}
	began := time.Now()
	now := began
	sent := map[*write]bool{}
	for len(sent) < len(planned) {
		var group []*write
		group, now = p.next(filter(planned, func(w *write) bool { return !sent[w] && (w.ready() || sent[w.after]) }), now)
		p.started(group, now)
		for _, w := range group {
			sent[w] = true
		}
	}
	s.Report.Notice(fmt.Sprintf("%s in %s take about %s, to stay within GitHub's limits",
		text.Count(len(planned), "write"), text.Count(p.requests, "request"), (now.Sub(began) + requestGap).Round(time.Second)))
}
