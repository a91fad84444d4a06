package endpoint

import "strings"

// RepositoryField is the input field in which a mutation names a repository as
// OWNER/REPO, where others give an id.
const RepositoryField = "repositoryNameWithOwner"

// IsIDField reports whether GitHub reads the input field of that name as one or
// more node ids. In any other field, such as a body, an id is only text.
func IsIDField(name string) bool {
	name = strings.TrimSuffix(name, "s")
	return name == "id" || name == "inReplyTo" || strings.HasSuffix(name, "Id") && name != "clientMutationId"
}

// IsTarget reports whether a mutation changes what the id in the given field
// names. Otherwise the mutation only copies that thing or refers to it.
func IsTarget(mutation, field string) bool {
	switch mutation {
	case "createRepository", "cloneTemplateRepository", // a new repository
		"addStar", "removeStar", "followOrganization", "unfollowOrganization", "changeUserStatus", // the user's own account
		"createUserList", "updateUserList", "deleteUserList", "updateUserListsForItem":
		return false
	case "addProjectV2ItemById":
		return field != "contentId"
	case "copyProjectV2":
		return field != "projectId"
	case "createPullRequest":
		return field != "headRepositoryId"
	}
	return true
}

// NodeScope returns the scope of a mutation's target, given the target's GraphQL
// type. A type that is not listed here is taken to be in a repository.
func NodeScope(mutation, typeName string) Scope {
	isOwner := typeName == "User" || typeName == "Organization"
	switch {
	case strings.HasPrefix(typeName, "ProjectV2"), typeName == "DraftIssue",
		isOwner && (mutation == "createProjectV2" || mutation == "copyProjectV2"):
		return Board
	case typeName == "Organization", mutation == "updateTeamReviewAssignment":
		return Organization
	}
	switch typeName {
	case "User", "Team", "Bot", "Mannequin", "EnterpriseUserAccount", "App", "Gist", "GistComment", "UserList":
		return Account
	}
	return Repository
}

// MutationAdmin returns what a mutation needs the grant admin for, if anything.
// GraphQL cannot delete, transfer or publish a repository.
func MutationAdmin(mutation string, input Fields) AdminAction {
	if mutation == "deleteBranchProtectionRule" || mutation == "deleteRepositoryRuleset" ||
		mutation == "updateRepositoryRuleset" && stopsEnforcing(input) {
		return RemoveProtection
	}
	return ""
}
