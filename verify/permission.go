package verify

import (
	"errors"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
)

// permissionFor says what a token needs for an action.
func permissionFor(action Action) string {
	switch action {
	case Resolve, Unresolve:
		return "changing a thread's state takes write access or the pull request's author; an App or fine-grained token needs contents: write and pull-requests: write"
	case Reply, Comment:
		return "posting takes a conversation that is not locked; an App or fine-grained token needs pull-requests: write (issues: write on an issue)"
	}
	return "an App or fine-grained token needs pull-requests: write"
}

// withPermission names the permission where GitHub says only that one is missing.
func withPermission(action Action, err error) error {
	if rejection, ok := errors.AsType[*github.Rejection](err); ok && strings.Contains(rejection.Message, "not accessible") {
		return exit.Failed.Errorf("%w", err).Hint("%s", permissionFor(action))
	}
	return err
}
