//go:build linux

package agents

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"path/filepath"
	"slices"

	"gh-safe/internal/proxy"
)

// UseGateway serves the model and GitHub's API with TLS, under names that only
// a proxy of the test's knows, as on a company's network. Requests that pass
// through one more proxy reach the model unopened, because that proxy cannot
// sign for the model's name. It rewrites the agent's settings, so call it first.
func (s *Session) UseGateway() {
	s.t.Helper()
	const model, github = "model.test", "api.github.com"
	authority, err := proxy.NewAuthority(model, github)
	s.check(err)
	trust, err := authority.TrustEnv(s.Home)
	s.check(err)

	hosts := http.NewServeMux()
	hosts.Handle(model+"/", s.Model)
	hosts.Handle(github+"/", &httputil.ReverseProxy{
		Transport: s.Hub.Transport(),
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", github },
	})
	server := httptest.NewUnstartedServer(hosts)
	server.TLS = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return authority.Certificate(hello.ServerName)
	}}
	server.StartTLS()
	s.t.Cleanup(server.Close)

	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || !slices.Contains([]string{model + ":443", github + ":443"}, r.Host) {
			http.Error(w, "there is no such host here", http.StatusForbidden)
			return
		}
		upstream, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		if client, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = client.Write([]byte("HTTP/1.1 200 OK\r\n\r\n")) // a failure also ends the next line
			proxy.Join(s.t.Context(), client, upstream)
		}
	}))
	s.t.Cleanup(gateway.Close)

	s.Write(filepath.Join(s.Home, ".config", "gh", "config.yml"), "version: \"1\"\n") // without the unix socket
	s.Env = append(append(s.Env, trust...), "https_proxy="+gateway.URL)
	s.SetModelURL("https://" + model)
}
