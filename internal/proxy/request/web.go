package request

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/proxy"
)

const receivePack = "git-receive-pack"

// Push returns the write that a git push makes. The path is the one in the
// remote's URL, such as "acme/widgets.git".
func Push(site Site, path string) *Write {
	w := &Write{Host: site.Host, Protocol: Git, Action: "git push"}
	w.addRepository(site, path)
	return w
}

// readWeb reads a request that is not for the API. That is mostly git.
func (w *Write) readWeb(req *http.Request, site Site, path string) (writes bool, err error) {
	isPost := req.Method == http.MethodPost
	switch {
	case strings.HasSuffix(path, "/info/refs") && slices.Contains(req.URL.Query()["service"], receivePack):
		*w = *Push(site, strings.TrimSuffix(path, "/info/refs"))
		w.Preliminary = true
		return true, nil
	case proxy.IsRead(req.Method):
		return false, nil
	case strings.HasSuffix(path, "/"+receivePack):
		*w = *Push(site, strings.TrimSuffix(path, "/"+receivePack))
		// Before a large push, git tries its credentials with an empty one.
		w.Preliminary = req.ContentLength == int64(len("0000"))
		return true, nil
	case isPost && (strings.HasSuffix(path, "/git-upload-pack") || strings.HasSuffix(path, "/info/lfs/locks/verify")):
		return false, nil
	case strings.HasPrefix(path, "login/"):
		return false, nil // signing in
	}

	w.addRepository(site, path)
	if site.Role == Web && !strings.Contains(path, "/") {
		return true, errors.New("the path names no repository")
	}
	if w.Upload = req.Method == http.MethodPut && strings.Contains(path, "lfs/"); w.Upload {
		return true, nil
	}
	content, err := readContent(req)
	if err != nil {
		return true, err
	}
	if isPost && strings.HasSuffix(path, "/info/lfs/objects/batch") && content.field("operation") == "download" {
		return false, nil
	}
	w.addURL(req.URL)
	w.addContent(content, nil)
	return true, nil
}

// addRepository adds the repository that a path starts with. A wiki counts as its
// repository, and a gist is no target.
func (w *Write) addRepository(site Site, path string) {
	owner, rest, isRepository := strings.Cut(strings.Trim(path, "/"), "/")
	if site.Role == Gists || !isRepository || owner == "gist" && auth.IsEnterprise(site.Host) {
		return
	}
	name, _, _ := strings.Cut(rest, "/")
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".git"), ".wiki")
	w.Targets = append(w.Targets, Target{Scope: endpoint.Repository, Owner: owner, Name: name})
}
