package fakehub

import (
	"crypto/sha1"
	"fmt"
	"strings"
	"time"
)

// A Repo is a repository.
type Repo struct {
	ID            string
	DefaultBranch string
	Archived      bool
	Private       bool
	Parent        *Repo

	// GitDir is a bare repository that holds the branches, so that they follow
	// real pushes. Without one, commits are made up: see [Repo.Push].
	GitDir string

	// PrivateMembers keep their roles, but their posts show no association.
	PrivateMembers []string

	hub      *Hub
	name     string
	branches map[string]commit
	roles    map[string]string
	checks   map[string]*rollup // by commit
	issues   map[int]*Issue
	pulls    []*Pull
}

type commit struct {
	oid  string
	date time.Time
}

// AddRepo adds OWNER/NAME, with a branch main.
func (h *Hub) AddRepo(name string) *Repo {
	defer h.lock()()
	r := &Repo{
		DefaultBranch: "main",
		hub:           h,
		name:          name,
		branches:      map[string]commit{},
		roles:         map[string]string{},
		checks:        map[string]*rollup{},
		issues:        map[int]*Issue{},
	}
	r.ID, _ = h.newID("R")
	r.push(r.DefaultBranch)
	h.repos[strings.ToLower(name)], h.nodes[r.ID] = r, r
	return r
}

// Repo returns the repository that has or had the name, or nil.
func (h *Hub) Repo(name string) *Repo {
	defer h.lock()()
	return h.repo(name)
}

func (h *Hub) repo(name string) *Repo { return h.repos[strings.ToLower(name)] }

// Name returns OWNER/NAME.
func (r *Repo) Name() string {
	defer r.hub.lock()()
	return r.name
}

// Fork adds a fork of r.
func (r *Repo) Fork(name string) *Repo {
	fork := r.hub.AddRepo(name)
	r.hub.Edit(func() { fork.Parent = r })
	return fork
}

// Rename gives r a new name. The old one leads to it until it is used again.
func (r *Repo) Rename(name string) {
	defer r.hub.lock()()
	r.name, r.hub.repos[strings.ToLower(name)] = name, r
}

// SetRole makes login admin, maintain, write, triage, read or none. Without
// one, a user is a collaborator who reads, and can be asked for a review.
func (r *Repo) SetRole(login, role string) {
	defer r.hub.lock()()
	r.roles[strings.ToLower(login)] = role
}

// Push puts a made-up commit on a branch of a repository that has no GitDir,
// and returns it.
func (r *Repo) Push(branch string) (oid string) {
	defer r.hub.lock()()
	return r.push(branch)
}

func (r *Repo) push(branch string) string {
	id, _ := r.hub.newID("C")
	r.branches[branch] = commit{fmt.Sprintf("%x", sha1.Sum([]byte(id))), time.Now()}
	return r.branches[branch].oid
}

// DeleteBranch deletes a branch of a repository that has no GitDir.
func (r *Repo) DeleteBranch(branch string) {
	defer r.hub.lock()()
	delete(r.branches, branch)
}

// Issue returns the issue with that number, or the issue that every pull
// request also is, or nil.
func (r *Repo) Issue(number int) *Issue {
	defer r.hub.lock()()
	return r.issues[number]
}

// Pull returns the pull request with that number, or nil.
func (r *Repo) Pull(number int) *Pull {
	if issue := r.Issue(number); issue != nil {
		return issue.pull
	}
	return nil
}

func (r *Repo) url() string { return "https://" + r.hub.Host + "/" + r.name }

func (r *Repo) owner() string {
	owner, _, _ := strings.Cut(r.name, "/")
	return owner
}
