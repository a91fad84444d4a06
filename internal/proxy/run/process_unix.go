//go:build unix

package run

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var passedSignals = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2}

// A job is the command's process.
//
// A terminal sends Ctrl-C to its whole foreground process group. That includes gh,
// which would die and give the shell its prompt back while the command lives on.
// So an interactive command gets a group of its own, as it would from a shell.
type job struct {
	*exec.Cmd
	ownGroup bool
}

func start(command *exec.Cmd) (job, error) {
	// In a pipeline, another program may need the terminal too.
	j := job{command, inForeground(syscall.Stdin) && inForeground(syscall.Stdout)}
	if !j.ownGroup {
		return j, j.Start()
	}
	j.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: syscall.Stdin}
	err := j.Start()
	signal.Ignore(syscall.SIGTTOU) // or taking the terminal back would stop this process
	if err != nil {
		giveTerminal(syscall.Getpgrp())
	}
	return j, err
}

// pass sends a signal on, unless the command has had it from the terminal already.
// Many programs take a second Ctrl-C for an order to quit at once.
func (j job) pass(s os.Signal) {
	// The errors say only that the command has just ended.
	if j.ownGroup {
		_ = syscall.Kill(-j.Process.Pid, s.(syscall.Signal))
	} else if !cameFromTerminal(s) {
		_ = j.Process.Signal(s)
	}
}

func cameFromTerminal(s os.Signal) bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close() //nolint:errcheck // only read
	return (s == syscall.SIGINT || s == syscall.SIGQUIT) && inForeground(int(terminal.Fd()))
}

func (j job) wait() (End, error) {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(j.Process.Pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
			continue
		case err != nil:
			return End{}, err
		case status.Stopped():
			j.suspend()
			continue
		}
		if j.ownGroup && foregroundGroup(syscall.Stdin) == j.Process.Pid {
			giveTerminal(syscall.Getpgrp())
		}
		if status.Signaled() {
			return End{128 + int(status.Signal()), j.ownGroup && status.Signal() == syscall.SIGINT}, nil
		}
		return End{ExitCode: status.ExitStatus()}, nil
	}
}

// suspend follows the command into Ctrl-Z, so that the shell sees its job stop. It
// returns when the shell has continued the job.
func (j job) suspend() {
	if !j.ownGroup {
		return
	}
	if !inForeground(syscall.Stdin) {
		continued := make(chan os.Signal, 1)
		signal.Notify(continued, syscall.SIGCONT)
		defer signal.Stop(continued)
		_ = syscall.Kill(0, syscall.SIGTSTP)
		select {
		case <-continued:
		case <-time.After(time.Second): // without a shell, the system drops the signal
		}
	}
	if inForeground(syscall.Stdin) {
		giveTerminal(j.Process.Pid)
	}
	_ = syscall.Kill(-j.Process.Pid, syscall.SIGCONT)
}

// PassInterrupt ends this process and its group with the Ctrl-C that only the
// command got. A shell's loop then stops, as it would without the run.
func (e End) PassInterrupt() {
	if e.interrupted {
		signal.Reset(syscall.SIGINT)
		_ = syscall.Kill(0, syscall.SIGINT)
		time.Sleep(time.Second) // another thread may be the one that takes it
	}
}

func inForeground(terminal int) bool { return foregroundGroup(terminal) == syscall.Getpgrp() }

// foregroundGroup returns -1 for anything but this process's terminal.
func foregroundGroup(terminal int) int {
	group, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP)
	if err != nil {
		return -1
	}
	return group
}

func giveTerminal(group int) {
	_ = unix.IoctlSetPointerInt(syscall.Stdin, unix.TIOCSPGRP, group) // the terminal may be gone
}
