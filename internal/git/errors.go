package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gh-safe/internal/text"
)

// An Error is a git command that ran and failed.
type Error struct {
	Command string
	Status  int
	Stderr  string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s ended with status %d", e.Command, e.Status)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

var credentials = text.Pattern(`://[^/\s]*@`)

// Redact removes the user and password from every URL in s.
func Redact(s string) string { return credentials().ReplaceAllString(s, "://") }

// Says reports whether err is from git and holds one of the phrases.
func Says(err error, phrases ...string) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(failure.Stderr, phrase) })
}

// IsUnauthorized reports whether the server would not take git's credentials.
func IsUnauthorized(err error) bool {
	return Says(err, "Authentication failed", "could not read Username", "could not read Password", "Permission denied (")
}

// IsForbidden reports whether the server knows who is asking, and says no.
func IsForbidden(err error) bool {
	return Says(err, "returned error: 403", "Permission to ", "Repository not found")
}

// IsUnknownObject reports whether the server lacks what a fetch asked for.
func IsUnknownObject(err error) bool { return Says(err, "not our ref", "unadvertised object") }

// IsUnreached reports whether git failed at first contact, before it sent
// anything.
func IsUnreached(err error) bool {
	return Says(err, "fatal: unable to access", "Could not read from remote repository")
}

// A HookError says that a pre-push hook rejected the push. It has its own type because a
// hook can print anything, including text that looks like one of git's own failures.
type HookError struct{ Output string }

func (*HookError) Error() string { return "the pre-push hook stopped the push" }

// stoppedByHook reports whether a push that has no status was stopped by the pre-push
// hook, and not by a broken connection. If git cannot connect at all, it never prints
// "failed to push some refs".
func stoppedByHook(err error) bool {
	return Says(err, "failed to push some refs") && !Says(err, "RPC failed", "hung up", "unexpected disconnect", "protocol error")
}
