package locate

import (
	"cmp"
	"fmt"
	"strings"
)

// A route is the selection that leads from a type of node to its place. It ends in
// a repository's name, the URL of something in a repository, or an owner's login.
type route string

const (
	inRepository route = "repository { nameWithOwner }"
	inDiscussion route = "discussion { " + inRepository + " }"
	ofOwner      route = "owner { ... on Organization { login } ... on User { login } }"
	onBoard      route = "project { " + ofOwner + " }"
)

// usualTypes are on every version of GitHub, so the first query can ask about all
// of them. A query that names a type which the server lacks fails as a whole.
var usualTypes = []string{
	"Repository", "Issue", "PullRequest", "IssueComment",
	"PullRequestReview", "PullRequestReviewComment", "PullRequestReviewThread",
}

// routeOf returns "" for a type that leads nowhere, such as an enterprise or a
// deployment environment. A write to one of those is refused.
func routeOf(typeName string) route {
	switch typeName {
	case "Repository":
		return "nameWithOwner"
	case "Issue", "PullRequest", "IssueComment", "PullRequestReview", "PullRequestReviewComment":
		return "url" // which also gives the number
	case "PullRequestReviewThread":
		return "pullRequest { url }"
	case "BranchProtectionRule", "CheckRun", "CheckSuite", "Commit", "CommitComment", "Deployment", "Discussion",
		"Label", "Milestone", "Ref", "Release", "RepositoryVulnerabilityAlert":
		return inRepository
	case "DiscussionComment":
		return inDiscussion
	case "DiscussionPollOption":
		return "poll { " + inDiscussion + " }"
	case "LinkedBranch":
		return "ref { " + inRepository + " }"
	case "PackageVersion":
		return "package { " + inRepository + " }"
	case "WorkflowRun":
		return "checkSuite { " + inRepository + " }"
	case "RepositoryRuleset":
		return "source { ... on Repository { nameWithOwner } ... on Organization { login } }"

	case "Organization", "User":
		return "login"
	case "Team":
		return "organization { login }"
	case "RepositoryCustomProperty":
		return "source { ... on Organization { login } }"
	case "IpAllowListEntry", "VerifiableDomain":
		return "owner { ... on Organization { login } }"

	case "ProjectV2":
		return ofOwner
	case "ProjectV2Item", "ProjectV2View", "ProjectV2Workflow", "ProjectV2StatusUpdate",
		"ProjectV2Field", "ProjectV2IterationField", "ProjectV2SingleSelectField", "ProjectV2MultiSelectField":
		return onBoard
	case "DraftIssue":
		return "projectsV2(first: 1) { nodes { " + ofOwner + " } }"
	}
	return ""
}

// nodesQuery asks for each node's type, and for the place of those of the given types.
func nodesQuery(types ...string) string {
	var fragments strings.Builder
	for _, name := range types {
		fmt.Fprintf(&fragments, " ... on %s { %s }", name, routeOf(name))
	}
	return "query GhSafeLocate($ids: [ID!]!) { nodes(ids: $ids) { __typename" + fragments.String() + " } }"
}

// A node is GitHub's answer for one step of a route.
type node struct {
	Type                      string `json:"__typename"`
	NameWithOwner, URL, Login string

	Repository, PullRequest, Discussion, Poll, Ref, Package, CheckSuite *node
	Source, Owner, Organization, Project, ProjectsV2, HeadRepository    *node
	Nodes                                                               []*node
}

// end follows the route to its last step.
func (n *node) end() *node {
	next := cmp.Or(n.Repository, n.PullRequest, n.Discussion, n.Poll, n.Ref, n.Package, n.CheckSuite,
		n.Source, n.Owner, n.Organization, n.Project, n.ProjectsV2, n.HeadRepository, cmp.Or(n.Nodes...))
	if next == nil {
		return n
	}
	return next.end()
}
