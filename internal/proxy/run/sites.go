package run

import (
	"net"
	"net/url"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/ghconfig"
	"gh-safe/internal/proxy"
	"gh-safe/internal/proxy/request"
	"gh-safe/origin"
)

// sitesOf returns the servers to open, by their address: those of github.com, of
// origin's host, and of every host that gh knows.
func sitesOf(checkout *origin.Checkout) map[string]request.Site {
	sites := map[string]request.Site{}
	for _, known := range append([]string{"github.com", checkout.Host()}, auth.KnownHosts()...) {
		server := auth.NormalizeHostname(known) // it may have a port
		host := (&url.URL{Host: server}).Hostname()
		add := func(server string, role request.Role) {
			if address := proxy.Address(server); sites[address].Host == "" {
				sites[address] = request.Site{Host: host, Role: role}
			}
		}
		add(server, request.Web)
		if net.ParseIP(host) == nil {
			add("www."+server, request.Web)
			add("api."+server, request.API)
			add("uploads."+server, request.API)
			add("gist."+server, request.Gists)
		}
		if gateway, _ := ghconfig.Get("hosts", known, "api_host"); gateway != "" {
			add(gateway, request.API)
		}
	}
	return sites
}
