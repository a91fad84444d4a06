package github

import (
	"context"
	"slices"
	"strconv"

	"gh-safe/origin"
)

// An OpenPull is an open pull request that was found by its head branch's name.
type OpenPull struct {
	Repo   origin.Repo
	Head   origin.Repo // zero for a deleted fork
	Number int
	URL    string

	// Capture returns the whole pull request. For the newest in a repository
	// that takes no further request.
	Capture func(context.Context) (*Pull, error)
}

const openPullsFragment = `
fragment openPulls on PullRequestConnection { nodes { number url headRepository { nameWithOwner } }` + forward + `}`

const branchQuery document = `
query Branch($owner: String!, $name: String!, $branch: String!, ` + partsParameters + `) {
  viewer { login }
  repository(owner: $owner, name: $name) { ...fromBranch parent { ...fromBranch } }
}
fragment fromBranch on Repository {
  ...repository
  open: pullRequests(headRefName: $branch, states: [OPEN], first: 100) { ...openPulls }
  newest: pullRequests(headRefName: $branch, states: [OPEN], first: 1, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { ...pull } }
}` + repositoryFragment + openPullsFragment + pullFragment

const moreOpenPullsQuery document = `
query MoreOpenPulls($owner: String!, $name: String!, $branch: String!, $cursor: String!) {
  repository(owner: $owner, name: $name) {
    open: pullRequests(headRefName: $branch, states: [OPEN], first: 100, after: $cursor) { ...openPulls }
  }
}` + openPullsFragment

type openPullNode struct {
	Number         int
	URL            string
	HeadRepository struct{ NameWithOwner string }
}

type fromBranchNode struct {
	repositoryNode
	Open   page[openPullNode]
	Newest page[*pullNode]
	Parent *fromBranchNode
}

type branchVariables struct {
	repositoryVariables
	Branch string `json:"branch"`
	Cursor string `json:"cursor,omitempty"`
}

// OpenPulls captures repo, and finds the open pull requests in it and in its
// parent whose head branch has the given name, in whichever repository.
func (c *Client) OpenPulls(ctx context.Context, repo origin.Repo, branch string, parts Parts) (Repository, []OpenPull, error) {
	data, err := query[struct {
		Viewer     actorNode
		Repository *fromBranchNode
	}](ctx, c, branchQuery, struct {
		branchVariables
		Parts
	}{branchVariables{repositoryVariables: named(repo), Branch: branch}, parts})
	if err != nil || data.Repository == nil {
		return Repository{}, nil, missing(repo, err)
	}
	c.viewer = data.Viewer.actor()

	var all []OpenPull
	for n := data.Repository; n != nil; n = n.Parent {
		openPulls, err := c.openPulls(ctx, n, branch, parts)
		if err != nil {
			return Repository{}, nil, err
		}
		all = append(all, openPulls...)
	}
	return c.repository(data.Repository.repositoryNode), all, nil
}

func (c *Client) openPulls(ctx context.Context, n *fromBranchNode, branch string, parts Parts) ([]OpenPull, error) {
	repo := c.repo(n.NameWithOwner)
	open, err := n.Open.andLater(func(cursor string) (page[openPullNode], error) {
		data, err := query[struct{ Repository fromBranchNode }](ctx, c, moreOpenPullsQuery, branchVariables{named(repo), branch, cursor})
		if err != nil {
			return page[openPullNode]{}, err
		}
		return data.Repository.Open, nil
	})
	var openPulls []OpenPull
	for _, found := range open {
		capture := func(ctx context.Context) (*Pull, error) {
			if i := slices.IndexFunc(n.Newest.Nodes, func(p *pullNode) bool { return p != nil && p.Number == found.Number }); i >= 0 {
				return c.pull(ctx, n.repositoryNode, n.Newest.Nodes[i], parts)
			}
			return c.Pull(ctx, repo, found.Number, parts)
		}
		openPulls = append(openPulls, OpenPull{repo, c.repo(found.HeadRepository.NameWithOwner), found.Number, found.URL, capture})
	}
	return openPulls, err
}

// namesakesField finds the open pull requests whose branch is named like a
// number. It is a field of its own, so that a token which may not read pull
// requests loses nothing else.
const namesakesField = `
  namesakes: repository(owner: $owner, name: $name) { ...namesakes parent { ...namesakes } }`

const namesakesFragment = `
fragment namesakes on Repository {
  nameWithOwner
  open: pullRequests(headRefName: $digits, states: [OPEN], first: 100) { nodes { number url headRepository { nameWithOwner } } }
}`

type namesakesNode struct {
	NameWithOwner string
	Open          page[openPullNode]
	Parent        *namesakesNode
}

type namesakeVariables struct {
	numberVariables
	Digits string `json:"digits"`
}

func numbered(repo origin.Repo, number int) namesakeVariables {
	return namesakeVariables{numberVariables{named(repo), number}, strconv.Itoa(number)}
}

func (c *Client) namesakes(n *namesakesNode) []OpenPull {
	var pulls []OpenPull
	for ; n != nil; n = n.Parent {
		for _, open := range n.Open.Nodes {
			pulls = append(pulls, OpenPull{Repo: c.repo(n.NameWithOwner), Head: c.repo(open.HeadRepository.NameWithOwner), Number: open.Number, URL: open.URL})
		}
	}
	return pulls
}
