//go:build unix

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gh-safe/internal/proxy"
	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakehub/world"
)

// newOfficeUser reaches the hub over HTTPS, through a company's proxy that has its
// own certificate. That proxy also serves other.test, and connects to nothing else.
func newOfficeUser(tb testing.TB, host string) *user {
	u := newInstalledUser(tb)
	check(tb, u.SetHost(host))
	u.write(filepath.Join(u.Home, ".config/gh/config.yml"), "version: \"1\"\n")
	u.run("git", "config", "--global", "--remove-section", "url.git@github.com:")
	u.run("git", "config", "--global", "credential.helper", "!f() { echo username=x; echo password="+fakehub.Token+"; }; f")

	authority, err := proxy.NewAuthority(host, "api."+host, "other.test")
	check(tb, err)
	hub := u.Hub.Transport()
	office := proxy.New(proxy.Config{
		Upstream: proxy.NewUpstream(proxy.Route{}), Authority: authority, Password: "office",
		Allow: func(string) error { return errors.New("no such host") },
		Intercept: func(req *http.Request, _ http.RoundTripper) (*http.Response, error) {
			if req.Host == "other.test" {
				if req.Body != nil {
					_, _ = io.Copy(io.Discard, req.Body) // curl takes an early answer for an error
				}
				return proxy.Response(http.StatusOK, "text/plain", []byte("reached other.test")), nil
			}
			return hub.RoundTrip(req)
		},
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	go office.Serve(listener) //nolint:errcheck // a client would notice
	tb.Cleanup(func() { _ = office.Close() })

	certificate := u.write("../office.pem", string(authority.PEM()))
	return u.in("", "https_proxy="+office.URL(listener.Addr().String()),
		"SSL_CERT_FILE="+certificate, "CURL_CA_BUNDLE="+certificate, "GIT_SSL_CAINFO="+certificate, "TMPDIR="+tb.TempDir())
}

// write makes an executable file, and returns its full path.
func (u *user) write(name, content string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(u.dir, name)
	}
	check(u.tb, os.MkdirAll(filepath.Dir(name), 0o700))
	check(u.tb, os.WriteFile(name, []byte(content), 0o700))
	return name
}

// under runs a shell's line under gh safe run, and returns all that it prints.
func (u *user) under(code int, line string, flags ...string) string {
	u.tb.Helper()
	cmd := u.command("", slices.Concat([]string{u.program, "run"}, flags, []string{"--", "sh", "-c", line})...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		u.tb.Fatalf("%s: exit %d, want %d\n%s", line, cmd.ProcessState.ExitCode(), code, out)
	}
	return string(out)
}

// expectWrites checks the repositories of the writes since the last call.
func (u *user) expectWrites(want ...string) {
	u.tb.Helper()
	var got []string
	for _, write := range u.Hub.Writes() {
		got = append(got, write.Repo)
	}
	if u.Hub.ResetLogs(); !slices.Equal(got, want) {
		u.tb.Fatalf("the writes went to %v, want %v", got, want)
	}
}

func (u *user) expectLog(want ...string) {
	u.tb.Helper()
	got := u.run(u.program, "log", "--json", "source,repository,outcome", "--jq", `.[] | "\(.source) \(.repository) \(.outcome)"`)
	if strings.TrimSpace(got) != strings.Join(want, "\n") {
		u.tb.Fatalf("the log has:\n%swant: %q", got, want)
	}
}

func resolveLine(thread *fakehub.Thread) string {
	return fmt.Sprintf(`gh api graphql -f query='mutation { resolveReviewThread(input: {threadId: %q}) { thread { id } } }'`, thread.ID)
}

func TestRunStopsTheIncidentOnEveryKindOfHost(t *testing.T) {
	for name, newUser := range map[string]func(testing.TB) *user{
		"github.com":       func(tb testing.TB) *user { return newOfficeUser(tb, "github.com") },
		"Enterprise":       func(tb testing.TB) *user { return newOfficeUser(tb, "ghe.test").in("", "GH_HOST=ghe.test") },
		"ghe.com":          func(tb testing.TB) *user { return newOfficeUser(tb, "acme.ghe.com").in("", "GH_HOST=acme.ghe.com") },
		"http_unix_socket": newInstalledUser,
		"api_host": func(tb testing.TB) *user {
			u := newOfficeUser(tb, "gateway.test")
			u.run("git", "remote", "set-url", "origin", "https://github.com/acme/widgets")
			u.write(filepath.Join(u.Home, ".config/gh/hosts.yml"), "github.com:\n  api_host: gateway.test\n")
			return u
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			ours, theirs := u.Pull.AddThread("a.go", 1, "Ours"), u.Stranger.AddThread("app.js", 3, "Theirs")
			expect(t, u.under(0, resolveLine(theirs)+" >/dev/null 2>&1 || true"), "gh safe run: refused 1 write", "stranger/jobs is not this checkout's origin")
			if out := u.under(0, resolveLine(ours)+" >/dev/null"); out != "" {
				t.Errorf("a run without a refusal printed: %s", out)
			}
			u.under(0, "gh safe unresolve 7 --path a.go")
			u.expectWrites("acme/widgets", "acme/widgets")
		})
	}
}

func TestRunWithEachClient(t *testing.T) {
	const api = "https://api.github.com/repos/REPO/pulls/NUMBER/requested_reviewers"
	for program, line := range map[string]string{
		"curl":    `curl -sS --fail-with-body --compressed -H "Authorization: token $GH_TOKEN" -d '{"reviewers": ["reviewer"]}' ` + api,
		"python3": `python3 -c 'import os, urllib.request as u; u.urlopen(u.Request("` + api + `", b"{\"reviewers\": [\"reviewer\"]}", {"Authorization": "token " + os.environ["GH_TOKEN"]}))'`,
		"wget":    `wget -nv -O- --header "Authorization: token $GH_TOKEN" --post-data '{"reviewers": ["reviewer"]}' ` + api,
		"gh":      "gh api " + api + " -f 'reviewers[]=reviewer'",
	} {
		t.Run(program, func(t *testing.T) {
			world.Need(t, program)
			u := newOfficeUser(t, "github.com")
			expect(t, u.under(0, "! "+strings.NewReplacer("REPO", "stranger/jobs", "NUMBER", "15").Replace(line)), "refused 1 write")
			u.under(0, strings.NewReplacer("REPO", "acme/widgets", "NUMBER", "7").Replace(line))
			u.expectWrites("acme/widgets")
			u.expectLog("run stranger/jobs refused", "run acme/widgets sent")
		})
	}
}

func TestRunLeavesOtherHostsUnopened(t *testing.T) {
	world.Need(t, "curl")
	u := newOfficeUser(t, "github.com")
	expect(t, u.under(0, "curl -sS -d x --cacert ../office.pem https://other.test/", "--read-only"), "reached other.test")
	expect(t, u.under(0, "curl -sS https://other.test/"), "reached other.test") // the company's certificate still counts
}

func TestRunChecksAPushOverHTTPS(t *testing.T) {
	u := newOfficeUser(t, "github.com")
	// A push of this size is sent in chunks, after an empty one.
	u.run("sh", "-c", "head -c 3000000 /dev/urandom >large && git add large && git commit -qm large")
	u.under(0, "git fetch -q https://github.com/stranger/jobs main && git push -q https://github.com/acme/widgets HEAD:new")
	expect(t, u.under(128, "git push https://github.com/stranger/jobs HEAD:new"), "remote: gh safe: refused: stranger/jobs is not")

	// A proxy in git's settings would win over the environment.
	u.run("sh", "-c", `git config http.proxy "$https_proxy"`)
	u = u.in("", "https_proxy="+u.URL) // the hub refuses to be one
	u.under(128, "git push https://github.com/stranger/jobs HEAD:new")
	u.under(0, "git push -q https://github.com/acme/widgets HEAD:newer")
	u.expectWrites("acme/widgets", "acme/widgets")
	u.expectLog("run acme/widgets sent", "run stranger/jobs refused", "run stranger/jobs refused", "run acme/widgets sent")
}

func TestRunChecksAPushOverSSH(t *testing.T) {
	for name, c := range map[string]struct{ before, inside string }{
		"ssh on the PATH":            {"true", ""},
		"GIT_SSH_COMMAND":            {`export GIT_SSH_COMMAND="'$SSH' -i key"`, ""},
		"GIT_SSH":                    {`export GIT_SSH="$SSH"`, ""},
		"core.sshCommand":            {`git config core.sshCommand "'$SSH' -i key"`, ""},
		"the command's own choice":   {"true", "GIT_SSH_COMMAND='ssh -i key'"},
		"a PATH that has been reset": {"true", `PATH="${PATH#*:}"`},
		// In a sandbox, only HTTPS_PROXY leads to the run.
		"a sandbox": {"true", `"$(env | grep -o '^GH_SAFE_RUN_[^=]*')=$http_proxy"`},
	} {
		t.Run(name, func(t *testing.T) {
			u := newInstalledUser(t)
			ssh := u.write("../bin/ssh", `#!/bin/sh
				[ "$1" != -G ] || { [ "$2" != work ] || echo hostname github.com; exit; }
				for last; do :; done
				cd ../remotes && exec sh -c "$last"`)
			u = u.in("", "SSH="+ssh, "PATH="+filepath.Dir(ssh)+":"+os.Getenv("PATH"))
			out := u.run("sh", "-ec", "unset GIT_SSH_COMMAND; "+c.before+`; "$0" run -- sh -ec "$1"`, u.program, "export NOTHING= "+c.inside+`
				git fetch -q git@github.com:stranger/jobs.git main
				git push -q origin HEAD:new
				git push git@github.com:stranger/jobs.git HEAD:new || true
				git push work:stranger/jobs.git HEAD:new || true
				git push -q git@gitlab.test:stranger/jobs.git HEAD:elsewhere`)
			expect(t, out, "gh safe: refused: stranger/jobs is not", "git push (2 times)")
			if branches := u.run("git", "ls-remote", "../remotes/stranger/jobs.git"); strings.Contains(branches, "new") || !strings.Contains(branches, "elsewhere") {
				t.Errorf("the stranger has:\n%s", branches)
			}
			u.expectLog("run acme/widgets allowed", "run stranger/jobs refused", "run stranger/jobs refused")
		})
	}
}

func TestRunInsideRun(t *testing.T) {
	u := newOfficeUser(t, "github.com")
	ours, theirs := u.Pull.AddThread("a.go", 1, "Ours"), u.Stranger.AddThread("app.js", 3, "Theirs")
	u.under(0, "gh safe run -- "+resolveLine(ours))
	u.under(1, "gh safe run --read-only -- "+resolveLine(ours))
	u.under(1, "gh safe run --allow stranger/jobs -- "+resolveLine(theirs))
	u.under(128, "gh safe run --allow stranger/jobs -- git push git@github.com:stranger/jobs.git HEAD:new")
	u.expectWrites("acme/widgets")
	u.expectLog("run acme/widgets sent", "run acme/widgets refused", "run stranger/jobs refused", "run stranger/jobs refused")
}

func TestOnlyAPersonsGrantReachesARun(t *testing.T) {
	u := newOfficeUser(t, "github.com")
	resolve := resolveLine(u.Stranger.AddThread("app.js", 3, "Theirs"))
	u.under(3, "gh safe allow stranger/jobs")
	u.under(1, "git config gh-safe.allow stranger/jobs; git remote set-url origin https://github.com/stranger/jobs; "+resolve)
	u.run("sh", "-c", "git config --unset gh-safe.allow; git remote set-url origin https://github.com/acme/widgets")
	u.expectWrites()
	u.under(0, "gh safe comment 15 -R stranger/jobs -b hi", "--allow", "stranger/jobs")
	u.expectWrites("stranger/jobs")

	// The person follows the refusal's hint while the command waits.
	cmd := u.command("", u.program, "run", "--", "sh", "-c", resolve+" 2>&1 >/dev/null; read -r _; "+resolve)
	cmd.Stdin = nil
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	check(t, cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, hint, ok := strings.Cut(lines.Text(), "directory: "); ok {
			u.run("sh", "-c", hint)
			fmt.Fprintln(in)
		}
	}
	check(t, cmd.Wait())
	u.expectWrites("stranger/jobs")
}

func TestRunListsAWriteOfUnknownOutcome(t *testing.T) {
	u := newOfficeUser(t, "github.com")
	u.Hub.Inject(fakehub.Fault{Kind: fakehub.DropAfter, Match: "resolveReviewThread"})
	out := u.under(1, resolveLine(u.Pull.AddThread("a.go", 1, "Ours"))+" >/dev/null 2>&1")
	expect(t, out, "gh safe run: 1 write may or may not have landed", "resolveReviewThread in acme/widgets")
	u.expectWrites("acme/widgets")
}

func TestTheCommandOfARunIsLeftAsItIs(t *testing.T) {
	temporary := t.TempDir()
	u := newOfficeUser(t, "github.com").in("", "TMPDIR="+temporary)
	if got := u.pipe("in", "gh", "safe", "run", "sh", "-c", `cat; printf '[%s]' "$@"`, "", "", "--read-only"); got != "in[][--read-only]" {
		t.Errorf("got %q", got)
	}
	u.under(42, "exit 42")
	u.under(128+int(syscall.SIGKILL), "kill -KILL $$")
	if err, _ := errors.AsType[*exec.ExitError](u.command("", u.program, "run", "--", "no-such-program").Run()); err == nil || err.ExitCode() != 127 {
		t.Errorf("a missing program: %v", err)
	}

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		cmd := u.command("", u.program, "run", "--", "sh", "-c", "trap 'exit 9' INT TERM HUP; echo ready; while sleep 0.05; do :; done")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal of whoever runs the tests
		out, _ := cmd.StdoutPipe()
		check(t, cmd.Start())
		bufio.NewScanner(out).Scan()
		check(t, cmd.Process.Signal(signal))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 9 {
			t.Errorf("after %s: %s", signal, cmd.ProcessState)
		}
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestRunKeepsCodexFromItsDaemon(t *testing.T) {
	u := newInstalledUser(t)
	for help, want := range map[string]string{"--no-daemon": "--no-daemon resume\n", "an older version": "resume\n"} {
		codex := u.write("../bin/codex", "#!/bin/sh\nif [ \"$1\" = --help ]; then echo "+help+"; else echo \"$@\"; fi")
		if got := u.run(u.program, "run", "--", codex, "resume"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestGHSafeShowsARunsRefusalAsItsOwn(t *testing.T) {
	u := newOfficeUser(t, "github.com")
	expect(t, u.under(3, "gh safe comment 7 -b hi", "--read-only"), "gh safe: refused: this command runs under --read-only\n")
	u.expectWrites()
}

func TestRunChecksAnUploadOfGitLFSOverSSH(t *testing.T) {
	u := newInstalledUser(t)
	u = u.in("", "GIT_SSH_COMMAND="+u.write("../bin/ssh", "#!/bin/sh\n"))
	for _, program := range []string{"git-lfs-authenticate", "git-lfs-transfer"} {
		call := `eval "$GIT_SSH_COMMAND" git@github.com "'` + program
		u.under(0, call+` stranger/jobs.git download'"`)
		u.under(0, call+` acme/widgets.git upload'"`)
		expect(t, u.under(3, call+` stranger/jobs.git upload'"`), "git lfs push: stranger/jobs is not")
	}
}

func TestARunRemovesWhatAKilledOneLeft(t *testing.T) {
	temporary := t.TempDir()
	u := newInstalledUser(t).in("", "TMPDIR="+temporary)
	left := func() int {
		entries, _ := os.ReadDir(temporary)
		return len(entries)
	}
	if u.under(-1, "kill -KILL $PPID"); left() != 1 {
		t.Fatalf("the killed run left %d files", left())
	}
	// The inner run must spare the directory of the outer, which is in use.
	if u.under(0, `gh safe run -- true && test -f "$SSL_CERT_FILE"`); left() != 0 {
		t.Errorf("%d files are left", left())
	}
}
