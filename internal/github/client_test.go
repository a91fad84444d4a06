package github

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"pgregory.net/rapid"

	"gh-safe/internal/exit"
	"gh-safe/origin"
)

type toServer struct{ *httptest.Server }

func (s toServer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.URL.Scheme, r.URL.Host = "http", s.Listener.Addr().String()
	return s.Client().Transport.RoundTrip(r)
}

func connect(t *testing.T, server *httptest.Server) *Client {
	t.Setenv("GH_TOKEN", "token")
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	c, err := Connect("github.com", Options{Transport: toServer{server}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// These are answers that fakehub does not give.
func TestWhatAnAnswerSaysAboutAWrite(t *testing.T) {
	const accepted, rejected, unknown, limited = "accepted", "rejected", "unknown", "limited"
	for _, tt := range []struct {
		status int
		body   string
		want   string
	}{
		{200, `{"data":{"w0":{"comment":{"url":"u","state":"SUBMITTED"}}}}`, accepted},
		{200, `{"data":{"w0":null},"errors":[{"type":"UNPROCESSABLE","path":["w0"],"message":"no"}]}`, rejected},
		{200, `{"errors":[{"path":["mutation Write","w0","x"],"extensions":{"code":"undefinedField"},"message":"no"}]}`, rejected},
		{200, `{"data":{"w0":{"comment":null}},"errors":[{"type":"FORBIDDEN","path":["w0","comment"],"message":"no"}]}`, unknown},
		{200, `{"data":{"w0":null},"errors":[{"type":"RATE_LIMITED","path":["w0","comment"],"message":"no"}]}`, unknown},
		{200, `{"data":null,"errors":[{"type":"NOT_FOUND","path":["w1"],"message":"no"}]}`, unknown},
		{200, `{"data":{"w0":null}}`, unknown},
		{200, `{"data":null}`, unknown},
		{200, `<html>`, unknown},
		{204, ``, unknown},
		{504, `{"message":"rate limit service timed out"}`, unknown},
		{307, ``, rejected},
		{403, `{"message":"Forbidden"}`, rejected},
		{429, ``, limited},
	} {
		requests := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests++
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(tt.status)
			_, _ = w.Write([]byte(tt.body))
		}))
		err := connect(t, server).Mutate(t.Context(), (&Thread{id: "T"}).Reply("text"))[0].Err
		server.Close()

		got := rejected
		switch _, isLimit := errors.AsType[*RateLimit](err); {
		case err == nil:
			got = accepted
		case MayHaveLanded(err):
			got = unknown
		case isLimit:
			got = limited
		}
		if got != tt.want || requests != 1 {
			t.Errorf("%d %s: %s (%v) after %d requests, want %s", tt.status, tt.body, got, err, requests, tt.want)
		}
	}
}

func TestATokenWithoutReadOrgStillReads(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("combinedSlug")) {
			fmt.Fprint(w, `{"errors":[{"type":"INSUFFICIENT_SCOPES","message":"needs read:org"}]}`)
		} else {
			fmt.Fprint(w, `{"data":{"repository":{"pullRequest":{"number":7}}}}`)
		}
	}))
	defer server.Close()
	if pull, err := connect(t, server).Pull(t.Context(), origin.Repo{}, 7, Parts{}); err != nil || pull.Number != 7 {
		t.Error(err)
	}
}

func TestWithoutAConnectionNothingHasLanded(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	if err := connect(t, server).Mutate(t.Context(), (&Thread{id: "T"}).Unresolve())[0].Err; err == nil || MayHaveLanded(err) || exit.CodeOf(err) != exit.Failed {
		t.Error(err)
	}
}

func TestTextIsRecognisedWhenItComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := rapid.StringMatching(`(a|\\|u001b|\x1b|\x00|\x{85}|\x{FFFD}|\f|<|\r\n| ){1,12}`).Draw(t, "text")
		if read := asRead(sent); !SameText(sent, read) || SameText(sent+"b", read) {
			t.Fatalf("%q comes back as %q", sent, read)
		}
	})
}
