// Command gh-safe is a gh extension that makes GitHub writes safe: the right
// repository, once, confirmed.
package main

import (
	"os"

	"gh-safe/cmd"
)

func main() {
	os.Exit(cmd.Main())
}
