// Package codex tells whether this process runs under Codex's daemon.
//
// Interactive Codex sessions share one daemon, which runs all their hooks and
// commands. It keeps the environment of the session that started it, also after
// that session has ended. So what this process inherits from it may have been
// meant for another session.
package codex

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"gh-safe/internal/text"
)

// maxAncestors ends the search where reused process ids form a circle.
const maxAncestors = 64

// UnderDaemon reports whether the daemon is an ancestor of this process. The
// daemon sets no variable of its own, so this is the only way to tell.
func UnderDaemon() bool {
	daemons := daemonIDs()
	if len(daemons) == 0 {
		return false
	}
	pid := os.Getppid()
	for i := 0; i < maxAncestors && pid > 0; i++ {
		if slices.Contains(daemons, pid) {
			return true
		}
		pid = parentOf(pid)
	}
	return false
}

// daemonIDs returns the process ids that the daemon has written down. Versions
// differ in the name of the file.
func daemonIDs() []int {
	dir := os.Getenv("CODEX_HOME")
	if dir == "" {
		home, _ := os.UserHomeDir() // without a home there is no daemon either
		dir = filepath.Join(home, ".codex")
	}
	dir = filepath.Join(dir, "app-server-daemon")
	files, _ := os.ReadDir(dir)
	var ids []int
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".pid" {
			continue
		}
		var record struct{ PID int }
		content, _ := text.ReadRegular(filepath.Join(dir, file.Name()), 1<<20)
		if json.Unmarshal([]byte(content), &record) == nil {
			ids = append(ids, record.PID)
		}
	}
	return ids
}
