package endpoint

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Write is a REST request that changes something.
type Write struct {
	Scope Scope

	// Owner and Name are as the path spells them, and are not validated. Name is
	// set only for a repository. A path that names its target by number has
	// ByID, such as "repositories/123", in place of both.
	Owner, Name string
	ByID        string

	Number int         // the issue or pull request that the path names, or zero
	Admin  AdminAction // empty unless the write needs the grant admin

	OpensPullRequest bool
	OverridesRules   bool // it is the API's form of gh pr merge --admin

	// Branch is set if the write deletes that branch, or forces it to another commit.
	Branch        string
	DeletesBranch bool
}

// IsWriteMethod reports whether GitHub's API takes writes with a method, which
// must be in upper case.
func IsWriteMethod(method string) bool {
	return slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE"}, method)
}

// REST reports whether a request is a write, and says what it changes. The path
// is below the API's root, with its escapes decoded and without a query.
func REST(method, apiPath string, field Fields) (Write, bool) {
	method = strings.ToUpper(method)
	if !IsWriteMethod(method) {
		return Write{}, false
	}
	collection, rest := next(clean(apiPath))
	owner, rest := next(rest)
	var w Write
	switch collection = strings.ToLower(collection); collection {
	case "markdown":
		return Write{}, false // it only renders
	case "repos":
		w.Owner = owner
		w.Name, rest = next(rest)
	case "repositories":
		w.ByID = collection + "/" + owner
	case "orgs":
		return inOrganization(Write{Owner: owner}, method, rest, field), true
	case "organizations":
		return inOrganization(Write{ByID: collection + "/" + owner}, method, rest, field), true
	case "users":
		if kind, _ := next(rest); kind == "projectsV2" {
			return Write{Scope: Board, Owner: owner}, true
		}
		return w, true
	default:
		return w, true
	}
	if method == "POST" && rest == "releases/generate-notes" {
		return Write{}, false // it only drafts a text
	}
	return inRepository(w, method, rest, field), true
}

func inOrganization(w Write, method, resource string, field Fields) Write {
	w.Scope = Organization
	switch kind, rest := next(resource); strings.ToLower(kind) {
	case "":
		if method == "DELETE" {
			w.Admin = DeleteOrganization
		}
	case "repos":
		if rest == "" {
			return Write{} // it makes a new one
		}
	case "projectsv2":
		w.Scope = Board
	case "rulesets":
		w.Admin = changeRuleset(method, rest, field)
	}
	return w
}

func inRepository(w Write, method, resource string, field Fields) Write {
	w.Scope = Repository
	switch kind, rest := next(resource); strings.ToLower(kind) {
	case "forks", "generate":
		return Write{} // the repository is only copied
	case "":
		if method == "DELETE" {
			w.Admin = DeleteRepository
		} else if field("private") == "false" || strings.EqualFold(field("visibility"), "public") {
			w.Admin = PublishRepository
		}
	case "transfer":
		w.Admin = TransferRepository
	case "branches":
		// A branch's name may hold slashes.
		if method == "DELETE" && strings.Contains(rest+"/", "/protection/") {
			w.Admin = RemoveProtection
		}
	case "rulesets":
		w.Admin = changeRuleset(method, rest, field)
	case "issues", "pulls":
		number, action := next(rest)
		if n, err := strconv.ParseUint(number, 10, 31); err == nil {
			w.Number = int(n)
		}
		w.OpensPullRequest = resource == "pulls"
		w.OverridesRules = strings.HasPrefix(action, "merge") && field("bypass_rules") == "true"
	case "git":
		if branch, ok := strings.CutPrefix(rest, "refs/heads/"); ok && (method == "DELETE" || field("force") == "true") {
			w.Branch, w.DeletesBranch = branch, method == "DELETE"
		}
	}
	return w
}

// changeRuleset looks at a write to the ruleset with the given id. A new ruleset has none.
func changeRuleset(method, id string, field Fields) AdminAction {
	if id != "" && (method == "DELETE" || stopsEnforcing(field)) {
		return RemoveProtection
	}
	return ""
}

func stopsEnforcing(field Fields) bool {
	enforcement := strings.ToLower(field("enforcement"))
	return enforcement == "disabled" || enforcement == "evaluate"
}

// clean resolves "." and "..", and drops doubled and outer slashes.
func clean(apiPath string) string { return path.Clean("/" + apiPath)[1:] }

func next(apiPath string) (part, rest string) {
	part, rest, _ = strings.Cut(apiPath, "/")
	return part, rest
}
