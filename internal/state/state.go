// Package state says where gh safe keeps what must outlive a cache, such as
// the log.
package state

import (
	"os"
	"path/filepath"
	"runtime"
)

// Dir returns gh safe's directory in the user's state directory. It does not
// create it. A relative XDG_STATE_HOME is ignored, as the XDG specification
// asks, because it would put the files into whichever checkout is current.
func Dir() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "gh-safe"), nil
	}
	if base := os.Getenv("LocalAppData"); runtime.GOOS == "windows" && base != "" {
		return filepath.Join(base, "gh-safe"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, ".local", "state", "gh-safe"), nil
}
