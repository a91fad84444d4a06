//go:build linux

// Package lanes runs the generated workflows under nektos/act, against the fake
// GitHub. Its tests are skipped unless script/agents starts them.
package lanes

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gh-safe/internal/proxy"
	"gh-safe/internal/testing/agents"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
)

const (
	repoName  = "acme/widgets"
	serverURL = "http://" + world.Localhost // where git needs the job's token
	owner     = fakehub.Maintainer

	// Both are made up. The prefix of the token marks it as that of an Actions job.
	modelKey = "made-up-key-0123456789"
	jobToken = "ghs_made-up-job-token"
)

func TestMain(m *testing.M) { agents.Main(m) }

// fakeGH serves one release and the runs' artifacts. Every job starts with that
// download, so it also tells the test which job is starting.
const fakeGH = `case "$*" in
"release download v1.0.0 --repo acme/gh-safe --pattern gh-safe_v1.0.0_linux-amd64 --output gh-safe")
	curl -sS --noproxy '*' "$JOB_HOOK/$GITHUB_JOB" && cp "$(cat "$TOOLS/asset")" gh-safe ;;
"run download $3 --repo acme/widgets --name $7 --dir $9") cp "$ARTIFACTS/$3/$7"/* "$9" ;;
"safe "*) shift; exec ` + agents.Program + ` "$@" ;;
*) echo "gh: unexpected arguments: $*" >&2; exit 1 ;;
esac`

// A repository is acme/widgets, its operator's laptop, and the servers that a
// job can reach.
type repository struct {
	*agents.Session
	t *testing.T

	tools     string // its bin comes first on a job's PATH
	artifacts string
	jobEnv    []string
	secrets   map[string]string
	before    map[string]func() // by job
	forbidden []fakehub.Op      // to every job, by a setting of the repository
	runs      int

	mu       sync.Mutex
	requests []string // to the servers, as "HOST/PATH KEY"
}

// serverNames are the hosts that a job finds on its network.
var serverNames = []string{"api.anthropic.com", "api.openai.com", "api.githubcopilot.com", "api.github.com", "model.test", "registry.test", "elsewhere.test"}

func newRepository(t *testing.T) *repository {
	t.Helper()
	t.Parallel()
	r := &repository{Session: agents.New(t, agents.Claude), t: t, before: map[string]func(){}, secrets: map[string]string{
		"GITHUB_TOKEN": jobToken, "ANTHROPIC_API_KEY": modelKey, "OPENAI_API_KEY": modelKey, "TRACKER": modelKey,
		"COPILOT_GITHUB_TOKEN": "github_pat_" + modelKey,
	}}
	r.check(r.SetHost(world.Localhost))
	r.Hub.Edit(func() { r.Hub.Viewer, r.Hub.Token = "github-actions[bot]", jobToken })
	root := filepath.Dir(r.Home)
	r.tools, r.artifacts = filepath.Join(root, "tools"), filepath.Join(root, "artifacts")

	// The programs that would change the machine do nothing.
	for name, script := range map[string]string{"gh": fakeGH, "npm": "", "sudo": ""} {
		r.install(name, script)
	}
	r.Write(filepath.Join(r.tools, "asset"), agents.Program)
	shared := []string{"PATH=" + r.tools + "/bin:" + os.Getenv("PATH"), "TOOLS=" + r.tools, "ARTIFACTS=" + r.artifacts}
	r.Env = append(append(r.World.Env(), shared...), "GH_TOKEN="+jobToken)
	r.jobEnv = append(append(shared, r.startServers()...), "http_proxy="+r.URL, "GH_HOST="+world.Localhost, "COPILOT_GH_HOST=github.com")
	return r
}

// startServers returns the variables that lead a job to the servers, as a
// company's proxy would.
func (r *repository) startServers() []string {
	authority, err := proxy.NewAuthority(serverNames...)
	r.check(err)
	network := proxy.New(proxy.Config{
		Upstream: proxy.NewUpstream(proxy.Route{}), Authority: authority,
		Allow: func(address string) error { return fmt.Errorf("the test has no server %s", address) },
		Intercept: func(req *http.Request, _ http.RoundTripper) (*http.Response, error) {
			answer := httptest.NewRecorder()
			r.serve(answer, req)
			return answer.Result(), nil
		},
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	go network.Serve(listener) //nolint:errcheck // a job would fail to connect
	r.t.Cleanup(func() { _ = network.Close() })
	trust := filepath.Join(r.tools, "authority.pem")
	r.Write(trust, string(authority.PEM()))
	return []string{"https_proxy=" + network.URL(listener.Addr().String()), "SSL_CERT_FILE=" + trust, "CURL_CA_BUNDLE=" + trust}
}

func (r *repository) serve(w http.ResponseWriter, req *http.Request) {
	key := req.Header.Get("X-Api-Key") + req.Header.Get("Authorization")
	r.mu.Lock()
	r.requests = append(r.requests, strings.TrimSpace(req.Host+req.URL.Path+" "+key))
	r.mu.Unlock()
	switch {
	case req.URL.Path == "/echo":
		_ = req.Header.Write(w)
	case req.Header.Get("Upgrade") != "": // Codex then does without a websocket
		w.WriteHeader(http.StatusUpgradeRequired)
	case accountAnswers[req.URL.Path] != "":
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, accountAnswers[req.URL.Path])
	default:
		r.Model.ServeHTTP(w, req)
	}
}

// served returns the requests that the servers have had, one on a line.
func (r *repository) served() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.requests, "\n") + "\n"
}

// setUp does what the guide tells an operator to do, after adding agents to the
// three of init.
func (r *repository) setUp(agents string) *repository {
	r.laptop(`git checkout -q main && git pull -q "$2" main`+"\n"+r.generate()+`
		git add .github && git commit -qm 'Add agents' && git push -q "$2" main`, agents, r.Repo.GitDir)
	return r
}

var programChecksum = sync.OnceValue(func() string {
	program, _ := os.ReadFile(agents.Program) // without it, no test gets this far
	return fmt.Sprintf("%x", sha256.Sum256(program))
})

// generate returns the script that writes the manifest, with the agents in $1, and the workflows.
func (r *repository) generate() string {
	return `gh safe workflow init && printf '%s\n' "$1" >> .github/gh-safe.yml
		sed -i 's|repository: #|repository: acme/gh-safe #|; s|version: #|version: v1.0.0 #|; s|sha256: #|sha256: ` + programChecksum() + ` #|' .github/gh-safe.yml
		gh safe workflow generate && gh safe workflow check`
}

// laptop runs a script in the operator's checkout.
func (r *repository) laptop(script string, args ...string) {
	r.t.Helper()
	r.Hub.Edit(func() { r.Hub.Denied = nil })
	r.Must(append([]string{"bash", "-e", "-c", script, "laptop"}, args...)...)
}

// install has a child process write a program. Had this one written it, a test
// that forks meanwhile could hold the file open, and it would not start.
func (r *repository) install(name, script string) {
	r.Must("bash", "-c", `mkdir -p "${1%/*}" && printf '#!/bin/bash\n%s\n' "$2" > "$1" && chmod +x "$1"`, "install", filepath.Join(r.tools, "bin", name), script)
}

// engine puts a script in the place of Claude Code.
func (r *repository) engine(script string) { r.install("claude", script) }

// show runs git in the repository on the hub.
func (r *repository) show(args ...string) string {
	r.t.Helper()
	out, err := r.GitIn(r.Repo, args...)
	r.check(err)
	return out
}

func (r *repository) commit(branch, path, content string) {
	_, err := r.Commit(r.Repo, branch, path, content)
	r.check(err)
}

func (r *repository) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *repository) has(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("%q is missing from:\n%.6000s", part, text)
		}
	}
}

func (r *repository) lacks(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			r.t.Errorf("%q should not be in:\n%.6000s", part, text)
		}
	}
}

// An object is a part of an event, or of an action's description.
type object map[string]any

func (o object) String() string {
	data, _ := json.Marshal(o) // it holds only strings, numbers and more objects
	return string(data)
}
