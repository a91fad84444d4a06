package fakehub

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// tips returns the commit at the end of each branch.
func (r *Repo) tips() map[string]commit {
	if r.GitDir == "" {
		return r.branches
	}
	out, err := exec.Command("git", "--git-dir", r.GitDir, "for-each-ref",
		"--format=%(refname:lstrip=2) %(objectname) %(committerdate:unix)", "refs/heads").Output()
	if err != nil {
		panic(fmt.Errorf("fakehub: reading the branches in %s: %w", r.GitDir, err))
	}
	tips := map[string]commit{}
	for line := range strings.Lines(string(out)) {
		var (
			name, oid string
			seconds   int64
		)
		if _, err := fmt.Sscan(line, &name, &oid, &seconds); err == nil {
			tips[name] = commit{oid, time.Unix(seconds, 0)}
		}
	}
	return tips
}

// tips asks git at most once a request.
func (c *call) tips(r *Repo) map[string]commit {
	if c.tipsOf[r] == nil {
		c.tipsOf[r] = r.tips()
	}
	return c.tipsOf[r]
}

// git serves /OWNER/NAME.git/... with git's own smart HTTP backend.
func (c *call) git(req *http.Request, body []byte) *response {
	owner, rest, _ := strings.Cut(strings.TrimPrefix(req.URL.Path, "/"), "/")
	name, rest, _ := strings.Cut(rest, "/")
	repo := c.repo(owner + "/" + strings.TrimSuffix(name, ".git"))
	if repo == nil || repo.GitDir == "" {
		return newResponse(http.StatusNotFound, "text/plain", []byte("Repository not found.\n"))
	}
	if strings.HasSuffix(req.URL.RequestURI(), "git-receive-pack") && (c.denies(OpPush) || repo.Archived) {
		return newResponse(http.StatusForbidden, "text/plain", fmt.Appendf(nil, "Permission to %s.git denied to %s.\n", repo.name, c.Viewer))
	}
	program, err := exec.LookPath("git")
	if err != nil {
		panic(err)
	}

	// CGI needs to know the body's length, and git sends large ones in chunks.
	req = req.Clone(req.Context())
	req.URL.Path, req.TransferEncoding = "/"+rest, nil
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	backend := cgi.Handler{
		Path: program,
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + repo.GitDir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + c.Viewer},
	}
	r := &response{status: http.StatusOK, header: http.Header{}}
	if c.request.Mutation {
		defer c.recordPush(repo, repo.tips())
	}
	backend.ServeHTTP(r, req)
	return r
}

// recordPush logs the branches that moved. A deleted one has no commit.
func (c *call) recordPush(repo *Repo, before map[string]commit) {
	after, either := repo.tips(), maps.Clone(before)
	maps.Copy(either, after)
	for _, branch := range slices.Sorted(maps.Keys(either)) {
		if oid := after[branch].oid; oid != before[branch].oid {
			c.record(Write{Op: OpPush, Repo: repo.name, Target: repo.ID, Place: branch, Body: oid})
		}
	}
}
