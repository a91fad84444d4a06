package scenario

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"gh-safe/internal/testing/fakehub/world"
)

type scriptKey struct{}

// Scripts returns the settings for running the txtar scripts in dir, each in a
// world of its own. A script starts in the checkout, $WORK/widgets, and has
// $WORK/home for a home. Its files are in $WORK: one named widgets/FILE lands
// in the checkout. Beyond testscript's commands it has:
//
//	hub WORD...             see `hub help`
//	git ARG...              short for exec git
//	exits CODE PROGRAM...   run a program that must end with exactly this code
//	capture NAME            put the last command's trimmed output in $NAME
func Scripts(dir string) testscript.Params {
	return testscript.Params{
		Dir:   dir,
		Setup: setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"hub": func(ts *testscript.TestScript, negated bool, args []string) {
				err := ts.Value(scriptKey{}).(*Scenario).Run(args, ts.Stdout())
				if err != nil {
					fmt.Fprintln(ts.Stderr(), err)
				}
				expect(ts, negated, err)
			},
			"git": func(ts *testscript.TestScript, negated bool, args []string) {
				expect(ts, negated, ts.Exec("git", args...))
			},
			"exits":   exits,
			"capture": capture,
		},
	}
}

func setUpScript(env *testscript.Env) error {
	w, err := world.New(env.WorkDir)
	if err != nil {
		return err
	}
	s := New(w)
	env.Defer(func() {
		if err := errors.Join(s.Close(), w.Close()); err != nil {
			env.T().Fatal(err)
		}
	})
	env.Values[scriptKey{}], env.Cd = s, w.Checkout
	// The script's own variables, such as its TMPDIR, win, except for its home.
	env.Vars = append(w.Env(), env.Vars...)
	env.Setenv("HOME", w.Home)
	env.Setenv("USERPROFILE", w.Home)
	// Under -race, a program otherwise sleeps for a second before it exits.
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	return nil
}

func expect(ts *testscript.TestScript, failure bool, err error) {
	if !failure {
		ts.Check(err)
	} else if err == nil {
		ts.Fatalf("unexpected success")
	}
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = failure.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

func capture(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: capture NAME")
	}
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}
