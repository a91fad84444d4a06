package effect

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/guard/shell"
	"gh-safe/origin"
)

// A request is a call of GitHub's API, by whatever program.
type request struct {
	Write
	method, host, path string

	// Only a write needs its content, which may be in a file.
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
	switch {
	case strings.EqualFold(r.method, "DELETE"): // its answer has no content, and gh still prints an error
	case line.On("silent"):
		r.Silencer = "--silent"
	case line.Value("jq") == "empty":
		r.Silencer = "--jq empty"
	}
	r.host, r.path = auth.NormalizeHostname(cmp.Or(line.Value("hostname"), ghHost(c))), line.Operands[0]
	if strings.Contains(r.path, "://") && !r.locate(r.path) {
		return
	}
	r.fields = sync.OnceValue(func() []field { return apiFields(c, line) })
	a.request(r)
}

// locate takes host and path from a URL, and reports whether it is GitHub's API.
func (r *request) locate(address string) (ok bool) {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	authority, path, _ := strings.Cut(address, "/")
	host := (&url.URL{Host: authority[strings.LastIndex(authority, "@")+1:]}).Hostname()
	r.host, r.path, ok = endpoint.Locate(host, path)
	return ok
}

func isGraphQL(path string) bool {
	return endpoint.IsGraphQL(path) || strings.Contains(path, "://") && strings.HasSuffix(path, "/graphql")
}

func (a *Analysis) request(r request) {
	r.method = strings.ToUpper(r.method)
	if !endpoint.IsWriteMethod(r.method) {
		return
	}
	r.path, _, _ = strings.Cut(r.path, "?")
	// An unknown endpoint is taken for GraphQL if the request has a field named query.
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
	r.Texts = m.texts
	a.administer(m.admin)
	for _, name := range m.repositories {
		r.Targets = append(r.Targets, named(name, r.host)...)
	}
	a.add(r.Write)
}

// rest follows a REST request.
func (a *Analysis) rest(r request) {
	w, writes := endpoint.REST(r.method, withWholeName(r.path), func(name string) string { return valueOf(r.fields(), name) })
	if !writes {
		return
	}
	switch _, id, _ := strings.Cut(w.ByID, "/"); {
	case w.ByID != "":
		if _, err := strconv.ParseUint(id, 10, 64); err == nil {
			r.IDs = []string{w.ByID}
		}
	case w.Scope == endpoint.Organization:
		r.Targets = ownedBy(w.Owner, origin.WholeOwner, r.host)
	case w.Scope == endpoint.Board:
		r.Targets = ownedBy(w.Owner, "", r.host)
	case w.Scope == endpoint.Repository:
		r.Targets = numbered(a.pathTarget(r, w.Owner, w.Name), w.Number)
	}
	r.OpensPullRequest, r.Texts = w.OpensPullRequest, fieldTexts(r.fields())
	if w.OverridesRules {
		a.add(AdminMerge{"bypass_rules"})
	}
	if w.Branch != "" {
		a.rewrite(a.place(r.Run.Dir), "origin", w.Branch, w.DeletesBranch)
	}
	a.administer(w.Admin)
	a.add(r.Write)
}

// withWholeName spells out repos/$REPO/pulls, where one unknown part stands for
// both owner and name. In repos/$OWNER/widgets/pulls, it stands for the owner.
func withWholeName(path string) string {
	rest, ok := strings.CutPrefix(strings.TrimLeft(path, "/"), "repos/"+shell.Unknown+"/")
	resource, _, _ := strings.Cut(rest, "/")
	if ok && slices.Contains([]string{
		"issues", "pulls", "git", "branches", "rulesets", "releases", "transfer", "forks",
		"pages", "subscription", "interaction-limits", "vulnerability-alerts", "automated-security-fixes",
	}, resource) {
		return "repos/" + shell.Unknown + "/" + shell.Unknown + "/" + rest
	}
	return path
}

func (a *Analysis) administer(action endpoint.AdminAction) {
	if action != "" {
		a.add(Administer{action})
	}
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
