package request

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/proxy"
	"gh-safe/internal/text"
)

var commentPath = text.Pattern(`^(?:repos/[^/]+|repositories)/[^/]+/((?:issues|pulls)/comments/\d+)(?:/|$)`)

func (w *Write) readREST(req *http.Request, apiPath string) (writes bool, err error) {
	if proxy.IsRead(req.Method) {
		return false, nil
	}
	if err := checkMethod(req.Method); err != nil {
		return true, err
	}
	// A task for GitHub's own agent is a write to the repository that it works in.
	if strings.HasPrefix(apiPath, "agents/repos/") {
		apiPath = strings.TrimPrefix(apiPath, "agents/")
	}
	query := req.URL.Query()
	meaning, writes := endpoint.REST(req.Method, apiPath, query.Get)
	if !writes {
		return false, nil
	}
	if meaning.Scope != endpoint.Account {
		w.Targets = []Target{{Scope: meaning.Scope, Owner: meaning.Owner, Name: meaning.Name, ByID: meaning.ByID, Number: meaning.Number}}
		w.Targets[0].Comment = text.Submatch(commentPath, apiPath)
	}
	collection, _, _ := strings.Cut(strings.ToLower(apiPath), "/")
	switch collection {
	case "admin", "enterprises", "projects", "scim", "teams":
		return true, fmt.Errorf("a path below /%s names no repository or organization that a grant could cover", collection)
	}

	w.addURL(req.URL)
	w.Admin = needsAdmin(meaning)
	if w.Upload = isUpload(req); w.Upload {
		return true, nil
	}
	content, err := readContent(req)
	if err != nil {
		return true, err
	}
	meaning, _ = endpoint.REST(req.Method, apiPath, content.field)
	w.Admin = cmp.Or(w.Admin, needsAdmin(meaning))

	// These requests are meant to carry a credential, and GitHub shows it to nobody.
	if collection != "applications" && collection != "credentials" {
		isHook := strings.Contains(apiPath+"/", "/hooks/")
		w.addContent(content, func(name string) bool { return isHook && name == "secret" })
	}
	return true, nil
}

func needsAdmin(meaning endpoint.Write) endpoint.AdminAction {
	if meaning.OverridesRules {
		return "merging past the branch's rules"
	}
	return meaning.Admin
}

func isUpload(req *http.Request) bool {
	return strings.HasPrefix(req.URL.Host, "uploads.") || strings.HasPrefix(req.URL.Path, "/api/uploads/")
}

func (w *Write) addURL(u *url.URL) {
	w.Texts = append(w.Texts, u.Path)
	w.addContent(formValue(u.RawQuery), nil)
}

// readContent reads a body as GitHub does: as JSON whatever its Content-Type says.
// Any other body counts both as one text and as a form.
func readContent(req *http.Request) (value, error) {
	body, err := readBody(req)
	if err != nil {
		return value{}, err
	}
	content, err := parseJSON(body)
	if errors.Is(err, errNotJSON) {
		content, err = formValue(string(body)), nil
		content.members = append(content.members, member{value: value{text: string(body)}})
	}
	return content, err
}

func formValue(encoded string) (form value) {
	fields, _ := url.ParseQuery(encoded) // it returns the fields that are well formed
	for name, values := range fields {
		for _, v := range values {
			form.members = append(form.members, member{name, value{text: v}})
		}
	}
	return form
}
