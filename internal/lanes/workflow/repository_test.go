package workflow_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gh-safe/cmd"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
	"gh-safe/internal/text"
)

const (
	repoName  = "acme/widgets"
	serverURL = "http://" + world.Localhost // where git needs the job's token
	modelKey  = "made-up-key-0123456789"
	owner     = fakehub.Maintainer
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gh-safe": func() { os.Exit(cmd.Main()) }})
}

// fakeGH serves one release and the runs' artifacts, and has the extension.
const fakeGH = `case "$*" in
"release download v1.0.0 --repo acme/gh-safe --pattern gh-safe_v1.0.0_linux-amd64 --output gh-safe") cp "$TOOLS/asset" gh-safe ;;
"release download v1.0.0 --repo github.com/acme/gh-safe --pattern checksums.txt --output -") cat "$TOOLS/checksums.txt" ;;
"run download $3 --repo acme/widgets --name $7 --dir $9") mkdir -p "$9" && set -C && cat "$TOOLS/artifacts/$3/$7/change.patch" > "$9/change.patch" ;;
"safe "*) shift; exec "$TOOLS/extension/gh-safe" "$@" ;;
*) echo "gh: unexpected arguments: $*" >&2; exit 1 ;;
esac`

// fakeEngine notes what it was given, and then does as the test says.
const fakeEngine = `{ echo "$0 $*"; env; cat; } > "$TOOLS/given"
. "$TOOLS/script"`

// A repository is acme/widgets with its operator's laptop, which has gh safe
// from a release.
type repository struct {
	*world.World
	t          *testing.T
	tools      string
	artifacts  string
	searchPath string
	secrets    object
	before     map[string]func() // by job
	forbidden  []fakehub.Op      // to every job, by a setting
	runs       int
}

func newRepository(t *testing.T) *repository {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the workflows' scripts are for Linux runners")
	}
	world.Need(t, "bash", "sha256sum")
	t.Parallel()
	r := &repository{t: t, tools: t.TempDir(), before: map[string]func(){}, secrets: object{
		"ANTHROPIC_API_KEY": modelKey, "OPENAI_API_KEY": modelKey, "COPILOT_GITHUB_TOKEN": modelKey, "TRACKER": modelKey,
	}}
	var err error
	r.World, err = world.New(t.TempDir())
	r.check(err)
	t.Cleanup(func() { r.check(r.Close()) })
	r.check(r.SetHost(world.Localhost))
	r.Hub.Edit(func() { r.Hub.Viewer = "github-actions[bot]" })

	// A job must find gh-safe by its own install step, not where TestMain put it.
	program, err := exec.LookPath("gh-safe")
	r.check(err)
	r.artifacts = filepath.Join(r.tools, "artifacts")
	r.searchPath = r.tools + strings.TrimPrefix(os.Getenv("PATH"), filepath.Dir(program))

	asset := "exec " + text.Quote(program) + ` "$@"`
	for name, script := range map[string]string{
		"asset": asset, "gh": fakeGH, "npm": "", "sudo": "", "claude": fakeEngine, "codex": fakeEngine, "copilot": fakeEngine,
	} {
		r.install(name, script)
	}
	r.write(r.tool("checksums.txt"), fmt.Sprintf("%064d  gh-safe_v1.0.0_darwin-arm64\n%x  gh-safe_v1.0.0_linux-amd64\n",
		0, sha256.Sum256([]byte(r.read(r.tool("asset"))))))
	r.write(r.tool("extension/manifest.yml"), "owner: acme\nname: gh-safe\nhost: github.com\ntag: v1.0.0\nispinned: false\n")
	r.check(os.Link(program, r.tool("extension/gh-safe")))
	return r
}

// setUp does what the guide tells an operator to do, after adding agents to
// the three of init.
func (r *repository) setUp(agents string) *repository {
	r.laptop(`git checkout -q main && gh safe workflow init && printf '%s\n' "$1" >> .github/gh-safe.yml
		gh safe workflow generate && gh safe workflow check
		git add .github && git commit -qm 'Add agents' && git push -q "$2" main`, agents, r.Repo.GitDir)
	return r
}

// laptop runs a script in the operator's checkout.
func (r *repository) laptop(script string, args ...string) {
	r.t.Helper()
	r.Hub.Edit(func() { r.Hub.Denied = nil })
	cmd := exec.Command("bash", append([]string{"-e", "-c", script, "laptop"}, args...)...)
	cmd.Dir, cmd.Env = r.Checkout, r.env()
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func (r *repository) env() []string {
	return append(r.Env(), "PATH="+r.searchPath, "TOOLS="+r.tools, "GORACE=atexit_sleep_ms=0")
}

func (r *repository) tool(name string) string { return filepath.Join(r.tools, name) }

// install has a child process write a program. Had this one written it, a test
// that forks meanwhile could hold the file open, and it would not start.
func (r *repository) install(name, script string) {
	r.check(exec.Command("sh", "-c", `printf '#!/bin/sh\n%s\n' "$2" > "$1" && chmod +x "$1"`, "sh", r.tool(name), script).Run())
}

// engine sets what the agent will do.
func (r *repository) engine(script string) { r.write(r.tool("script"), script) }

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

func (r *repository) read(path string) string {
	r.t.Helper()
	content, err := os.ReadFile(path)
	r.check(err)
	return string(content)
}

func (r *repository) write(path, content string) {
	r.check(os.MkdirAll(filepath.Dir(path), 0o700))
	r.check(os.WriteFile(path, []byte(content), 0o600))
}

func (r *repository) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
