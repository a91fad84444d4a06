//go:build unix

package e2e

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gh-safe/internal/proxy"
)

// BenchmarkRunStart times a whole run of a command that does nothing.
func BenchmarkRunStart(b *testing.B) {
	u := newInstalledUser(b)
	u.write(filepath.Join(u.Home, ".config/gh/config.yml"), "version: \"1\"\n")
	var wrapped, bare samples
	for range 101 {
		wrapped.time(func() { u.run(u.program, "run", "--", "true") })
		bare.time(func() { u.run("true") })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(wrapped.median()-bare.median(), "added-ms")
}

// An openRun is a client, a run that stays open, and a TLS server on loopback.
type openRun struct {
	url           string
	bare, through *http.Client
	pid           int
}

// newOpenRun makes the server an Enterprise host if opened is true. Otherwise the run tunnels to it.
func newOpenRun(b *testing.B, opened bool, handler http.HandlerFunc) openRun {
	u := newInstalledUser(b)
	server := httptest.NewUnstartedServer(handler)
	host := server.Listener.Addr().String()
	authority, err := proxy.NewAuthority(host)
	check(b, err)
	certificate, err := authority.Certificate(host)
	check(b, err)
	server.TLS, server.EnableHTTP2 = &tls.Config{Certificates: []tls.Certificate{*certificate}}, true
	server.StartTLS()
	b.Cleanup(server.Close)

	u = u.in("", "SSL_CERT_FILE="+u.write("../server.pem", string(authority.PEM())))
	if opened {
		u = u.in("", "GH_HOST="+host)
	}
	cmd := u.command("", u.program, "run", "--allow", "127.0.0.1/acme/widgets", "--", "sh", "-c", `echo "$HTTPS_PROXY $SSL_CERT_FILE"; cat`)
	cmd.Stdin, cmd.Cancel = nil, nil
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	check(b, cmd.Start())
	b.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	check(b, err)
	address, trusted, _ := strings.Cut(strings.TrimSpace(line), " ")
	proxyURL, err := url.Parse(address)
	check(b, err)

	client := func(via *url.URL) *http.Client {
		return &http.Client{Transport: &http.Transport{
			Proxy: http.ProxyURL(via), TLSClientConfig: &tls.Config{RootCAs: proxy.Roots(trusted)}, ForceAttemptHTTP2: true,
		}}
	}
	b.ReportMetric(0, "ns/op")
	return openRun{server.URL, client(nil), client(proxyURL), cmd.Process.Pid}
}

// fetch makes a POST if there is a body. It returns the length of the answer.
func (r openRun) fetch(b *testing.B, client *http.Client, path, body string) int64 {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequest(method, r.url+path, strings.NewReader(body))
	check(b, err)
	resp, err := client.Do(req)
	check(b, err)
	n, err := io.Copy(io.Discard, resp.Body)
	check(b, err)
	check(b, resp.Body.Close())
	if resp.StatusCode != http.StatusOK {
		b.Fatal(resp.Status)
	}
	return n
}

// megabytes reads a line of the run's status in /proc: VmRSS for now, or VmHWM for the peak.
func (r openRun) megabytes(b *testing.B, name string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.pid))
	if err != nil {
		b.Skip("memory is read from Linux's /proc")
	}
	_, rest, _ := strings.Cut(string(status), name+":")
	kibibytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	check(b, err)
	return kibibytes * 1024 / 1e6
}

const benchQuery = `{"query": "query($n: Int!) { repository(owner: \"acme\", name: \"widgets\") { pullRequest(number: $n) { title } } }", "variables": {"n": 7}}`

// BenchmarkRunRead times reads with a 10 kB answer, on a connection that is kept.
func BenchmarkRunRead(b *testing.B) {
	answer := strings.Repeat("x", 10_000)
	for _, read := range []struct{ name, path, body string }{{"REST", "/api/v3/repos/acme/widgets", ""}, {"GraphQL", "/api/graphql", benchQuery}} {
		b.Run(read.name, func(b *testing.B) {
			r := newOpenRun(b, true, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
			var through, bare samples
			for range 2001 {
				through.time(func() { r.fetch(b, r.through, read.path, read.body) })
				bare.time(func() { r.fetch(b, r.bare, read.path, read.body) })
			}
			b.ReportMetric(through.median()-bare.median(), "added-ms")
		})
	}
}

// BenchmarkRunDownload fetches 1 GB from another host, and from GitHub.
func BenchmarkRunDownload(b *testing.B) {
	for _, name := range []string{"tunnelled", "opened"} {
		b.Run(name, func(b *testing.B) {
			r := newOpenRun(b, name == "opened", func(w http.ResponseWriter, _ *http.Request) {
				megabyte := make([]byte, 1e6)
				for range 1000 {
					_, _ = w.Write(megabyte)
				}
			})
			for name, client := range map[string]*http.Client{"MB/s": r.through, "bare-MB/s": r.bare} {
				var times samples
				times.time(func() {
					if n := r.fetch(b, client, "/large", ""); n != 1e9 {
						b.Fatalf("got %d bytes", n)
					}
				})
				b.ReportMetric(1e6/times.median(), name)
			}
			b.ReportMetric(r.megabytes(b, "VmHWM"), "peak-MB")
		})
	}
}

// BenchmarkRunMemory makes 100,000 requests. Every fifth is a mutation with a new id,
// and every fiftieth comes on a new connection.
func BenchmarkRunMemory(b *testing.B) {
	r := newOpenRun(b, true, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data": {"nodes": [{"__typename": "Issue", "url": "https://127.0.0.1/acme/widgets/issues/7"}]}}`)
	})
	for i := 1; i <= 100_000; i++ {
		body := benchQuery
		if i%5 == 0 {
			body = fmt.Sprintf(`{"query": "mutation { closeIssue(input: {issueId: \"I_%d\"}) { clientMutationId } }"}`, i)
		}
		r.fetch(b, r.through, "/api/graphql", body)
		if i%50 == 0 {
			r.through.CloseIdleConnections()
		}
		if i == 10_000 || i == 50_000 || i == 100_000 {
			b.ReportMetric(r.megabytes(b, "VmRSS"), fmt.Sprintf("MB-at-%dk", i/1000))
		}
	}
}
