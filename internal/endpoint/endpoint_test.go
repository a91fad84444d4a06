package endpoint

import (
	"net/url"
	"strings"
	"testing"
)

func fields(query string) Fields {
	values, _ := url.ParseQuery(query)
	return values.Get
}

func TestREST(t *testing.T) {
	repo := func(w Write) Write {
		w.Scope, w.Owner, w.Name = Repository, "a", "b"
		return w
	}
	for request, want := range map[string]Write{
		"POST /repos/a/b/issues/7/comments":                     repo(Write{Number: 7}),
		"post repos/x/y/../../a//b/./pulls/7/reviews/":          repo(Write{Number: 7}),
		"PATCH repos/a/b/issues/comments/7":                     repo(Write{}),
		"POST repos/a/b/pulls":                                  repo(Write{OpensPullRequest: true}),
		"PUT repos/a/b/contents/releases/generate-notes":        repo(Write{}),
		"PUT repos/a/b/pulls/7/merge-async bypass_rules=true":   repo(Write{Number: 7, OverridesRules: true}),
		"PUT repos/a/b/pulls/7/merge-async bypass_rules=false":  repo(Write{Number: 7}),
		"DELETE repos/a/b":                                      repo(Write{Admin: DeleteRepository}),
		"POST repos/a/b/transfer":                               repo(Write{Admin: TransferRepository}),
		"PATCH repos/a/b private=false":                         repo(Write{Admin: PublishRepository}),
		"PATCH repos/a/b visibility=public":                     repo(Write{Admin: PublishRepository}),
		"PATCH repos/a/b private=true":                          repo(Write{}),
		"DELETE repos/a/b/branches/v/1/protection":              repo(Write{Admin: RemoveProtection}),
		"DELETE repos/a/b/branches/x/protection/enforce_admins": repo(Write{Admin: RemoveProtection}),
		"PUT repos/a/b/branches/main/protection":                repo(Write{}),
		"DELETE repos/a/b/rulesets/3":                           repo(Write{Admin: RemoveProtection}),
		"PUT repos/a/b/rulesets/3 enforcement=disabled":         repo(Write{Admin: RemoveProtection}),
		"POST repos/a/b/rulesets enforcement=disabled":          repo(Write{}),
		"DELETE repos/a/b/git/refs/heads/v/1":                   repo(Write{Branch: "v/1", DeletesBranch: true}),
		"PATCH repos/a/b/git/refs/heads/main force=true":        repo(Write{Branch: "main"}),
		"POST repositories/12/issues/7/comments":                {Scope: Repository, ByID: "repositories/12", Number: 7},
		"PUT orgs/a/actions/secrets/KEY":                        {Scope: Organization, Owner: "a"},
		"DELETE orgs/a":                                         {Scope: Organization, Owner: "a", Admin: DeleteOrganization},
		"DELETE organizations/5/rulesets/3":                     {Scope: Organization, ByID: "organizations/5", Admin: RemoveProtection},
		"POST orgs/a/projectsV2/1/items":                        {Scope: Board, Owner: "a"},
		"POST users/a/projectsV2/1/items":                       {Scope: Board, Owner: "a"},
		"POST repos/a/b/forks":                                  {},
		"POST orgs/a/repos":                                     {},
		"POST gists":                                            {},
	} {
		parts := append(strings.Fields(request), "")
		if got, writes := REST(parts[0], parts[1], fields(parts[2])); !writes || got != want {
			t.Errorf("%s: got %+v (%t), want %+v", request, got, writes, want)
		}
	}
	for _, request := range []string{"GET repos/a/b", "POST markdown/raw", "POST repos/a/b/releases/generate-notes"} {
		method, path, _ := strings.Cut(request, " ")
		if _, writes := REST(method, path, fields("")); writes {
			t.Errorf("%s is taken for a write", request)
		}
	}
}

func TestLocate(t *testing.T) {
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	for address, want := range map[string]string{
		"API.github.com/graphql":           "github.com graphql",
		"uploads.github.com/repos/a/b":     "github.com repos/a/b",
		"ghe.example.com/api/v3/repos/a/b": "ghe.example.com repos/a/b",
		"github.com/a/b":                   "",
		"example.com/api/things":           "",
	} {
		urlHost, urlPath, _ := strings.Cut(address, "/")
		if host, path, ok := Locate(urlHost, "/"+urlPath); ok != (want != "") || ok && host+" "+path != want {
			t.Errorf("%s: got %s %s (%t), want %q", address, host, path, ok, want)
		}
	}
}

func TestMutations(t *testing.T) {
	if IsTarget("cloneTemplateRepository", "repositoryId") || !IsTarget("createIssue", "repositoryId") {
		t.Error("a template is only copied, and an issue's repository is changed")
	}
	if NodeScope("createProjectV2", "Organization") != Board || NodeScope("createIssueType", "Organization") != Organization ||
		NodeScope("requestReviews", "Bot") != Account || NodeScope("addComment", "Issue") != Repository {
		t.Error("a node has the wrong scope")
	}
	if MutationAdmin("updateRepositoryRuleset", fields("enforcement=DISABLED")) != RemoveProtection ||
		MutationAdmin("updateRepositoryRuleset", fields("enforcement=ACTIVE")) != "" {
		t.Error("only turning a ruleset off needs the grant")
	}
}
