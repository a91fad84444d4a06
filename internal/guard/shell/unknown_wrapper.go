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
	"ls tree du stat file fd touch mkdir rm rmdir cp mv ln chmod tar zip test [ " +
	"apt apt-get apt-cache dpkg apk dnf yum pacman zypper brew port choco scoop winget snap " +
	"go make claude codex copilot gemini opencode aider "

// runsElsewhere lists the programs that run a command in another machine's or container's directory.
const runsElsewhere = " ssh docker podman kubectl vagrant "

// unknownWrapper follows a program that is not known, if a command that matters
// starts among its arguments, as in `rtk git push`. It reports whether one does.
func (r *runner) unknownWrapper(name string, args []string) bool {
	elsewhere := strings.Contains(runsElsewhere, " "+name+" ")
	for i := 0; i+1 < len(args); i++ {
		program, next := wrappedProgram(args[i]), args[i+1]
		isShell := (program == "sh" || program == "bash") && (next == "-c" || next == "-lc")
		if !slices.Contains([]string{"git", "gh", "gh-safe", "curl"}, program) && (!isShell || elsewhere) {
			continue
		}
		if strings.Contains(takesText, " "+name+" ") {
			return false
		}
		r.subshell(func() {
			if elsewhere {
				r.setString("PWD", Unknown)
			}
			r.execute(args[i:])
		})
		return true
	}
	return false
}

// wrappedProgram returns the program that an argument may name. It strips a directory
// only if that is a bin directory, because a path such as ./internal/git is not the
// program git.
func wrappedProgram(word string) string {
	if _, name, inBin := strings.Cut(word, "/bin/"); inBin {
		word = name
	}
	return strings.TrimSuffix(word, ".exe")
}
