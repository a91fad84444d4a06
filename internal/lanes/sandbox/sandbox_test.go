package sandbox

// The sandbox as a whole is tested in real jobs, by internal/testing/agents/lanes.

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var key = Key{Name: "MODEL_KEY", Value: "made-up-key-0123456789", Hosts: []string{"model.test"}, ReadHosts: []string{"account.test"}}

// An echo is a server that answers with the request, and remembers it.
type echo struct{ got string }

func (e *echo) RoundTrip(req *http.Request) (*http.Response, error) {
	dump, err := httputil.DumpRequest(req, false)
	e.got = string(dump)
	return &http.Response{StatusCode: http.StatusOK, Header: req.Header.Clone(), Body: io.NopCloser(strings.NewReader(e.got))}, err
}

func TestTheKeyGoesOnlyInCredentialsToItsHost(t *testing.T) {
	for _, tt := range []struct {
		method, host, header string
		sent                 bool
	}{
		{"POST", "model.test", "Authorization", true},
		{"POST", "MODEL.test:443", "X-Api-Key", true},
		{"POST", "model.test", "Private-Token", true},
		{"POST", "model.test", "Origin", false},
		{"TRACE", "model.test", "Authorization", false},
		{"POST", "model.test:8443", "Authorization", false},
		{"GET", "account.test", "Authorization", true},
		{"POST", "account.test", "Authorization", false},
	} {
		req, server := httptest.NewRequest(tt.method, "https://"+tt.host+"/?key="+key.placeholder(), nil), new(echo)
		req.Header.Set(tt.header, key.placeholder())
		if answer := send(t, req, server); strings.Contains(server.got, key.Value) != tt.sent || strings.Contains(answer, key.Value) {
			t.Errorf("%+v: the server got\n%s\nand the command got\n%s", tt, server.got, answer)
		}
	}
}

func TestTheKeyWorksAsAPassword(t *testing.T) {
	req, server := httptest.NewRequest(http.MethodGet, "https://model.test/", nil), new(echo)
	req.SetBasicAuth("agent", key.Value)
	withKey := req.Header.Get("Authorization")
	req.SetBasicAuth("agent", key.placeholder())
	if answer := send(t, req, server); !strings.Contains(server.got, withKey) || strings.Contains(answer, withKey) {
		t.Errorf("the server got\n%s\nand the command got\n%s", server.got, answer)
	}
}

// Codex talks to its model over a websocket.
func TestAWebsocketGetsTheKeyAndStaysAConnection(t *testing.T) {
	conn, _ := net.Pipe()
	req := httptest.NewRequest(http.MethodGet, "https://model.test/", nil)
	req.Header.Set("Authorization", "Bearer "+key.placeholder())
	resp, err := keyring{key}.send(req, upgrade{conn})
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close() //nolint:errcheck // a pipe always closes
	if resp.Body != conn || req.Header.Get("Authorization") != "Bearer "+key.Value {
		t.Errorf("got the body %T, after sending %q", resp.Body, req.Header)
	}
}

// An upgrade is a server that switches to another protocol.
type upgrade struct{ conn net.Conn }

func (u upgrade) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusSwitchingProtocols, Body: u.conn}, nil
}

func send(t *testing.T, req *http.Request, server *echo) string {
	t.Helper()
	resp, err := keyring{key}.send(req, server)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close() //nolint:errcheck // only read
	answer, err := httputil.DumpResponse(resp, true)
	if err != nil {
		t.Fatal(err)
	}
	return string(answer)
}

func TestAStreamIsReplacedHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.StringMatching(`[ab.]{0,5}`)).Draw(t, "pieces")
		old := rapid.StringMatching(`[ab]{1,4}`).Draw(t, "old")
		var readers []io.Reader
		for _, piece := range pieces {
			readers = append(readers, strings.NewReader(piece))
		}
		got, err := io.ReadAll(&replacingBody{ReadCloser: io.NopCloser(io.MultiReader(readers...)), old: []byte(old), new: []byte("-")})
		if want := strings.ReplaceAll(strings.Join(pieces, ""), old, "-"); err != nil || string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestAStreamedEventIsNotHeldBack(t *testing.T) {
	const event = "data: {}\n\n"
	events, server := io.Pipe()
	go server.Write([]byte(event)) //nolint:errcheck // the read shows it
	got := make([]byte, 100)
	if n, err := (&replacingBody{ReadCloser: events, old: []byte(key.Value)}).Read(got); err != nil || string(got[:n]) != event {
		t.Errorf("got %q, %v", got[:n], err)
	}
}

func TestHosts(t *testing.T) {
	network := Network{Hosts: []string{"registry.test", "*.cdn.test", "db.test:5432"}}
	for address, want := range map[string]bool{
		"registry.test:443": true, "registry.test:80": true, "a.b.cdn.test:443": true, "db.test:5432": true,
		"registry.test:22": false, "a.registry.test:443": false, "cdn.test:443": false, "notcdn.test:443": false, "db.test:443": false, "registry.test:": false, "": false,
	} {
		if got := network.allows(address); got != want {
			t.Errorf("allows(%q) = %v", address, got)
		}
	}
}

func TestTheEnvironmentHoldsNoSecret(t *testing.T) {
	got := environment([]string{
		"JAVA_HOME=/usr/lib/jvm", "PATH=/usr/bin", "MODEL_KEY=" + key.Value, "COPY=Bearer " + key.Value, "GH_TOKEN=made-up-token-0123456789",
		"ACTIONS_RESULTS_URL=https://runner.test", "GITHUB_ENV=/runner/env", "https_proxy=http://proxy.test",
	}, Network{Keys: []Key{key}})
	want := []string{
		"JAVA_HOME=/usr/lib/jvm", "PATH=/usr/bin:" + homePath, "HOME=" + home, "TMPDIR=/tmp", "NPM_CONFIG_PREFIX=" + home + "/.local", "MODEL_KEY=" + key.placeholder(),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestToolsAreShownWithoutTheHome(t *testing.T) {
	needLinux(t)
	got := toolDirs("/usr/bin:/home/runner/.cargo/bin:/home/runner/bin:/home/runner:/:.:/snap/tools", "/home/runner")
	if want := []string{"/home/runner/.cargo", "/home/runner/bin", "/snap/tools"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHideFollowsNoLink(t *testing.T) {
	needLinux(t)
	s, outside := &Sandbox{Config{Dir: t.TempDir()}}, t.TempDir()
	link, kept := filepath.Join(s.checkout(), ".agents"), filepath.Join(outside, "kept")
	for _, err := range []error{os.Mkdir(s.checkout(), 0o700), os.Symlink(outside, link), os.WriteFile(kept, nil, 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	restore, err := s.Hide([]string{".agents", ".codex"})
	if _, missing := os.Lstat(link); err != nil || missing == nil {
		t.Fatalf("the link is still there: %v", err)
	}
	if err := os.Symlink(outside, filepath.Join(s.checkout(), ".codex")); err != nil {
		t.Fatal(err)
	}
	err = restore()
	entries, _ := os.ReadDir(s.checkout())
	if _, missing := os.Stat(filepath.Join(link, "kept")); err != nil || missing != nil || len(entries) != 1 {
		t.Errorf("after restoring, the checkout has %v: %v, %v", entries, err, missing)
	}
}

func needLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox is for Linux runners")
	}
}
