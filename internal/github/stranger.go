package github

import "slices"

// IsStranger reports whether the author of a comment or a review is a person
// who, in a public repository, has no role, is not the pull request's author,
// and was not asked to review. A bot is none, because the owner installed it.
func (p *Pull) IsStranger(author Actor, hasRole bool) bool {
	if author.Bot || hasRole || p.Repo.IsPrivate {
		return false
	}
	// Deleted accounts all have the same empty login.
	if author.Login == "" {
		return true
	}
	asked := slices.ContainsFunc(p.Requested, author.Is) ||
		slices.ContainsFunc(p.RequestEvents, func(e Request) bool { return e.Reviewer.Is(author) })
	return !asked && !author.Is(p.Author) && !author.Is(p.Viewer)
}
