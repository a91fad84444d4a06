package fakehub_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gh-safe/internal/testing/fakehub"
)

const threeReplies = `mutation($in: AddPullRequestReviewThreadReplyInput!) {
	w0: addPullRequestReviewThreadReply(input: $in) {comment {state}}
	w1: addPullRequestReviewThreadReply(input: $in) {comment {state}}
	w2: addPullRequestReviewThreadReply(input: $in) {comment {state}}}`

func TestEveryFault(t *testing.T) {
	const posted = `{'comment':{'state':'SUBMITTED'}}`
	cases := map[fakehub.FaultKind]struct {
		writes int
		answer string // a part of "STATUS BODY", or of the error
	}{
		fakehub.BadGatewayBefore: {0, "502 <html>"},
		fakehub.BadGatewayAfter:  {3, "502 <html>"},
		fakehub.DropBefore:       {0, "EOF"},
		fakehub.DropAfter:        {3, "EOF"},
		fakehub.HangBefore:       {0, "timeout"},
		fakehub.HangAfter:        {3, "timeout"},
		fakehub.WentWrongAfter:   {3, "200 {'data':null,'errors':[{'message':'Something went wrong"},
		fakehub.TruncatedAfter:   {3, "unexpected EOF"},
		fakehub.EmptyAfter:       {3, "200 {}"},
		fakehub.Unauthorized:     {0, "401 {'message':'Bad credentials'"},
		fakehub.SecondaryLimit:   {0, "403 {'message':'You have exceeded a secondary rate limit"},
		fakehub.PrimaryLimit:     {0, "200 {'errors':[{'type':'RATE_LIMITED'"},
		fakehub.ResourceLimit:    {2, "200 {'data':{'w0':" + posted + ",'w1':null,'w2':null},'errors':[{'type':'RESOURCE_LIMITS_EXCEEDED','path':['w1','comment']"},
		fakehub.AliasFails:       {2, "200 {'data':{'w0':" + posted + ",'w1':null,'w2':" + posted + "},'errors':[{'type':'UNPROCESSABLE','path':['w1']"},
		fakehub.TooQuickly:       {1, "200 {'data':{'w0':" + posted + ",'w1':null,'w2':null},'errors':[{'type':'UNPROCESSABLE','path':['w1'],'message':'was submitted too quickly'"},
	}
	for _, kind := range fakehub.FaultKinds() {
		t.Run(string(kind), func(t *testing.T) {
			want, ok := cases[kind]
			if !ok {
				t.Fatal("no case for this kind")
			}
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t)
				f.Inject(fakehub.Fault{Kind: kind, Alias: 1})
				got := f.post(threeReplies, replyTo(f.thread))
				text := fmt.Sprintf("%d %s", got.status, strings.ReplaceAll(got.body, `"`, "'"))
				if os.IsTimeout(got.err) {
					text = "timeout"
				} else if got.err != nil {
					text = got.err.Error()
				}
				if writes := len(f.Writes()); !strings.Contains(text, want.answer) || writes != want.writes {
					t.Errorf("got %d writes and %s\nwant %d writes and %s", writes, text, want.writes, want.answer)
				}
				time.Sleep(time.Second)
				f.expect(replyMutation, replyTo(f.thread), "SUBMITTED")
			})
		})
	}
}

func TestAim(t *testing.T) {
	f := newFixture(t)
	f.Inject(fakehub.Fault{Kind: fakehub.EmptyAfter, Match: "viewer", Nth: 2, Times: 2})
	f.Inject(fakehub.Fault{Kind: fakehub.TooQuickly, Times: fakehub.Forever})
	for range 4 {
		f.post(`{viewer {login}}`, nil)
		f.post(replyMutation, replyTo(f.thread))
	}
	f.Heal()
	f.post(replyMutation, replyTo(f.thread))

	var got []fakehub.FaultKind
	for _, request := range f.Requests() {
		got = append(got, request.Fault)
	}
	empty, quick := fakehub.EmptyAfter, fakehub.TooQuickly
	if want := []fakehub.FaultKind{"", quick, empty, quick, empty, quick, "", quick, ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRateLimitsLastAsLongAsTheySay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.Inject(fakehub.Fault{Kind: fakehub.SecondaryLimit, Wait: time.Minute})
		for _, want := range []string{"60", "30", ""} {
			if got := f.post(`{viewer {login}}`, nil).header.Get("Retry-After"); got != want {
				t.Errorf("got retry-after %q, want %q", got, want)
			}
			time.Sleep(30 * time.Second)
		}

		f.Inject(fakehub.Fault{Kind: fakehub.PrimaryLimit, Wait: time.Hour})
		header := f.post(`{viewer {login}}`, nil).header
		reset := strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
		if header.Get("X-Ratelimit-Remaining") != "0" || header.Get("X-Ratelimit-Reset") != reset {
			t.Errorf("got %v, want nothing remaining until %s", header, reset)
		}
		f.holds(f.send(http.MethodGet, "/user", nil), "rate limit exceeded", `'status':'403'`)
	})
}

func TestDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.Delay = fakehub.Delay{Handshake: 100 * time.Millisecond, Request: 10 * time.Millisecond, Write: time.Millisecond}
		start := time.Now()
		f.post(`{viewer {login}}`, nil)
		f.post(threeReplies, replyTo(f.thread))
		if got := time.Since(start); got != 123*time.Millisecond {
			t.Errorf("one handshake, two requests and three writes took %v", got)
		}
	})
}

func TestAfter(t *testing.T) {
	f := newFixture(t)
	f.After("comments", 2, func() { f.pull.AddComment("Late") })
	for _, want := range []string{"0", "0", "1", "1"} {
		f.expectPull(`comments {totalCount}`, `'totalCount':`+want)
	}
}

func TestClientsBuildersAndInspectorsAtOnce(t *testing.T) {
	f := newFixture(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { f.post(threeReplies, replyTo(f.thread)) })
		group.Go(func() { f.lines(false) })
		group.Go(func() { f.thread.AddReply(strconv.Itoa(len(f.Writes()) + len(f.Requests()))) })
	}
	group.Wait()
	f.expectPull(`reviewThreads(first: 1) {nodes {comments {totalCount}}}`, `'totalCount':33`)
}
