package run

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"gh-safe/internal/proxy"
	"gh-safe/internal/proxy/request"
	"gh-safe/origin"
)

// gitSettings are those of git's settings that would take it around the proxy, or
// that the proxy must follow in git's place.
type gitSettings struct {
	sites     map[string]request.Site
	certFiles []string
	proxyKeys []string          // the settings to point at our proxy
	proxies   map[string]string // git's own proxy, by a site's address
}

func readGitSettings(checkout *origin.Checkout, sites map[string]request.Site) gitSettings {
	g := gitSettings{sites: sites, proxies: map[string]string{}}
	override := func(key, address, value string) {
		if site, ok := sites[address]; ok && site.Role != request.API {
			g.proxyKeys, g.proxies[address] = append(g.proxyKeys, key), value
		}
	}
	// The settings are taken from the most general to the most specific.
	config := checkout.Config
	if len(config.All("http.proxy")) > 0 {
		for address := range sites {
			override("http.https://"+address+".proxy", address, config.Get("http.proxy"))
		}
	}
	for pattern, value := range config.Subsections("http", "proxy") {
		if u, err := url.Parse(pattern); err == nil && u.Scheme == "https" {
			for address := range sites {
				if matches, _ := filepath.Match(proxy.Address(u.Host), address); matches {
					u := *u
					u.Host = address
					override("http."+u.String()+".proxy", address, value)
				}
			}
		}
	}
	for name, value := range config.Subsections("remote", "proxy") {
		if repo, ok := checkout.Remote(name); ok {
			override("remote."+name+".proxy", proxy.Address(repo.Host), value)
		}
	}

	for _, setting := range config {
		if strings.HasPrefix(setting.Key, "http.") && strings.HasSuffix(setting.Key, ".sslcainfo") {
			g.certFiles = append(g.certFiles, expandHome(setting.Value))
		}
	}
	return g
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}

// extend makes route reach git's servers as git would have.
func (g gitSettings) extend(route proxy.Route) proxy.Route {
	general := route.Proxy
	route.CertFiles = append(route.CertFiles, g.certFiles...)
	route.Proxy = func(target *url.URL) (*url.URL, error) {
		own, ok := g.proxies[proxy.Address(target.Host)]
		if !ok {
			return general(target)
		}
		return proxy.Through(own)(target)
	}
	return route
}

// env overrides git's settings for GitHub's servers alone. It uses the variable
// behind git -c, because some agents drop every variable with KEY in its name,
// which would leave GIT_CONFIG_COUNT without its GIT_CONFIG_KEY_0.
func (g gitSettings) env(proxyURL string) []string {
	parameters := os.Getenv("GIT_CONFIG_PARAMETERS")
	set := func(key, value string) {
		parameters += " '" + strings.ReplaceAll(key, "'", `'\''`) + "'='" + value + "'"
	}
	for _, key := range g.proxyKeys {
		set(key, proxyURL)
	}
	if runtime.GOOS == "windows" {
		// With Windows's own TLS, git ignores GIT_SSL_CAINFO unless it is told.
		for address := range g.sites {
			set("http.https://"+address+".schannelUseSSLCAInfo", "true")
			set("http.https://"+address+".schannelCheckRevoke", "false")
		}
	}
	if parameters == "" {
		return nil
	}
	return []string{"GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(parameters)}
}
