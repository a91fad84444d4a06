package cmd_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gh-safe/cmd"
	"gh-safe/internal/testing/fakehub/scenario"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare output with")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"gh":      func() { os.Exit(gh(os.Args[1:])) },
		"gh-safe": func() { os.Exit(cmd.Main()) },
	})
}

// TestScript runs the transcripts in testdata/script. [scenario.Scripts] says
// where they start and which commands they have.
func TestScript(t *testing.T) {
	params := scenario.Scripts("testdata/script")
	params.UpdateScripts = *update
	testscript.Run(t, params)
}

// gh is a gh that has this extension and nothing else, not even a login.
func gh(args []string) int {
	if len(args) == 0 || args[0] != "safe" {
		fmt.Fprintln(os.Stderr, "gh: scripts have only gh safe")
		return 1
	}
	extension := exec.Command("gh-safe", args[1:]...)
	// Where the system can, become the extension, so that signals reach it.
	_ = syscall.Exec(extension.Path, extension.Args, os.Environ())
	extension.Stdin, extension.Stdout, extension.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := extension.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		fmt.Fprintln(os.Stderr, err)
	}
	return extension.ProcessState.ExitCode()
}
