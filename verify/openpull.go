package verify

import (
	"errors"
	"net/url"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
)

// OpenPullAction is the action of a write that opens a pull request.
const OpenPullAction protocol.Action = "open-pull-request"

// openPullKind is the kind of write that opens a pull request in the target's
// repository, for a comparison such as main...feature.
func openPullKind(t *target.Target, comparison string) *protocol.Kind {
	return &protocol.Kind{Action: OpenPullAction, Explain: func(err error) error {
		rejection, ok := errors.AsType[*github.Rejection](err)
		if !ok {
			return err
		}
		// An earlier run opened it, and the capture did not show it yet.
		if strings.Contains(rejection.Message, "already exists") {
			return github.NewOutage(err)
		}
		failure := exit.Failed.Errorf("%w", err)
		if strings.Contains(rejection.Message, "not permitted to create") {
			failure.Hint(`a person turns on "Allow GitHub Actions to create and approve pull requests" at %s/settings/actions, and first in the organization if there is one`, webURL(t))
		} else if strings.Contains(rejection.Message, "not accessible") {
			failure.Hint(pullPermission)
		}
		link := url.URL{Path: "/compare/" + comparison, RawQuery: "expand=1"}
		return failure.Hint("the branch is pushed, so a person can also open the pull request at %s%s", webURL(t), link.RequestURI())
	}}
}
