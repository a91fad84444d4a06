// Package version says which build of gh safe this is.
package version

import "runtime/debug"

// stamped is set by script/build and script/install, through the linker.
var stamped string

// String returns the release, such as v1.0.0. Any other build gives what Go
// recorded about its commit, or "dev" if there is nothing.
func String() string {
	if stamped != "" {
		return stamped
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "dev"
	}
	if v := info.Main.Version; v != "" && v != "(devel)" {
		return v
	}
	return "dev"
}
