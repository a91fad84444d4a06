//go:build linux

package lanes

import "testing"

func TestWhatSetupInstallsIsThereForTheLaterSteps(t *testing.T) {
	r := newRepository(t).setUp("  fix: {trigger: comment, engine: claude, setup: setup-script, check: use-tools check, prompt: Go.}")
	// On a hosted runner, these name folders that the sandbox cannot write to or does not keep.
	r.jobEnv = append(r.jobEnv, "PIPX_BIN_DIR=/opt/pipx_bin")
	r.install("setup-script", `set -e
		tool() { mkdir -p "${1%/*}" && printf '#!/bin/sh\necho %s\n' "${1##*/}" > "$1" && chmod +x "$1"; }
		tool /tmp/package/from-npm && cd /tmp/package
		echo '{"name": "from-npm", "version": "1.0.0", "bin": "from-npm"}' > package.json
		npm=$(type -ap npm | grep -vm1 "^$TOOLS") && "$npm" install --global --offline --install-links .
		tool "${PIPX_BIN_DIR:-$HOME/.local/bin}/from-pipx"; tool ~/go/bin/from-go; tool ~/.cargo/bin/from-cargo
		tool "$(getent passwd "$UID" | cut -d: -f6)/.m2/from-java"`)
	r.install("use-tools", `echo "$1:" $(from-npm; from-pipx; from-go; from-cargo; ~/.m2/from-java)`)
	r.engine(edit + "; use-tools engine")

	run := r.comment("fix", owner, "@fix\n"+phrase)
	const tools = ": from-npm from-pipx from-go from-cargo from-java"
	r.has(run.want(allGreen, proposes("fix-pr7-101")...), "engine"+tools)
	r.has(run.log, "check"+tools)
}

func TestSetupsFilesStayOutUnlessTheAgentAddsThem(t *testing.T) {
	r := newRepository(t).setUp("  fix: {trigger: comment, engine: claude, setup: mkdir gen && touch gen/a.go deps.lock, prompt: Go.}")
	r.engine(`touch gen/b.go; git add --force gen/b.go; cat`)
	run := r.comment("fix", owner, "@fix\n"+phrase)
	r.has(run.want(allGreen, proposes("fix-pr7-101")...), "git add --force")
	r.has(run.log, "stays out of any patch: gen/", "stays out of any patch: deps.lock")
	if changed := r.show("diff", "--name-only", "feature...gh-safe/fix-pr7-101"); changed != "gen/b.go" {
		t.Errorf("the pull request changes %q", changed)
	}
}

func TestOnlyAFailedInstallOfBubblewrapStopsTheJob(t *testing.T) {
	r := newRepository(t).setUp("")
	r.engine(`echo NONE`)
	// A mirror that is down makes the update fail, although the package can be had.
	r.install("sudo", `echo "ran $*"; [[ $* != *update* ]]`)
	run := r.push("licence", repoName)
	run.want(reported)
	r.has(run.log, "ran apt-get install")

	r.install("sudo", `[[ $* != apt-get* ]]`)
	r.push("licence", repoName).want("agent:failure answer:skipped")
}
