package run

import "os"

var passedSignals = []os.Signal{os.Interrupt}

// cameFromTerminal is always true: a console sends Ctrl-C to all of its processes.
func cameFromTerminal(os.Signal) bool { return true }

func wait(process *os.Process) (int, error) {
	state, err := process.Wait()
	return state.ExitCode(), err
}
