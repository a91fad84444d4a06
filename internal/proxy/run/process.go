package run

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"

	"gh-safe/internal/exit"
)

// The exit codes that a shell gives when it cannot start a command.
const (
	cannotExecute exit.Code = 126
	notFound      exit.Code = 127
)

// catchSignals leaves alone a signal that is ignored, as under nohup, so that the
// command inherits that.
func catchSignals() (signals <-chan os.Signal, stop func()) {
	caught := make(chan os.Signal, 8)
	for _, s := range passedSignals {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	return caught, func() { signal.Stop(caught) }
}

// An End is how a command ended.
type End struct {
	ExitCode    int  // the command's, or 128 plus the signal that ended it
	interrupted bool // by a Ctrl-C that no other process got
}

// execute runs a command to its end, and passes signals on to it.
func execute(argv, env []string, signals <-chan os.Signal) (End, error) {
	command := exec.Command(argv[0], argv[1:]...)
	command.Env, command.Stdin, command.Stdout, command.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	j, err := start(command)
	if err != nil {
		code := cannotExecute
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			code = notFound
		}
		return End{}, code.Errorf("cannot start %s: %w", argv[0], errors.Unwrap(err)).
			Hint("the command must be a program; for a shell's line, use: gh safe run -- sh -c 'LINE'")
	}

	ended := make(chan struct{})
	defer close(ended)
	go func() {
		for {
			select {
			case s := <-signals:
				j.pass(s)
			case <-ended:
				return
			}
		}
	}()
	return j.wait()
}
