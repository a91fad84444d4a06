//go:build unix

package run

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

var passedSignals = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2}

// cameFromTerminal reports whether the command has had the signal already. A
// terminal sends Ctrl-C to all of its foreground job, and many agents quit on a second one.
func cameFromTerminal(s os.Signal) bool {
	return (s == syscall.SIGINT || s == syscall.SIGQUIT) && inForeground()
}

func inForeground() bool {
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer unix.Close(terminal) //nolint:errcheck // only read
	group, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// wait returns the exit code of a process, in the shell's convention for a signal.
func wait(process *os.Process) (int, error) {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(process.Pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 0, err
		case status.Exited():
			return status.ExitStatus(), nil
		case status.Signaled():
			return 128 + int(status.Signal()), nil
		case inForeground():
			// An agent that reads Ctrl-Z as a key stops only itself. The shell takes
			// the terminal back when the whole job has stopped.
			_ = syscall.Kill(0, syscall.SIGTSTP)
		}
	}
}
