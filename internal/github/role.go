package github

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"gh-safe/origin"
)

// A Role is someone's standing in a repository.
type Role string

// Roles returns GitHub's own roles, from the least to the most.
func Roles() []Role { return []Role{"read", "triage", "write", "maintain", "admin"} }

// AtLeast reports whether r is least, which is one of [Roles], or above it.
func (r Role) AtLeast(least Role) bool {
	rank := slices.Index(Roles(), r)
	return rank >= 0 && rank >= slices.Index(Roles(), least)
}

// Role asks what login may do in repo now. An event's author_association does
// not tell: a member need not have write access, and a private one is not shown.
func (c *Client) Role(ctx context.Context, repo origin.Repo, login string) (Role, error) {
	var answer struct {
		Permission Role
		Name       Role `json:"role_name"`
	}
	err := c.retry(ctx, func() error {
		r, err := c.exchange(ctx, http.MethodGet, c.restURL+"repos/"+repo.FullName()+"/collaborators/"+url.PathEscape(login)+"/permission", nil)
		if err == nil && (json.Unmarshal(r.body, &answer) != nil || answer.Permission == "") {
			return &Outage{cause: errNoData}
		}
		return err
	})
	switch {
	case IsNotFound(err):
		return "none", nil
	case slices.Contains(Roles(), answer.Name):
		return answer.Name, err
	}
	return answer.Permission, err // what a custom role is built on
}
