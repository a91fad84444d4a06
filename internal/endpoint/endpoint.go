// Package endpoint says what a request to GitHub's API means: whether it writes,
// whose things it changes, and whether it needs the grant admin.
//
// The guard asks about requests that it reads in a command, and the proxy about
// those that it sees on the wire, so both follow the same rules. The package
// passes no verdict and uses no network.
package endpoint

import (
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/origin"
)

// A Scope is the kind of thing that a write changes.
type Scope int

// The scopes, with the check that each needs.
const (
	Account      Scope = iota // the user's own things, gists, forks and new repositories: no check
	Repository                // [origin.Checkout.CheckItem]
	Organization              // [origin.Checkout.Check] with the name [origin.WholeOwner]
	Board                     // [origin.Checkout.CheckBoard]
)

// An AdminAction is a change that needs the grant [origin.Admin]. Its text fits
// into a sentence.
type AdminAction string

// The actions that need the grant.
const (
	DeleteRepository   AdminAction = "deleting the repository"
	DeleteOrganization AdminAction = "deleting the organization"
	TransferRepository AdminAction = "transferring the repository"
	PublishRepository  AdminAction = "making the repository public"
	RemoveProtection   AdminAction = "removing branch protection"
)

// Fields returns a top-level field of a request's content or of a mutation's
// input as text, such as "false". It returns "" for one that is absent. Only a
// few requests call it, so it may parse the content when it is first called.
type Fields func(name string) string

// Locate takes a URL's host, without a port, and its path. It returns the GitHub
// host and the path below the API's root, and reports whether the URL is GitHub's API.
func Locate(urlHost, urlPath string) (host, path string, ok bool) {
	urlHost, path = strings.ToLower(urlHost), strings.TrimPrefix(urlPath, "/")
	host = auth.NormalizeHostname(urlHost)
	if !auth.IsEnterprise(host) {
		return host, path, strings.HasPrefix(urlHost, "api.") || strings.HasPrefix(urlHost, "uploads.")
	}
	for _, prefix := range []string{"api/v3/", "api/uploads/", "api/"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			return host, rest, origin.KnownHost(host) || prefix == "api/v3/" && strings.HasPrefix(rest, "repos/")
		}
	}
	return host, path, false
}

// IsGraphQL reports whether a path below the API's root is the GraphQL endpoint.
func IsGraphQL(path string) bool { return strings.EqualFold(clean(path), "graphql") }
