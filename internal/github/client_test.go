package github

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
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

func connectTo(t *testing.T, server *httptest.Server) *Client {
	t.Setenv("GH_TOKEN", "token")
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	c, err := Connect("github.com", Options{Transport: toServer{server}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestARejectionKeepsItsDetailsInEitherShape(t *testing.T) {
	for _, detail := range []string{`"No such team"`, `{"message":"No such team"}`} {
		err := new(Client).statusError(http.StatusUnprocessableEntity, response{body: []byte(`{"message":"Validation Failed","errors":[` + detail + `]}`)})
		if !Says(err, "Validation Failed No such team") {
			t.Errorf("%s: %v", detail, err)
		}
	}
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
		err := connectTo(t, server).Mutate(t.Context(), (&Thread{id: "T"}).Reply("text"))[0].Err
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
	if pull, err := connectTo(t, server).Pull(t.Context(), origin.Repo{}, 7, Parts{}); err != nil || pull.Number != 7 {
		t.Error(err)
	}
}

func TestWithoutAConnectionNothingHasLanded(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	if err := connectTo(t, server).Mutate(t.Context(), (&Thread{id: "T"}).Unresolve())[0].Err; err == nil || MayHaveLanded(err) || exit.CodeOf(err) != exit.Failed {
		t.Error(err)
	}
}

func TestTextIsRecognisedWhenItComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := rapid.StringMatching(`(a|\\|u001b|\x1b|\x00|\x{85}|\x{FFFD}|\f|<|\r\n| ){1,12}`).Draw(t, "text")
		if read := AsRead(sent); !SameText(sent, read) || SameText(sent+"b", read) {
			t.Fatalf("%q comes back as %q", sent, read)
		}
	})
}

func TestAQueryThatTimesOutIsRetriedWithSmallerPages(t *testing.T) {
	var sizes []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sizes = append(sizes, string(regexp.MustCompile(`pageSize: Int = (\d+)`).FindSubmatch(body)[1]))
		if len(sizes) < 3 {
			w.WriteHeader(http.StatusGatewayTimeout)
		}
		fmt.Fprint(w, `{"data":{"repository":{"pullRequest":{"number":7}}}}`)
	}))
	defer server.Close()
	if _, err := connectTo(t, server).Pull(t.Context(), origin.Repo{}, 7, Parts{}); err != nil || fmt.Sprint(sizes) != "[100 50 25]" {
		t.Error(sizes, err)
	}
}

type failingTransport struct {
	err   error
	tries int
}

func (f *failingTransport) RoundTrip(*http.Request) (*http.Response, error) {
	f.tries++
	return nil, f.err
}

func TestAnEnvironmentThatBlocksRequestsIsNamed(t *testing.T) {
	hints := func(c *Client) string {
		_, err := c.Repository(t.Context(), origin.Repo{})
		var printed strings.Builder
		exit.Print(&printed, err)
		return printed.String()
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message":"GitHub GraphQL is not available from Claude Code sessions"}`, http.StatusForbidden)
	}))
	defer server.Close()
	if got := hints(connectTo(t, server)); !strings.Contains(got, "local session") || strings.Contains(got, "gh auth status") {
		t.Error(got)
	}

	for cause, want := range map[string]string{"x509: OSStatus -26276": "enableWeakerNetworkIsolation", "x509: unknown authority": "SSL_CERT_FILE"} {
		transport := &failingTransport{err: &tls.CertificateVerificationError{Err: errors.New(cause)}}
		c, _ := Connect("github.com", Options{Transport: transport})
		if got := hints(c); !strings.Contains(got, want) || transport.tries != 1 {
			t.Errorf("after %d tries: %s", transport.tries, got)
		}
	}
}

func TestTheConnectionIsOpenedAheadAndUsed(t *testing.T) {
	var requests atomic.Int32
	opened := make(chan struct{}, 9)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened <- struct{}{}
		}
	}
	server.Start()
	defer server.Close()
	t.Setenv("GH_CONFIG_DIR", t.TempDir())

	client := http.Client{Transport: openTransport(server.URL)}
	<-opened
	resp, err := client.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	if err := resp.Body.Close(); err != nil || len(opened) != 0 || requests.Load() != 1 {
		t.Errorf("%d more connections and %d requests: %v", len(opened), requests.Load(), err)
	}
}

func TestNoIDIsPrinted(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":{"w0":{"commentEdge":{"node":{"id":"IC_made_up","url":"u"}}}}}`)
	}))
	defer server.Close()
	result := connectTo(t, server).Mutate(t.Context(), (&Issue{id: "I"}).AddComment("text"))[0]
	if want := `{"data":{"addComment":{"commentEdge":{"node":{"url":"u"}}}}}`; string(result.Response) != want || !strings.Contains(result.Undo.Text(), "IC_made_up") {
		t.Errorf("printed %s, and would delete %q", result.Response, result.Undo.Text())
	}
}
