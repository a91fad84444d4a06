package fakehub

import (
	"slices"
	"strings"
	"time"
)

type reaction struct {
	login, content string
	at             time.Time
}

// React adds login's reaction, such as THUMBS_UP, to a post.
func (h *Hub) React(post *Post, login, content string) {
	defer h.lock()()
	post.reactions = append(post.reactions, reaction{login, content, time.Now()})
}

type reactionsArgs struct {
	pageArgs
	Content *string
}

type reactionView struct {
	Content   string
	CreatedAt scalar
	User      *actorView
}

func (c *call) viewReactions(p *Post) func(reactionsArgs) (*connection[reactionView], error) {
	return func(args reactionsArgs) (*connection[reactionView], error) {
		if err := c.mayRead(Reactions); err != nil {
			return nil, err
		}
		reactions := filter(p.reactions, func(r reaction) bool { return args.Content == nil || *args.Content == r.content })
		return paginate("reactions", args.pageArgs, reactions, func(r reaction) *reactionView {
			// The field's type is User, so an app's login keeps its suffix.
			return &reactionView{r.content, dateTime(r.at), &actorView{Login: r.login, kind: "user"}}
		})
	}
}

func (p *Post) lastEditedAt() *scalar {
	if p.Edited.IsZero() {
		return nil
	}
	return new(dateTime(p.Edited))
}

// association returns how an author is related to the repository.
func (r *Repo) association(login string) string {
	if login == Ghost || strings.HasSuffix(login, "]") || r.roles[strings.ToLower(login)] == "none" || slices.Contains(r.PrivateMembers, login) {
		return "NONE"
	}
	return "COLLABORATOR"
}
