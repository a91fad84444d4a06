package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gh-safe/internal/proxy"
)

// A Network says what a command can reach. The zero value reaches nothing.
type Network struct {
	// Open gives the command the machine's own network. It then has no proxy, so
	// the other fields have no effect.
	Open bool

	// Hosts may be reached, and get no key. An entry is a name or *.DOMAIN, for the
	// ports 80 and 443, or either of those with :PORT.
	Hosts []string

	Keys []Key

	// Refused is told each host that the command tried in vain. It may be called
	// from many goroutines at once.
	Refused func(address string)
}

func (n Network) allows(address string) bool {
	name, port, _ := net.SplitHostPort(address)
	return slices.ContainsFunc(n.Hosts, func(entry string) bool {
		pattern, onlyPort, hasPort := strings.Cut(strings.ToLower(entry), ":")
		domain, isWildcard := strings.CutPrefix(pattern, "*.")
		return (name == pattern || isWildcard && strings.HasSuffix(name, "."+domain)) &&
			(hasPort && port == onlyPort || !hasPort && (port == "80" || port == "443"))
	})
}

// A gateway is the proxy of one command.
type gateway struct {
	dir    string   // holds the socket and the certificates
	socket string   // on which the proxy listens
	env    []string // makes programs trust the proxy
	proxy  *proxy.Proxy
}

func startGateway(n Network) (_ *gateway, err error) {
	g := new(gateway)
	// A socket's path has to be short, which the runner's own folders need not be.
	if g.dir, err = os.MkdirTemp("", "gh-safe-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			g.close()
		}
	}()

	config := proxy.Config{Upstream: proxy.NewUpstream(proxy.RouteFromEnv()), Intercept: keyring(n.Keys).send}
	config.Allow = func(address string) error {
		if n.allows(address) {
			return nil
		}
		if n.Refused != nil {
			n.Refused(address)
		}
		return fmt.Errorf("%s is not among this agent's hosts", address)
	}
	if hosts := keyring(n.Keys).hosts(); len(hosts) > 0 {
		if config.Authority, err = proxy.NewAuthority(hosts...); err != nil {
			return nil, err
		}
		if g.env, err = config.Authority.TrustEnv(g.dir); err != nil {
			return nil, err
		}
	}

	g.socket = filepath.Join(g.dir, "proxy")
	listener, err := net.Listen("unix", g.socket)
	if err != nil {
		return nil, err
	}
	g.proxy = proxy.New(config)
	go g.proxy.Serve(listener) //nolint:errcheck // the command then fails to connect, and says so
	return g, nil
}

func (g *gateway) close() {
	if g.proxy != nil {
		_ = g.proxy.Close()
	}
	_ = os.RemoveAll(g.dir) // it holds no secret
}

// Bridge runs inside the sandbox, where the proxy is only a unix socket. It
// offers the proxy on loopback, as programs expect it, runs the command, and
// returns the command's exit code.
func Bridge(ctx context.Context, socket string, args []string) (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close() //nolint:errcheck // the process ends next
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if server, err := net.Dial("unix", socket); err == nil {
				go proxy.Join(ctx, client, server)
			} else {
				_ = client.Close()
			}
		}
	}()

	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), "NODE_USE_ENV_PROXY=1")
	url := "http://" + listener.Addr().String()
	for name, value := range map[string]string{"http_proxy": url, "https_proxy": url, "no_proxy": "localhost,127.0.0.1,::1"} {
		cmd.Env = append(cmd.Env, name+"="+value, strings.ToUpper(name)+"="+value)
	}
	err = cmd.Run()
	if ended, ok := errors.AsType[*exec.ExitError](err); ok && ended.Exited() {
		return ended.ExitCode(), nil
	}
	return 0, err
}
