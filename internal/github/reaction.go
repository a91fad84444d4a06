package github

import "time"

// A ThumbsUp is that reaction, on a pull request or on one of its latest
// comments. It is how some review bots say that they found nothing.
type ThumbsUp struct {
	By  Actor
	At  time.Time
	URL string // of the pull request or the comment
}

const thumbsUpField = `reactions(content: THUMBS_UP, last: 20) { nodes { createdAt user { login } } }`

const thumbsUpFragment = `
fragment thumbsUp on PullRequest { url ` + thumbsUpField + ` reactedTo: comments(last: 20) { nodes { url ` + thumbsUpField + ` } } }`

type reactionNode struct {
	CreatedAt time.Time
	User      actorNode // for an app, the login ends in [bot]
}

type reactedNode struct {
	URL       string
	Reactions page[reactionNode]
}

func thumbsUp(subjects []reactedNode) []ThumbsUp {
	var all []ThumbsUp
	for _, subject := range subjects {
		for _, reaction := range subject.Reactions.Nodes {
			all = append(all, ThumbsUp{reaction.User.actor(), reaction.CreatedAt, subject.URL})
		}
	}
	return all
}
