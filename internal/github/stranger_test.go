package github

import "testing"

func TestAReviewShowsTheRoleOfItsAuthorsComments(t *testing.T) {
	member, deleted := Actor{Login: "member"}, Actor{}
	comments := func() []Comment {
		return []Comment{{Author: member}, {Author: Actor{Login: "stranger"}}, {Author: deleted}}
	}
	p := &Pull{
		Issue: &Issue{Comments: comments()}, Threads: []*Thread{{Comments: comments()}},
		Reviews: []Review{{Author: member, HasRole: true}, {Author: Actor{Login: "stranger"}}, {Author: deleted, HasRole: true}},
	}
	p.shareRoles()
	for _, c := range append(p.Comments, p.Threads[0].Comments...) {
		if c.HasRole != (c.Author == member) {
			t.Errorf("%s has a role: %v", c.Author, c.HasRole)
		}
	}
}
