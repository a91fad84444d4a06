// Package exit defines the exit codes and the errors that carry them.
//
// An error is one lower-case line, then the items that it is about, then
// hints. A reader who sees nothing else must know what to run next.
package exit

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gh-safe/internal/text"
)

// A Code is the status that the process ends with.
type Code int

// The codes are a promise to scripts: see docs/output.md.
const (
	OK          Code = 0 // done and confirmed, or already so
	Failed      Code = 1 // bad usage or input, or GitHub said no; nothing changed
	Refused     Code = 3 // a safety check said no; no write was sent
	Auth        Code = 4 // not logged in, or bad credentials
	Unconfirmed Code = 5 // a write was sent and the job is not wholly confirmed
	Declined    Code = 6 // the reviewer declined
	CheckFailed Code = 7 // wait --checks saw a check fail
	TimedOut    Code = 8 // wait ran out of time

	// Interrupted is the shell's code for Ctrl-C. A job that it leaves half
	// done is Unconfirmed instead.
	Interrupted Code = 130
)

// An Error is a failure with its exit code and its next step.
type Error struct {
	Code  Code
	Items []string
	Hints []string
	err   error
	cause error
}

// Errorf returns an error that ends the process with c. It wraps as
// [fmt.Errorf] does.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{Code: c, err: fmt.Errorf(format, args...)}
}

// List adds lines that are printed, indented, under the message.
func (e *Error) List(items ...string) *Error {
	e.Items = append(e.Items, items...)
	return e
}

// Hint adds a next step, unless it is there already.
func (e *Error) Hint(format string, args ...any) *Error {
	if hint := fmt.Sprintf(format, args...); !slices.Contains(e.Hints, hint) {
		e.Hints = append(e.Hints, hint)
	}
	return e
}

// Because attaches a cause that [errors.Is] and [errors.As] find, and leaves the
// message as it is. That is how cmd gets the facts for a hint that names a command.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e
}

func (e *Error) Error() string { return e.err.Error() }

func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{e.err}
	}
	return []error{e.err, e.cause}
}

// CodeOf returns the code that err asks for. A plain error is [Failed].
func CodeOf(err error) Code {
	if err == nil {
		return OK
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Failed
}

// RefusalPrefix starts the text of every refusal. A command inside gh safe run
// recognises the proxy's refusals by it.
const RefusalPrefix = "gh safe: refused: "

// Print writes err with its items and hints. They may quote a stranger, so
// control characters are escaped.
func Print(w io.Writer, err error) {
	var b strings.Builder
	if CodeOf(err) == Refused {
		b.WriteString(RefusalPrefix)
	} else {
		b.WriteString("gh safe: ")
	}
	fmt.Fprintln(&b, err)
	if e, ok := errors.AsType[*Error](err); ok {
		for _, item := range e.Items {
			fmt.Fprintln(&b, " ", item)
		}
		for _, hint := range e.Hints {
			fmt.Fprintln(&b, "hint:", hint)
		}
	}
	fmt.Fprint(w, text.Printable(b.String()))
}
