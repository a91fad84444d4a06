package shell

import (
	"slices"
	"strings"
)

// takesText lists the programs that never run their arguments as a command.
const takesText = " gh gh-safe git curl wget " + // the observer reads these itself
	"man info help tldr apropos whatis which whereis where type hash alias compgen complete " +
	"echo printf print write-host write-output logger say notify-send cowsay figlet " +
	"grep egrep fgrep rg ag ack sed awk jq yq cat head tail less more wc sort diff tee pgrep pkill killall ps " +
	"ls tree du stat file find fd touch mkdir rm rmdir cp mv ln chmod tar zip test [ " +
	"apt apt-get apt-cache dpkg apk dnf yum pacman zypper brew port choco scoop winget snap " +
	"go make claude codex copilot gemini opencode aider "

// runsElsewhere lists the programs that run a command in another machine's or container's directory.
const runsElsewhere = " ssh docker podman kubectl vagrant "

// unknownWrapper follows a program that is not known, if a gh or git command is
// among its arguments, as in `rtk git push`. It reports whether one is.
func (r *runner) unknownWrapper(name string, args []string) bool {
	start := slices.IndexFunc(args, isGitOrGH)
	if start < 0 || start == len(args)-1 || strings.Contains(takesText, " "+name+" ") {
		return false
	}
	r.subshell(func() {
		if strings.Contains(runsElsewhere, " "+name+" ") {
			r.setString("PWD", Unknown)
		}
		r.execute(args[start:])
	})
	return true
}

// isGitOrGH takes a path only from a bin directory, since ./internal/git is no program.
func isGitOrGH(word string) bool {
	if _, name, inBin := strings.Cut(word, "/bin/"); inBin {
		word = name
	}
	word = strings.TrimSuffix(word, ".exe")
	return word == "git" || word == "gh" || word == "gh-safe"
}
