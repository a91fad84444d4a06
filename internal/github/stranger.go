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

// shareRoles gives each comment the role that its author's reviews show. Only a
// review tells that a private member of the organization can push, and the token
// of an Actions job sees no private membership.
func (p *Pull) shareRoles() {
	hasRole := map[Actor]bool{}
	for _, review := range p.Reviews {
		if review.HasRole && review.Author.Login != "" {
			hasRole[review.Author] = true
		}
	}
	share := func(comments []Comment) {
		for i := range comments {
			comments[i].HasRole = comments[i].HasRole || hasRole[comments[i].Author]
		}
	}
	share(p.Comments)
	for _, t := range p.Threads {
		share(t.Comments)
	}
}
