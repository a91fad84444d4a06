// Package request says what an HTTP request to GitHub means: whether it writes,
// what it names as its targets, and what text it carries. It passes no verdict
// and uses no network.
package request

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"gh-safe/internal/endpoint"
)

// A Site is one of the servers of a GitHub host.
type Site struct {
	Host string // as in an [origin.Repo], such as "github.com"
	Role Role
}

// A Role says what a [Site] serves.
type Role int

// The roles.
const (
	Web   Role = iota // git and the web pages; on an Enterprise server, also the API below /api
	API               // only the API
	Gists             // git for gists
)

// A Protocol says in which form a client expects an answer.
type Protocol int

// The protocols.
const (
	REST Protocol = iota
	GraphQL
	Git
)

// A Write is a request that changes something.
type Write struct {
	Host     string
	Protocol Protocol
	Action   string // such as "POST /repos/acme/widgets/issues", "addComment" or "git push"

	// Targets is empty for a write to the user's own account, such as a gist.
	Targets []Target
	Admin   endpoint.AdminAction // empty unless the write needs the grant admin

	Texts  []string // every text that the request holds, decoded
	Files  [][]byte // the content of the files that it commits, decoded
	Upload bool     // the body is a file of any size, and has not been read

	// Preliminary marks a request that changes nothing, but only serves to prepare
	// a write. A refusal here reaches the client before it uploads anything.
	Preliminary bool

	// APIRoot is the URL at which to ask about the targets. It is nil for git.
	APIRoot *url.URL
}

// A Target is something that a write changes, as the request names it. It has
// either NodeID, or ByID, or Owner.
type Target struct {
	NodeID   string
	Mutation string // the one that NodeID is given to

	ByID string // a REST path such as "repositories/12"

	Scope       endpoint.Scope // not yet known for a NodeID
	Owner, Name string
	Number      int // the issue or pull request, or zero

	// Comment is the REST path of a comment, below its repository, such as
	// "issues/comments/12". Only GitHub knows which number that belongs to.
	Comment string
}

// Read returns the write that req makes, or nil if req only reads. An error means
// that req cannot be understood, and so must not be sent. The write is then not
// nil, and says as much as is known.
//
// Read leaves req ready to be sent, with the path that it went by. Only a read is
// left with a GetBody, by which it can be sent again.
func Read(req *http.Request, site Site) (*Write, error) {
	cleaned := path.Clean("/" + req.URL.Path)
	w := &Write{Host: site.Host, Action: req.Method + " " + cleaned}

	var writes bool
	var err error
	if apiPath, isAPI := site.apiPath(cleaned); !isAPI {
		writes, err = w.readWeb(req, site, cleaned[1:])
	} else if w.APIRoot = apiRoot(req.URL, strings.TrimSuffix(cleaned, apiPath)); endpoint.IsGraphQL(apiPath) {
		writes, err = w.readGraphQL(req)
	} else {
		writes, err = w.readREST(req, apiPath)
	}
	if err == nil && req.Header.Get("X-Http-Method-Override") != "" {
		err = errors.New("the header X-HTTP-Method-Override hides the real method; send that method itself")
	}
	if err == nil && !writes {
		return nil, nil
	}
	req.GetBody = nil

	// A server need not resolve ".." as we do, so it does not get to see one.
	if slices.Contains(strings.Split(req.URL.Path, "/"), "..") {
		// Here the dots may be part of a name, such as a label's. To resolve them
		// would send the write to something else.
		if err == nil && strings.Contains(strings.ToUpper(req.URL.RawPath), "%2F") {
			return w, errors.New(`the path has both ".." and an escaped slash, so it can be read in two ways`)
		}
		req.URL.Path, req.URL.RawPath = cleaned, ""
	}
	return w, err
}

// apiPath returns the part of a cleaned path that is below the API's root.
func (s Site) apiPath(cleaned string) (string, bool) {
	if s.Role == Gists {
		return "", false
	}
	// The site is known to be GitHub's, so all that matters is whether there is a root to cut.
	_, below, _ := endpoint.Locate(s.Host, cleaned)
	return below, s.Role == API || below != cleaned[1:]
}

// apiRoot keeps to the server that the client chose, so that its token goes
// nowhere new. Only the server for uploads answers no questions.
func apiRoot(u *url.URL, root string) *url.URL {
	host := u.Host
	if rest, ok := strings.CutPrefix(host, "uploads."); ok {
		host = "api." + rest
	}
	if strings.HasPrefix(root, "/api/") {
		root = "/api/v3/"
	}
	return &url.URL{Scheme: u.Scheme, Host: host, Path: root}
}

func checkMethod(method string) error {
	if !endpoint.IsWriteMethod(method) {
		return fmt.Errorf("%q is not a method of GitHub's API", method)
	}
	return nil
}
