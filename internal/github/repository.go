package github

import (
	"context"
	"errors"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/origin"
)

// A Repository is a repository as GitHub knows it now, after any rename.
type Repository struct {
	origin.Repo
	DefaultBranch string
	IsFork        bool
	IsPrivate     bool

	id string
}

// repositoryFields are those that take GitHub no look into git.
const repositoryFields = ` id nameWithOwner isFork isPrivate `

const repositoryFragment = `
fragment repository on Repository {` + repositoryFields + `defaultBranchRef { name } }`

type repositoryNode struct {
	ID, NameWithOwner string
	IsFork, IsPrivate bool
	DefaultBranchRef  struct{ Name string }
}

func (c *Client) repository(n repositoryNode) Repository {
	return Repository{Repo: c.repo(n.NameWithOwner), DefaultBranch: n.DefaultBranchRef.Name, IsFork: n.IsFork, IsPrivate: n.IsPrivate, id: n.ID}
}

func (c *Client) repo(nameWithOwner string) origin.Repo {
	owner, name, ok := strings.Cut(nameWithOwner, "/")
	if !ok {
		return origin.Repo{} // null: a deleted fork
	}
	return origin.Repo{Host: c.host, Owner: owner, Name: name}
}

type repositoryVariables struct {
	Owner string `json:"owner"`
	Name  string `json:"name"`
}

func named(repo origin.Repo) repositoryVariables { return repositoryVariables{repo.Owner, repo.Name} }

const repositoryQuery document = `
query Repository($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { ...repository }
}` + repositoryFragment

// Repository captures the repository that has, or once had, the given name.
func (c *Client) Repository(ctx context.Context, repo origin.Repo) (Repository, error) {
	data, err := query[struct{ Repository *repositoryNode }](ctx, c, repositoryQuery, named(repo))
	if err != nil || data.Repository == nil {
		return Repository{}, missing(repo, err)
	}
	return c.repository(*data.Repository), nil
}

// missing explains a query about repo that failed or came back empty.
func missing(repo origin.Repo, err error) error {
	if err == nil {
		return &Outage{cause: errNoData}
	}
	if IsNotFound(err) {
		return exit.Failed.Errorf("%w", err).
			Hint("check what you named with `gh pr list -R %s`, and the account with `gh auth status`", repo)
	}
	if _, rejected := errors.AsType[*Rejection](err); rejected {
		return exit.Failed.Errorf("%w", err).Hint("check that the token may read %s; `gh auth status` shows its scopes", repo)
	}
	return err
}
