package run

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/git"
	"gh-safe/internal/proxy"
	"gh-safe/internal/proxy/judge"
	"gh-safe/internal/proxy/request"
	"gh-safe/origin"
)

var someSites = map[string]request.Site{
	"github.com:443":     {Host: "github.com", Role: request.Web},
	"api.github.com:443": {Host: "github.com", Role: request.API},
	"192.0.2.7:443":      {Host: "192.0.2.7", Role: request.Web},
}

func TestNoProxyCannotExemptGitHub(t *testing.T) {
	const local = "localhost,127.0.0.1,::1"
	t.Setenv("no_proxy", "")
	for given, want := range map[string]string{
		"":                                   local,
		"*":                                  local,
		"corp.test, .GitHub.com,10.0.0.0/8":  "corp.test,10.0.0.0/8," + local,
		"api.github.com:443,*.github.com":    local,
		"com,192.0.2.0/24,notgithub.com,::1": "notgithub.com,::1,localhost,127.0.0.1",
	} {
		t.Setenv("NO_PROXY", given)
		if env := proxyEnv("http://ours", someSites); !slices.Contains(env, "NO_PROXY="+want) || !slices.Contains(env, "no_proxy="+want) {
			t.Errorf("%q: got %q, want %q", given, env, want)
		}
	}
}

func TestGitsOwnProxyComesAfterOurs(t *testing.T) {
	for _, name := range []string{"NO_PROXY", "no_proxy", "GIT_CONFIG_PARAMETERS"} {
		t.Setenv(name, "")
	}
	for key, overridden := range map[string]string{
		"http.proxy":                         "http.https://github.com:443.proxy",
		"http.https://github.com/acme.proxy": "http.https://github.com:443/acme.proxy",
		"remote.origin.proxy":                "remote.origin.proxy",
	} {
		settings := readGitSettings(origin.New(git.Runner{}, git.Config{
			{Key: "remote.origin.url", Value: "https://github.com/acme/widgets"}, {Key: key, Value: "corp.test:3128"},
		}), someSites)
		if env := strings.Join(settings.env("http://ours"), ""); !strings.Contains(env, "'"+overridden+"'='http://ours'") {
			t.Errorf("%s: got %s", key, env)
		}
		if next, _ := settings.extend(proxy.Route{}).Proxy(&url.URL{Scheme: "https", Host: "github.com"}); next.String() != "http://corp.test:3128" {
			t.Errorf("%s: the next proxy is %s", key, next)
		}
	}
}

func TestASummaryIsBounded(t *testing.T) {
	var list List
	for i := range 1000 {
		list.add(judge.Event{Action: strings.Repeat("x", i/2)})
	}
	if list.Total != 1000 || len(list.Entries) != maxListed || list.Entries[0].Times != 2 {
		t.Errorf("got %d entries of %d, the first %d times", len(list.Entries), list.Total, list.Entries[0].Times)
	}
}
