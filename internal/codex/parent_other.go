//go:build !darwin && !windows

package codex

import (
	"bytes"
	"fmt"
	"os"
)

// parentOf returns the id of a process's parent, or 0 if that is unknown.
func parentOf(pid int) (parent int) {
	// The file starts "ID (NAME) STATE PARENT", and a name may hold any character.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var state string
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent)
	return parent
}
