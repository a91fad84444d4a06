package request

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"gh-safe/internal/endpoint"
	"gh-safe/origin"
)

// maxTargets bounds the look-ups that one request can cause.
const maxTargets = 1000

func (w *Write) addMutations(calls []call) error {
	var names []string
	named := map[string]bool{}
	for _, c := range calls {
		if !named[c.name] {
			names, named[c.name] = append(names, c.name), true
		}
	}
	w.Action = strings.Join(names, ", ")

	added := map[Target]bool{}
	for _, c := range calls {
		targets, err := c.targets(w.Host)
		if err != nil {
			return err
		}
		for _, target := range targets {
			if !added[target] {
				w.Targets, added[target] = append(w.Targets, target), true
			}
		}
		if len(w.Targets) > maxTargets {
			return fmt.Errorf("the request names more than %d targets; send it in parts", maxTargets)
		}
		input, _ := c.arguments.get("input")
		w.Admin = cmp.Or(w.Admin, endpoint.MutationAdmin(c.name, input.field))
		// A migration is meant to carry the credentials of its source.
		w.addContent(c.arguments, func(name string) bool {
			return name == "accessToken" || name == "githubPat" || name == "sourceAccessToken"
		})
	}
	return nil
}

// targets goes by the names of the input's fields, so it also understands a
// mutation that is newer than this program. One that names no target is an error,
// unless it is known to concern only the user's own account.
func (c call) targets(host string) (targets []Target, err error) {
	for field, text := range c.arguments.leaves(func(field string) bool { return onlyRefers(c.name, field) }) {
		switch {
		case field == endpoint.RepositoryField || field == "subIssueUrl":
			repo, err := origin.Parse(text, host)
			if err != nil || repo.Host != host {
				return nil, fmt.Errorf("the %s of %s is not a repository on %s", field, c.name, host)
			}
			targets = append(targets, Target{Scope: endpoint.Repository, Owner: repo.Owner, Name: repo.Name, Number: NumberIn(text)})
		case endpoint.IsIDField(field) && endpoint.IsTarget(c.name, field):
			targets = append(targets, Target{NodeID: text, Mutation: c.name})
		}
	}
	if len(targets) == 0 && endpoint.IsTarget(c.name, "id") {
		return nil, fmt.Errorf("%s names nothing that leads to a repository or an organization", c.name)
	}
	return targets, nil
}

// NumberIn returns the number in the URL of an issue or pull request, or zero.
func NumberIn(address string) int {
	_, rest, _ := origin.ParseURL(address)
	digits, _ := origin.ItemIn(rest)
	number, _ := strconv.Atoi(digits)
	return number
}

// onlyRefers reports whether a mutation leaves unchanged whatever an input field,
// or anything below that field, names. Ids there are not looked up.
func onlyRefers(mutation, field string) bool {
	switch field {
	case "userIds", "botIds", "teamIds", "teamId", "appId", "actorId", "actorIds", "assigneeIds", "excludedTeamMemberIds",
		"pushActorIds", "bypassForcePushActorIds", "bypassPullRequestActorIds", "reviewDismissalActorIds",
		"collaborators", "reviewers", "sponsorId", "sponsorableId":
		return true // people, teams and apps
	case "duplicateIssueId", "canonicalId", "blockingIssueId", "relatedIssueId", "afterId", "beforeId":
		return true // another issue or item, such as a duplicate's original
	case "labelId", "labelIds", "milestoneId", "categoryId", "environmentIds", "statusId", "issueTypeId", "issueFieldId",
		"issueField", "issueFields", "suggestions", "visibleFieldIds":
		return true // choices that the target's own repository or owner offers
	case "rules", "conditions", "value", "singleSelectOptions", "multiSelectOptions", "iterationConfiguration",
		"externalId", "enterpriseRoleDatabaseId", "repositoryRoleDatabaseId":
		return true // settings, in which most ids are not node ids
	case "fieldId":
		return !strings.HasSuffix(mutation, "Field")
	case "sourceId":
		return mutation == "startRepositoryMigration"
	}
	return false
}
