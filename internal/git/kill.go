package git

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// killTree ends git and the processes that it started. After an answer that is not
// git's protocol, two of those wait for each other for ever. A process group would be
// simpler, but it would cut ssh and hooks off from the terminal.
//
// Where there is no pgrep, as on Windows, only git itself is ended.
func killTree(parent *os.Process) error {
	children, _ := exec.Command("pgrep", "-P", strconv.Itoa(parent.Pid)).Output()
	err := parent.Kill()
	for field := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(field); err == nil {
			if child, err := os.FindProcess(pid); err == nil {
				_ = killTree(child) // It may have ended by itself.
			}
		}
	}
	return err
}
