package verify

import (
	"slices"

	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/review/bot"
	"gh-safe/verify/protocol"
)

var requestCommentKind = &protocol.Kind{Action: requestKind.Action, Posts: true, Permission: postPermission}

// askInComment plans the comment that asks a bot. The caller has decided that it
// is due, so the same words in an earlier comment do not make it a repeat.
func (j *requestJob) askInComment(p *protocol.Plan, reviewer github.Actor) {
	comment := post{text: bot.Of(reviewer).Command, again: true, before: p.Pull.Comments}
	// The subject includes the commit, so that the journal does not mistake this for the
	// request about another commit.
	w := p.Add(requestCommentKind, reviewer.String()+" for "+git.Short(j.at.Head), p.Pull.AddComment(comment.text))
	comment.prepare(w, j.at.PushedAt)
	w.Again, j.asks[w], j.posts[w] = j.Again, []github.Actor{reviewer}, comment
}

// sincePush leaves out the comments from before the latest push. GitHub may show such a
// comment late, and it must not be taken for w or for another run's copy of w.
func (j *requestJob) sincePush(comments []github.Comment, w *protocol.Write) []github.Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c github.Comment) bool { return c.URL != w.URL && c.CreatedAt.Before(j.at.PushedAt) })
}
