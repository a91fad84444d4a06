//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gh-safe/internal/testing/fakehub/world"
)

func (u *user) answersAThread() {
	u.tb.Helper()
	u.Pull.AddThread("a.go", 10, "Missing nil check")
	expect(u.tb, u.in(u.Checkout).run("gh", "safe", "reply", "--path", "a.go", "-b", "Fixed.", "--resolve"), "confirmed reply", "confirmed resolve")
}

func TestInstallFromAClone(t *testing.T) {
	u := newUser(t).withClone()
	u.run("sh", "-c", "git init -q && git commit -q --allow-empty -m one && git tag v0.1.0")
	expect(t, u.run("script/install"), "gh safe version v0.1.0\n")
	u.run("sh", "-c", "git commit -q --allow-empty -m two && git tag v0.2.0")
	expect(t, u.run("script/install"), "gh safe version v0.2.0\n")

	check(t, os.RemoveAll(u.dir))
	u.answersAThread()
}

// serveRelease offers the files in dist as GitHub offers a release, and returns
// the environment that sends gh there.
func serveRelease(t *testing.T, dist, tag string) []string {
	mux := http.NewServeMux()
	mux.Handle("/assets/", http.StripPrefix("/assets/", http.FileServer(http.Dir(dist))))
	mux.HandleFunc("/repos/OWNER/gh-safe/releases/latest", func(w http.ResponseWriter, _ *http.Request) {
		files, _ := os.ReadDir(dist)
		var assets []string
		for _, file := range files {
			assets = append(assets, fmt.Sprintf(`{"name": %q, "url": "https://api.github.com/assets/%s"}`, file.Name(), file.Name()))
		}
		fmt.Fprintf(w, `{"tag_name": %q, "assets": [%s]}`, tag, strings.Join(assets, ","))
	})
	config := filepath.Join(scratch, tag) // short enough for a socket
	check(t, os.MkdirAll(config, 0o700))
	socket := filepath.Join(config, "api")
	listener, err := net.Listen("unix", socket)
	check(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	server.Start()
	t.Cleanup(server.Close)
	check(t, os.WriteFile(filepath.Join(config, "config.yml"), fmt.Appendf(nil, "version: \"1\"\nhttp_unix_socket: %s\n", socket), 0o600))
	return []string{"GH_CONFIG_DIR=" + config, "XDG_CACHE_HOME=" + config} // gh caches the latest release
}

func TestInstallAndUpgradeFromARelease(t *testing.T) {
	maker := newUser(t).withClone()
	u := maker.in(maker.Home)
	dist, platform := filepath.Join(maker.dir, "dist"), runtime.GOOS+"-"+runtime.GOARCH

	maker.run("script/build", "v1.0.0", platform)
	u.in("", serveRelease(t, dist, "v1.0.0")...).run("gh", "extension", "install", "OWNER/gh-safe")
	expect(t, u.run("gh", "safe", "--version"), "gh safe version v1.0.0\n")
	u.run("gh", "safe", "guard", "install", "--agent", "claude")

	maker.run("script/build", "v1.0.1", platform)
	u.in("", serveRelease(t, dist, "v1.0.1")...).run("gh", "extension", "upgrade", "safe")
	expect(t, u.run("gh", "safe", "--version"), "gh safe version v1.0.1\n")
	u.run("gh", "safe", "guard", "doctor") // the hook outlives the upgrade
	u.answersAThread()

	asset, err := os.ReadFile(filepath.Join(dist, "gh-safe_v1.0.1_"+platform))
	check(t, err)
	expect(t, maker.run("cat", "dist/checksums.txt"), fmt.Sprintf("%x  gh-safe_v1.0.1_%s\n", sha256.Sum256(asset), platform))
}

func TestAReplyTakesOneConnectionAndNoGh(t *testing.T) {
	u := newInstalledUser(t)
	check(t, u.SetHost(world.Localhost))
	u.Pull.AddThread("a.go", 10, "Missing nil check")
	trap := filepath.Join(u.Home, "gh")
	check(t, os.WriteFile(trap, []byte("#!/bin/sh\ntouch \"$0.ran\"\n"), 0o700))

	u.in("", "GH_PATH="+trap, "PATH="+u.Home+":"+os.Getenv("PATH")).run(u.program, "reply", "--path", "a.go", "-b", "Fixed.", "--resolve")
	if _, err := os.Stat(trap + ".ran"); err == nil || len(u.Hub.Requests()) != 4 || u.Hub.Connections() != 1 {
		t.Errorf("%d requests on %d connections; gh ran: %t", len(u.Hub.Requests()), u.Hub.Connections(), err == nil)
	}
}

func TestCompletionReachesThroughGh(t *testing.T) {
	world.Need(t, "bash")
	u := newInstalledUser(t)
	// The first function stands in for the bash-completion package.
	const complete = `
		_get_comp_words_by_ref() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]}; }
		eval "$(gh safe completion bash)"
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		__start_gh 2>/dev/null
		echo "${COMPREPLY[@]}"`
	for want, words := range map[string][]string{
		"request-review": {"safe", "req"},
		"wont-fix":       {"safe", "resolve", "--reason", ""},
		"checkout":       {"pr", "checko"},
	} {
		expect(t, u.run(append([]string{"bash", "-c", complete, "-", "gh"}, words...)...), want)
	}
}
