package effect

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/guard/shell"
	"gh-safe/origin"
)

// A request is a call of GitHub's API, by whatever program.
type request struct {
	Write
	method, host, path string

	// Only a few requests need their content, which may be in a file.
	fields func() []field
}

// api follows `gh api`.
func (a *Analysis) api(c *shell.Command, args []string) {
	line := apiFlags.Parse(args)
	if line.Has("help", "h") || len(line.Operands) == 0 {
		return
	}
	r := request{Write: Write{Command: "gh api", Run: c}, method: line.Value("method")}
	if r.method == "" && line.Has("field", "raw-field", "input") {
		r.method = "POST"
	}
	if line.On("silent") {
		r.Silencer = "--silent"
	} else if line.Value("jq") == "empty" {
		r.Silencer = "--jq empty"
	}
	r.host, r.path = auth.NormalizeHostname(cmp.Or(line.Value("hostname"), ghHost(c))), line.Operands[0]
	if strings.Contains(r.path, "://") && !r.locate(r.path) {
		return
	}
	r.fields = func() []field { return apiFields(c, line) }
	a.request(r)
}

// locate takes host and path from a URL, and reports whether it is GitHub's API.
func (r *request) locate(address string) bool {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	authority, path, _ := strings.Cut(address, "/")
	host := strings.ToLower((&url.URL{Host: authority[strings.LastIndex(authority, "@")+1:]}).Hostname())
	r.host, r.path = auth.NormalizeHostname(host), path
	if !auth.IsEnterprise(r.host) {
		return strings.HasPrefix(host, "api.") || strings.HasPrefix(host, "uploads.")
	}
	for _, prefix := range []string{"api/v3/", "api/uploads/", "api/"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			r.path = rest
			return origin.KnownHost(r.host) || prefix == "api/v3/" && strings.HasPrefix(rest, "repos/")
		}
	}
	return false
}

func isGraphQL(path string) bool {
	return strings.Trim(path, "/") == "graphql" || strings.Contains(path, "://") && strings.HasSuffix(path, "/graphql")
}

func (a *Analysis) request(r request) {
	r.method = strings.ToUpper(r.method)
	if !slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, r.method) {
		return
	}
	r.path, _, _ = strings.Cut(r.path, "?")
	// A query shows what an unknown endpoint is.
	if isGraphQL(r.path) || strings.Trim(r.path, "/") == shell.Unknown && valueOf(r.fields(), "query") != "" {
		a.graphQL(r)
	} else {
		a.rest(r)
	}
}

func (a *Analysis) graphQL(r request) {
	m, ok := readMutation(r.fields())
	if !ok {
		return
	}
	for _, id := range m.ids {
		r.addID(id)
	}
	for _, name := range m.repositories {
		r.Targets = append(r.Targets, named(name, r.host)...)
	}
	a.add(r.Write)
}

// rest follows a REST request with a method that writes.
func (a *Analysis) rest(r request) {
	collection, path, _ := strings.Cut(strings.Trim(r.path, "/"), "/")
	owner, path, _ := strings.Cut(path, "/")
	name, resource, _ := strings.Cut(path, "/")
	switch collection {
	case "markdown":
		return // it only renders
	case "repositories": // a number stands in the owner's place
		if _, err := strconv.ParseUint(owner, 10, 64); err == nil {
			r.IDs = []string{"repositories/" + owner}
		}
	case "orgs":
		if name != "repos" { // which makes a new one
			r.Targets = ownedBy(owner, WholeOwner, r.host)
		}
	case "repos":
		// An unknown part may be OWNER/REPO, so the end of the path says more than its parts.
		if strings.HasSuffix(r.path, "/releases/generate-notes") {
			return // it only drafts a text
		}
		r.OpensPullRequest = resource == "pulls"
		if resource != "forks" && resource != "generate" {
			r.Targets = a.pathTarget(r, owner, name)
		}
		if _, branch, ok := strings.Cut(r.path, "/git/refs/heads/"); ok && (r.method == "DELETE" || valueOf(r.fields(), "force") == "true") {
			a.rewrite(a.place(r.Run.Dir), "origin", branch, r.method == "DELETE")
		}
	}
	a.add(r.Write)
}

// pathTarget fills in gh's {owner} and {repo}.
func (a *Analysis) pathTarget(r request, owner, name string) []Target {
	fillsOwner, fillsName := owner == "{owner}" || owner == ":owner", name == "{repo}" || name == ":repo"
	if !fillsOwner && !fillsName || r.Run.Program != "gh" {
		return named(owner+"/"+name, r.host)
	}
	for _, t := range a.ghTarget(r.Run) {
		switch {
		case fillsOwner && fillsName:
			return []Target{t}
		case fillsOwner:
			return named(t.Owner+"/"+name, t.Host)
		default:
			return named(owner+"/"+cmp.Or(t.Name, shell.Unknown), t.Host)
		}
	}
	return nil
}
