package run

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/ssh"

	"gh-safe/internal/exit"
	"gh-safe/internal/proxy"
	"gh-safe/internal/proxy/request"
)

// sshQuestionPath is answered by the proxy itself, and never reaches GitHub. The
// question takes the form of a request to GitHub because that is the one way out
// of an agent's sandbox.
const sshQuestionPath = "/.gh-safe/ssh-push"

// AskAboutSSH asks the run that this process is inside whether a call of ssh may
// go ahead, and returns the refusal if not. The arguments are the script's: the
// variable with the proxy's URL, the authority's file, and then those of ssh.
func AskAboutSSH(ctx context.Context, args []string) error {
	host, repository, action := pushIn(args[2:])
	if action == "" {
		return nil
	}
	certificate, err := os.ReadFile(args[1])
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	question := "https://github.com" + sshQuestionPath + "?" + url.Values{"host": {host}, "path": {repository}, "action": {action}}.Encode()

	// A sandbox hides our proxy, and offers one of its own that leads to ours.
	var refusal string
	for _, via := range slices.Compact([]string{os.Getenv(args[0]), cmp.Or(os.Getenv("HTTPS_PROXY"), os.Getenv(args[0]))}) {
		if refusal, err = ask(ctx, via, roots, question); err == nil {
			break
		}
	}
	if err != nil {
		return exit.Refused.Errorf("this push cannot be checked, because gh safe run does not answer: %w", err)
	}
	if refusal != "" {
		return exit.Refused.Errorf("%s", strings.TrimPrefix(refusal, exit.RefusalPrefix))
	}
	return nil
}

func ask(ctx context.Context, via string, roots *x509.CertPool, question string) (string, error) {
	proxyURL, err := url.Parse(via)
	if err != nil {
		return "", errors.New("the proxy's URL is not valid") // the error would show its password
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, question, nil)
	if err != nil {
		return "", err
	}
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{Proxy: http.ProxyURL(proxyURL), TLSClientConfig: &tls.Config{RootCAs: roots}}}
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close() //nolint:errcheck // only read
	answer, err := io.ReadAll(resp.Body)
	return string(answer), err
}

// pushIn finds a push in the arguments of ssh. Git ends them with the host and one
// command, such as: git@github.com "git-receive-pack 'acme/widgets.git'".
//
// Git LFS asks in the same way before it uploads. That counts as a push, because the
// files then go to a server that the proxy does not open. For any other command, the
// action is empty.
func pushIn(args []string) (host, repository, action string) {
	if len(args) < 2 {
		return "", "", ""
	}
	command := strings.Replace(args[len(args)-1], "git receive-pack ", "git-receive-pack ", 1)
	program, repository, _ := strings.Cut(command, " ")
	repository, uploads := strings.CutSuffix(repository, " upload")
	if program == "git-receive-pack" {
		action = "git push"
	} else if strings.HasPrefix(program, "git-lfs-") && uploads {
		action = "git lfs push"
	}
	host = args[len(args)-2]
	return host[strings.LastIndex(host, "@")+1:], strings.Trim(repository, `'" `), action
}

// answerAboutSSH answers with the refusal, or with nothing. A push to another kind
// of host than GitHub is not the judge's concern.
func (s *session) answerAboutSSH(ctx context.Context, question url.Values) *http.Response {
	var refusal string
	if site, ok := s.sshSite(question.Get("host")); ok {
		push := request.Push(site, path.Clean("/"+question.Get("path")))
		push.Action = question.Get("action")
		refusal = s.judge.CheckPush(ctx, push)
	}
	return proxy.Response(http.StatusOK, "text/plain; charset=utf-8", []byte(refusal))
}

// sshSite returns the site that ssh would connect to. The host may be an alias
// from ssh's settings, and finding that out starts ssh.
func (s *session) sshSite(host string) (request.Site, bool) {
	find := func(host string) (request.Site, bool) {
		for _, name := range []string{strings.TrimSuffix(strings.ToLower(host), "."), auth.NormalizeHostname(host)} {
			for address, site := range s.sites {
				if server, _, _ := net.SplitHostPort(address); server == name {
					return site, true
				}
			}
		}
		return request.Site{}, false
	}
	if site, ok := find(host); ok || strings.HasPrefix(host, "-") {
		return site, ok
	}
	return find(ssh.NewTranslator().Translate(&url.URL{Scheme: "ssh", Host: host}).Hostname())
}
