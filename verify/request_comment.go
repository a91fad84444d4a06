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
	// With the head in its subject, the journal tells it from the request for another head.
	w := p.Add(requestCommentKind, reviewer.String()+" for "+git.Short(j.at.Head), p.Pull.AddComment(comment.text))
	comment.prepare(w, j.at.PushedAt)
	w.Again, j.asks[w], j.posts[w] = j.Again, []github.Actor{reviewer}, comment
}

// sincePush leaves out the comments for an earlier head. One that shows up late
// must not pass for w, or for a run that beat w.
func (j *requestJob) sincePush(comments []github.Comment, w *protocol.Write) []github.Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c github.Comment) bool { return c.URL != w.URL && c.CreatedAt.Before(j.at.PushedAt) })
}
