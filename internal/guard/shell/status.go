package shell

// A status is what is known of a command's exit status.
type status int

const (
	none       status = iota // no command ended this way
	succeeded                // for certain
	failed                   // for certain
	likely                   // a program, which is expected to succeed
	undecided                // a test, which is expected to go either way
	unknowable               // such as that of `exit "$code"`; it is assumed to pass a failure on
)

func statusOf(ok bool) status {
	if ok {
		return succeeded
	}
	return failed
}

// fails reports whether s passes a failure on.
func (s status) fails() bool { return s == failed || s == unknowable }

// or returns the status of a command that ends with either s or t.
func (s status) or(t status) status {
	switch {
	case s == t || t == none:
		return s
	case s == none:
		return t
	case s.fails() && t.fails():
		return unknowable
	}
	return undecided
}

func (s status) negated() status {
	if s == succeeded || s == failed {
		return statusOf(s == failed)
	}
	return undecided
}

// A flow says whether the next statement runs, and if not, how far the shell
// skips.
type flow int

const (
	running flow = iota
	continuing
	breaking
	returning
	exiting
)

// An outcome is how the statements so far have ended.
type outcome struct {
	status status
	flow   flow

	// The statuses of every return and exit that may have been taken.
	returns, exits status
}
