package run

import (
	"os"
	"os/exec"
)

var passedSignals = []os.Signal{os.Interrupt}

// A job is the command's process.
type job struct{ *exec.Cmd }

func start(command *exec.Cmd) (job, error) { return job{command}, command.Start() }

// pass does nothing, because a console sends Ctrl-C to all of its processes.
func (job) pass(os.Signal) {}

func (j job) wait() (End, error) {
	state, err := j.Process.Wait()
	return End{ExitCode: state.ExitCode()}, err
}

// PassInterrupt does nothing, because every process has had the Ctrl-C.
func (End) PassInterrupt() {}
