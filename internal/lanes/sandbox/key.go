package sandbox

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/proxy"
)

// A Key is a secret that a command uses without holding it. The command's
// variable of that name has a placeholder, which the proxy exchanges for the
// value in requests to the key's hosts.
type Key struct {
	Name, Value string
	Hosts       []string // each a name, with :PORT unless that is 443
	ReadHosts   []string // like Hosts, but only for requests that change nothing
}

// placeholder starts as the key does, because some engines tell kinds of key by
// that. The x's keep it from being refused as a real key when an answer quotes it.
func (k Key) placeholder() string {
	placeholder := "gh_safe_" + k.Name + "_placeholder"
	for _, kind := range []string{"sk-ant-oat01-", "sk-ant-api03-", "sk-", "github_pat_", "gho_", "ghu_", "ghs_", "ghp_"} {
		if strings.HasPrefix(k.Value, kind) {
			return kind + "xxxxxx_" + placeholder
		}
	}
	return placeholder
}

func (k Key) isFor(req *http.Request) bool {
	isTarget := func(host string) bool { return proxy.Address(host) == proxy.Address(req.URL.Host) }
	return slices.ContainsFunc(k.Hosts, isTarget) || proxy.IsRead(req.Method) && slices.ContainsFunc(k.ReadHosts, isTarget)
}

// A keyring is all the keys of one command.
type keyring []Key

func (keys keyring) hosts() []string {
	var hosts []string
	for _, key := range keys {
		hosts = slices.Concat(hosts, key.Hosts, key.ReadHosts)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// send passes a request on with the keys that are for its host, and takes those
// keys out of the answer again.
func (keys keyring) send(req *http.Request, upstream http.RoundTripper) (*http.Response, error) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(k Key) bool { return !k.isFor(req) })
	if len(keys) == 0 || req.Method == http.MethodTrace {
		return proxy.ErrorResponse(http.StatusForbidden, exit.RefusalPrefix+"this agent may not send "+req.Method+" to "+req.URL.Host), nil
	}
	var swaps []swap
	for _, key := range keys {
		swaps = append(swaps, key.addTo(req.Header)...)
	}
	// A key could not be found in a compressed answer.
	req.Header.Set("Accept-Encoding", "identity")

	resp, err := upstream.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	for _, s := range swaps {
		s.undo(resp)
	}
	return resp, nil
}

// A swap is a text that the proxy sent in place of the command's own.
type swap struct{ sent, original string }

// addTo exchanges the placeholder in the headers that carry credentials. Any
// other header stays as it is, because servers quote those in their errors.
func (k Key) addTo(header http.Header) []swap {
	swaps := []swap{{k.Value, k.placeholder()}}
	for name, values := range header {
		name = strings.ToLower(name)
		if name != "authorization" && !strings.HasSuffix(name, "key") && !strings.HasSuffix(name, "token") {
			continue
		}
		for i, value := range values {
			values[i] = strings.Replace(value, k.placeholder(), k.Value, 1)

			encoded, isBasic := strings.CutPrefix(value, "Basic ")
			if login, _ := base64.StdEncoding.DecodeString(encoded); isBasic && bytes.Contains(login, []byte(k.placeholder())) {
				sent := base64.StdEncoding.EncodeToString(bytes.Replace(login, []byte(k.placeholder()), []byte(k.Value), 1))
				values[i], swaps = "Basic "+sent, append(swaps, swap{sent, encoded})
			}
		}
	}
	return swaps
}

// undo gives the command its own text back wherever an answer quotes the sent one.
func (s swap) undo(resp *http.Response) {
	for _, values := range resp.Header {
		for i, value := range values {
			values[i] = strings.ReplaceAll(value, s.sent, s.original)
		}
	}
	// After a switch of protocols, the body is the connection itself.
	if resp.StatusCode != http.StatusSwitchingProtocols && resp.Body != http.NoBody {
		resp.Header.Del("Content-Length")
		resp.ContentLength, resp.Body = -1, &replacingBody{ReadCloser: resp.Body, old: []byte(s.sent), new: []byte(s.original)}
	}
}

// A replacingBody replaces a text in a stream. It holds back only an ending that
// could be the start of that text, so that a streamed answer is not delayed.
type replacingBody struct {
	io.ReadCloser
	old, new []byte

	held, ready []byte
	err         error
}

func (b *replacingBody) Read(p []byte) (int, error) {
	for len(b.ready) == 0 && b.err == nil && len(p) > 0 {
		var n int
		n, b.err = b.ReadCloser.Read(p)
		parts := bytes.Split(slices.Concat(b.held, p[:n]), b.old)
		last := parts[len(parts)-1]
		cut := len(last)
		if b.err == nil {
			cut = max(0, len(last)-len(b.old)+1)
			for !bytes.HasPrefix(b.old, last[cut:]) {
				cut++
			}
		}
		parts[len(parts)-1], b.held = last[:cut], last[cut:]
		b.ready = bytes.Join(parts, b.new)
	}
	if len(b.ready) == 0 {
		return 0, b.err
	}
	n := copy(p, b.ready)
	b.ready = b.ready[n:]
	return n, nil
}
