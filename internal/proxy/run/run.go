// Package run starts a command behind the proxy and the judge. It arranges that
// the command's programs find the proxy and trust it, and it leaves nothing behind.
package run

import (
	"crypto/rand"
	"errors"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/proxy"
	"gh-safe/internal/proxy/judge"
	"gh-safe/internal/proxy/request"
	"gh-safe/internal/secret"
	"gh-safe/origin"
)

// patience is how long the end of a run waits for the answers to writes that are
// still under way. GitHub gives up on a request after ten seconds.
const patience = 12 * time.Second

// Options describe a run.
type Options struct {
	Command  []string
	Checkout *origin.Checkout
	Allow    []origin.Grant
	ReadOnly bool

	// AskCommand is a command line that calls [AskAboutSSH] with the arguments
	// that are added to it.
	AskCommand []string
}

// A Result is how a run ended.
type Result struct {
	End
	Summary
}

// Run runs the command with this process's standard streams, and returns when it
// has ended. An error means that it did not start.
func Run(opts Options) (Result, error) {
	// From here on, a signal must not end this process before it has cleaned up.
	signals, stop := catchSignals()
	defer stop()

	dir, removeDir, err := makeDir()
	if err != nil {
		return Result{}, err
	}
	defer removeDir()

	s := &session{dir: dir, checkout: opts.Checkout, sites: sitesOf(opts.Checkout)}
	records := newRecorder()
	s.judge = judge.New(judge.Rules{
		Checkout: opts.Checkout.WithGrants(opts.Allow...),
		ReadOnly: opts.ReadOnly,
		Secrets:  secret.FromEnv(),
		Sites:    s.sites,
	}, records.add)

	var end End
	env, err := s.start(opts)
	if err == nil {
		end, err = execute(withoutDaemon(opts.Command), env, signals)
	}
	for _, p := range s.proxies {
		_ = p.Close()
	}
	s.judge.Close(patience)
	return Result{end, records.summary}, err
}

// A session is what stands around one command.
type session struct {
	dir       string
	checkout  *origin.Checkout
	sites     map[string]request.Site
	judge     *judge.Judge
	authority *proxy.Authority
	proxies   []*proxy.Proxy
}

// start starts the proxy, and returns the command's environment.
func (s *session) start(opts Options) (env []string, err error) {
	if s.authority, err = proxy.NewAuthority(slices.Sorted(maps.Keys(s.sites))...); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	git := readGitSettings(s.checkout, s.sites)
	proxyURL := s.serve(listener, git.extend(proxy.RouteFromEnv()), rand.Text()).URL(listener.Addr().String())

	trust, trustErr := s.authority.TrustEnv(s.dir, git.certFiles...)
	ssh, sshErr := s.sshEnv(proxyURL, opts.AskCommand)
	socket, socketErr := s.socketEnv()
	return slices.Concat(os.Environ(), proxyEnv(proxyURL, s.sites), trust, git.env(proxyURL), ssh, socket, grantEnv(opts.Allow)),
		errors.Join(trustErr, sshErr, socketErr)
}

func (s *session) serve(listener net.Listener, route proxy.Route, password string) *proxy.Proxy {
	p := proxy.New(proxy.Config{Upstream: proxy.NewUpstream(route), Authority: s.authority, Intercept: s.intercept, Password: password})
	s.proxies = append(s.proxies, p)
	go p.Serve(listener) //nolint:errcheck // without the proxy, every request fails and says so
	return p
}

func (s *session) intercept(req *http.Request, upstream http.RoundTripper) (*http.Response, error) {
	if req.URL.Path == sshQuestionPath {
		return s.answerAboutSSH(req.Context(), req.URL.Query()), nil
	}
	return s.judge.Intercept(req, upstream)
}

// grantEnv tells gh safe and the hook, inside the command, about the run.
func grantEnv(allow []origin.Grant) []string {
	env := []string{origin.RunVariable + "=1"}
	if len(allow) == 0 {
		return env
	}
	words := origin.GrantWords(os.Getenv(origin.GrantVariable))
	for _, grant := range allow {
		words = append(words, grant.NameOn(""))
	}
	return append(env, origin.GrantVariable+"="+strings.Join(words, ","))
}
