package run

import (
	"cmp"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"gh-safe/internal/proxy/request"
)

// proxyEnv returns the variables that lead programs to the proxy.
func proxyEnv(proxyURL string, sites map[string]request.Site) []string {
	env := []string{
		"HTTPS_PROXY=" + proxyURL, "https_proxy=" + proxyURL,
		"NODE_USE_ENV_PROXY=1", // Node's fetch ignores the others without it
	}
	for _, names := range [][2]string{{"NO_PROXY", "no_proxy"}, {"no_proxy", "NO_PROXY"}} {
		list := cmp.Or(os.Getenv(names[0]), os.Getenv(names[1]))
		entries := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
		if slices.Contains(entries, "*") {
			// The star is about to go, and it also turned off the proxy for plain HTTP.
			env = append(env, "HTTP_PROXY=", "http_proxy=", "ALL_PROXY=", "all_proxy=")
		}
		for _, local := range []string{"localhost", "127.0.0.1", "::1"} {
			if !slices.Contains(entries, local) {
				entries = append(entries, local)
			}
		}
		// The proxy still follows the whole list when it connects.
		entries = slices.DeleteFunc(entries, func(entry string) bool { return exemptsAny(entry, sites) })
		env = append(env, names[0]+"="+strings.Join(entries, ","))
	}
	return env
}

// exemptsAny reports whether some program could take an entry of NO_PROXY to cover
// one of the sites. Programs differ, so this goes by the loosest reading.
func exemptsAny(entry string, sites map[string]request.Site) bool {
	if name, _, err := net.SplitHostPort(entry); err == nil {
		entry = name
	}
	network, _ := netip.ParsePrefix(entry)
	suffix := strings.Trim(strings.ToLower(entry), "*.")
	for address := range sites {
		host, _, _ := net.SplitHostPort(address)
		if ip, _ := netip.ParseAddr(host); strings.HasSuffix(host, suffix) || network.Contains(ip) {
			return true
		}
	}
	return false
}
