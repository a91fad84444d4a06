package request

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/testing/published"
)

// The mutations that pass without a look-up. They change only the user's own
// account, or make a new repository.
var ownAccount = strings.Fields(`addStar removeStar followOrganization unfollowOrganization changeUserStatus
	createUserList updateUserList deleteUserList updateUserListsForItem createRepository cloneTemplateRepository`)

// The mutations that are always refused, because no input leads to a place.
var alwaysRefused = strings.Fields(`cancelSponsorship createSponsorsListing createSponsorships updatePatreonSponsorability
	updateSponsorshipPreferences deleteIssueType updateIssueType importProject`)

// Each mutation gets an input with every field filled in. The value of a text is
// its own path, so a target shows which field it came from.
func TestEveryMutationIsJudgedOrRefused(t *testing.T) {
	schema := published.Schema(t)
	counts := map[string]int{}
	for _, mutation := range schema.Mutation.Fields {
		if strings.HasPrefix(mutation.Name, "__") {
			continue
		}
		in := &filler{schema: schema}
		query := fmt.Sprintf("mutation { %s(input: %s) { clientMutationId } }", mutation.Name, in.fill("", mutation.Arguments[0].Type))
		w, err := Read(graphQL(query, "null"), api)

		switch {
		case w == nil:
			t.Fatalf("%s is taken for a read", mutation.Name)
		case (err != nil) != slices.Contains(alwaysRefused, mutation.Name):
			t.Errorf("%s: the refusal is %v", mutation.Name, err)
		case err != nil:
			counts["refused"]++
		case (len(w.Targets) == 0) != slices.Contains(ownAccount, mutation.Name):
			t.Errorf("%s has the targets %v", mutation.Name, w.Targets)
		case len(w.Targets) == 0:
			counts["own account"]++
		default:
			counts["judged"]++
			in.checkTargets(t, mutation.Name, w.Targets)
		}
	}
	t.Log(counts)
}

type filler struct {
	schema *ast.Schema
	ids    []string // the paths of the fields whose type is ID
}

func (f *filler) fill(path string, typ *ast.Type) string {
	definition := f.schema.Types[typ.Name()]
	switch {
	case typ.Elem != nil:
		return "[" + f.fill(path, typ.Elem) + "]"
	case definition.Kind == ast.InputObject:
		var fields []string
		for _, field := range definition.Fields {
			fields = append(fields, field.Name+": "+f.fill(path+"."+field.Name, field.Type))
		}
		return "{" + strings.Join(fields, ", ") + "}"
	case definition.Name == "ID":
		f.ids = append(f.ids, path)
	case strings.HasSuffix(path, "Url"), strings.HasSuffix(path, "NameWithOwner"):
		return `"https://github.com/named/by-text"`
	}
	return `"` + path + `"`
}

func (f *filler) checkTargets(t *testing.T, mutation string, targets []Target) {
	for _, target := range targets {
		if target.NodeID != "" && !slices.Contains(f.ids, target.NodeID) {
			t.Errorf("%s: %s is looked up, but is no ID", mutation, target.NodeID)
		}
	}
	for _, path := range f.ids {
		steps := strings.Split(path, ".")
		isTarget := slices.Contains(targets, Target{NodeID: path, Mutation: mutation})
		isListed := !endpoint.IsTarget(mutation, steps[len(steps)-1]) || slices.ContainsFunc(steps, func(step string) bool { return onlyRefers(mutation, step) })
		if !isTarget && !isListed {
			t.Errorf("%s: the ID at %s is passed by accident", mutation, path)
		}
	}
}
