package github

import (
	"context"
	"slices"
)

// A Branch is a captured branch, which need not exist yet.
type Branch struct {
	Repo  Repository // where its pull requests are
	From  Repository // where the branch is: Repo, or a fork
	Name  string
	Tip   string       // empty if there is no such branch
	Pulls []BranchPull // the open ones from this branch, then the latest others
}

// A BranchPull is a pull request from a [Branch].
type BranchPull struct {
	Number      int
	URL         string
	Title, Body string
	State       PullState
	BaseBranch  string
	HeadOID     string
	IsDraft     bool

	id string
}

// IsOpen reports whether the pull request is neither closed nor merged.
func (o BranchPull) IsOpen() bool { return o.State == Open }

const branchPullsQuery document = `
query BranchPulls($owner: String!, $name: String!, $branch: String!, $ref: String!, $headOwner: String!, $headName: String!) {
  head: repository(owner: $headOwner, name: $headName) { ref(qualifiedName: $ref) { target { oid } } }
  repository(owner: $owner, name: $name) {
    open: pullRequests(headRefName: $branch, states: [OPEN], first: 100) { nodes { ...branchPull } }
    ended: pullRequests(headRefName: $branch, states: [CLOSED, MERGED], first: 20, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { ...branchPull } }
  }
}
fragment branchPull on PullRequest { id number url title body state isDraft baseRefName headRefName headRefOid headRepository { nameWithOwner } }`

type branchPullNode struct {
	State                                PullState
	ID, URL, Title, Body                 string
	BaseRefName, HeadRefName, HeadRefOID string
	Number                               int
	IsDraft                              bool
	HeadRepository                       struct{ NameWithOwner string }
}

// Branch captures a branch of repo with its pull requests.
func (c *Client) Branch(ctx context.Context, repo Repository, name string) (*Branch, error) {
	return c.BranchFrom(ctx, repo, repo, name)
}

// BranchFrom captures a branch of from with the pull requests that it has in repo.
func (c *Client) BranchFrom(ctx context.Context, repo, from Repository, name string) (*Branch, error) {
	data, err := query[struct {
		Head       struct{ Ref refNode }
		Repository *struct{ Open, Ended page[branchPullNode] }
	}](ctx, c, branchPullsQuery, struct {
		branchVariables
		Ref       string `json:"ref"`
		HeadOwner string `json:"headOwner"`
		HeadName  string `json:"headName"`
	}{branchVariables{repositoryVariables: named(repo.Repo), Branch: name}, "refs/heads/" + name, from.Owner, from.Name})
	if err != nil || data.Repository == nil {
		return nil, missing(repo.Repo, err)
	}
	b := &Branch{Repo: repo, From: from, Name: name, Tip: data.Head.Ref.Target.OID}
	for _, n := range slices.Concat(data.Repository.Open.Nodes, data.Repository.Ended.Nodes) {
		// Anyone can give a fork's branch this name.
		if c.repo(n.HeadRepository.NameWithOwner).Is(from.Repo) && n.HeadRefName == name {
			b.Pulls = append(b.Pulls, BranchPull{n.Number, n.URL, n.Title, n.Body, n.State, n.BaseRefName, n.HeadRefOID, n.IsDraft, n.ID})
		}
	}
	return b, nil
}

const pullSelection = `pullRequest { number url }`

type pullPayload struct{ PullRequest struct{ URL string } }

func (p pullPayload) result() Result { return Result{URL: p.PullRequest.URL} }

// QualifiedName returns the branch's name, as OWNER:NAME if it is in a fork.
func (b *Branch) QualifiedName() string {
	if b.From.Is(b.Repo.Repo) {
		return b.Name
	}
	return b.From.Owner + ":" + b.Name
}

// CreatePull returns the mutation that proposes b for the branch base.
func (b *Branch) CreatePull(base, title, body string, draft bool) Mutation {
	var fork string // One owner can have several forks, which only the id tells apart.
	if b.From.id != b.Repo.id {
		fork = b.From.id
	}
	return newMutation("createPullRequest", pullSelection, struct {
		RepositoryID string `json:"repositoryId"`
		Base         string `json:"baseRefName"`
		Head         string `json:"headRefName"`
		Fork         string `json:"headRepositoryId,omitempty"`
		Title        string `json:"title"`
		Body         string `json:"body"`
		Draft        bool   `json:"draft"`
	}{b.Repo.id, base, b.QualifiedName(), fork, title, body, draft}, pullPayload.result)
}

// Reword returns the mutation that replaces the body, and the title if it differs.
// GitHub takes no expected version, so whatever is sent could undo somebody's edit.
func (o BranchPull) Reword(title, body string) Mutation {
	if title == o.Title {
		title = ""
	}
	return newMutation("updatePullRequest", pullSelection, struct {
		PullRequestID string `json:"pullRequestId"`
		Title         string `json:"title,omitempty"`
		Body          string `json:"body"`
	}{o.id, title, body}, pullPayload.result)
}

// ConvertToDraft returns the mutation that makes the pull request a draft.
func (o BranchPull) ConvertToDraft() Mutation {
	return newMutation("convertPullRequestToDraft", pullSelection, struct {
		PullRequestID string `json:"pullRequestId"`
	}{o.id}, pullPayload.result)
}
