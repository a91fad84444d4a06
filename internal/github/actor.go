package github

import "strings"

// An Actor is a user, a bot or a team. The zero value is a deleted account.
type Actor struct {
	Login string // without [bot]; ORG/SLUG for a team
	Bot   bool
}

// Copilot is the reviewer. The coding agent is another bot.
var Copilot = Actor{Login: "copilot-pull-request-reviewer", Bot: true}

// ParseActor reads a login as people and GitHub's several APIs spell it.
func ParseActor(s string) Actor {
	login, bot := strings.CutSuffix(strings.TrimPrefix(strings.TrimSpace(s), "@"), "[bot]")
	if strings.EqualFold(login, "copilot") || strings.EqualFold(login, Copilot.Login) {
		return Copilot
	}
	return Actor{login, bot}
}

// Is reports whether the logins are the same. People leave [bot] out.
func (a Actor) Is(other Actor) bool { return strings.EqualFold(a.Login, other.Login) }

// IsTeam reports whether a is a team.
func (a Actor) IsTeam() bool { return strings.Contains(a.Login, "/") }

// JoinActors names actors as --reviewer takes them. A bot keeps its [bot],
// without which the name is a user's.
func JoinActors(actors []Actor) string {
	names := make([]string, len(actors))
	for i, a := range actors {
		names[i] = a.String()
		if a.Bot && !a.Is(Copilot) {
			names[i] += "[bot]"
		}
	}
	return strings.Join(names, ",")
}

// String returns the name to show.
func (a Actor) String() string {
	switch {
	case a.Login == "":
		return "ghost"
	case a.Is(Copilot):
		return "Copilot"
	}
	return a.Login
}

const authorFields = ` viewerDidAuthor authorAssociation author { __typename login } `

type actorNode struct {
	Typename     string `json:"__typename"`
	Login        string
	CombinedSlug string
}

func (n actorNode) actor() Actor {
	login, suffixed := strings.CutSuffix(n.Login+n.CombinedSlug, "[bot]")
	return Actor{Login: login, Bot: suffixed || n.Typename == "Bot"}
}

type authored struct {
	ViewerDidAuthor   bool
	AuthorAssociation string
	Author            actorNode
}

func (a authored) hasRole() bool {
	return a.AuthorAssociation == "OWNER" || a.AuthorAssociation == "MEMBER" || a.AuthorAssociation == "COLLABORATOR"
}

// isMine also compares logins, since viewerDidAuthor is not documented for an
// App's token.
func (c *Client) isMine(a authored) bool {
	return a.ViewerDidAuthor || c.viewer.Login != "" && a.Author.actor() == c.viewer
}
