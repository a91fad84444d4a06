package run

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"gh-safe/internal/text"
)

// A push over ssh never meets the proxy. So git is given a script in place of ssh,
// which asks the judge about each push and then runs the real program.
//
// The script's variable holds the proxy's URL. The script unsets it, so a push that
// passes through two of one run's scripts is judged once.
const sshScript = `#!/bin/sh
case "$*" in *receive-pack* | *git-lfs-*upload)
	if [ -n "${%[1]s-}" ]; then %[2]s "$@" </dev/null || exit; fi
	unset %[1]s
esac
%[3]s
`

// authorityFile holds the certificate by which the script knows the proxy.
const authorityFile = "authority.pem"

// sshEnv writes the scripts, and returns the variables that make git use them.
// Git takes the first of GIT_SSH_COMMAND, core.sshCommand, GIT_SSH and ssh. The
// script goes in no higher than it has to, so that a command's own choice still wins.
func (s *session) sshEnv(proxyURL string, askCommand []string) (env []string, err error) {
	variable, authority := "GH_SAFE_RUN_"+rand.Text()[:8], filepath.Join(s.dir, authorityFile)
	if err := os.WriteFile(authority, s.authority.PEM(), 0o600); err != nil {
		return nil, err
	}
	var ask []string
	for _, word := range append(askCommand, variable, authority) {
		ask = append(ask, quotePath(word))
	}
	script := func(folder, name, next string) string {
		path := filepath.Join(s.dir, folder, name)
		err = cmp.Or(err, writeScript(path, fmt.Sprintf(sshScript, variable, strings.Join(ask, " "), next)))
		return path
	}
	env = []string{variable + "=" + proxyURL}

	// The script on the PATH covers a command's own choice, such as "ssh -i key".
	var onPath string
	if program, missing := exec.LookPath("ssh"); missing == nil {
		next := quotePath(program)
		if runtime.GOOS == "windows" {
			next = "/usr/bin/ssh" // Git for Windows prefers its own
		}
		onPath = script("bin", "ssh", "exec "+next+` "$@"`)
		env = append(env, "PATH="+filepath.Dir(onPath)+string(os.PathListSeparator)+os.Getenv("PATH"))
	}

	const runCommand = `exec sh -c "$ssh"' "$@"' "$ssh" "$@"`
	command, configured, program := os.Getenv("GIT_SSH_COMMAND"), s.checkout.Config.Get("core.sshcommand"), os.Getenv("GIT_SSH")
	switch {
	case command != "":
		env = append(env, "GIT_SSH_COMMAND="+quotePath(script("git", nameOfCommand(command), "ssh="+text.Quote(command)+"\n"+runCommand)))
	case configured != "": // another repository may have another setting
		choose := "ssh=$(git config core.sshCommand) || ssh=" + text.Quote(quotePath(cmp.Or(program, "ssh")))
		env = append(env, "GIT_SSH_COMMAND="+quotePath(script("git", nameOfCommand(configured), choose+"\n"+runCommand)))
	case program != "":
		env = append(env, "GIT_SSH="+script("git", nameOfProgram(program), "exec "+quotePath(program)+` "$@"`))
	case onPath != "": // a login shell may reset the PATH
		env = append(env, "GIT_SSH="+onPath)
	}
	return env, err
}

func writeScript(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		return err
	}
	if _, err := exec.LookPath(path); err != nil && runtime.GOOS != "windows" {
		return fmt.Errorf("programs cannot run from %s; set TMPDIR to a directory where they can", os.TempDir())
	}
	return nil
}

func quotePath(path string) string { return text.Quote(filepath.ToSlash(path)) }

// nameOfProgram returns the name for the script that stands in for a program. Git
// tells from that name which options the program takes.
func nameOfProgram(program string) string {
	switch name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe"); name {
	case "ssh", "plink", "tortoiseplink":
		return name
	}
	return "other"
}

func nameOfCommand(command string) string {
	command, end := strings.TrimSpace(command), " "
	if strings.HasPrefix(command, `"`) || strings.HasPrefix(command, "'") {
		command, end = command[1:], command[:1]
	}
	program, _, _ := strings.Cut(command, end)
	return nameOfProgram(program)
}
