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
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
