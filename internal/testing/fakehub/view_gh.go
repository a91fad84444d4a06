package fakehub

import "strings"

// The fields in this file are here because gh's own commands ask for them. The hub
// keeps no state for them, so each has the value that a new repository has.

func (*repoView) DatabaseID() *int32        { return nil }
func (*repoView) Description() *string      { return nil }
func (*repoView) HasIssuesEnabled() bool    { return true }
func (*repoView) HasWikiEnabled() bool      { return true }
func (*repoView) MergeCommitAllowed() bool  { return true }
func (*repoView) RebaseMergeAllowed() bool  { return true }
func (*repoView) SquashMergeAllowed() bool  { return true }
func (*repoView) ViewerPermission() *string { return new("WRITE") }

func (v *repoView) SSHURL() scalar { return scalar("git@github.com:" + v.NameWithOwner + ".git") }

func (*actorView) Name() *string { return nil }

func (a *actorView) Organization() *actorView {
	login, _, _ := strings.Cut(a.CombinedSlug, "/")
	return &actorView{Login: login}
}

func (*postView) IncludesCreatedEdit() bool             { return false }
func (*postView) MinimizedReason() *string              { return nil }
func (*postView) ReactionGroups() *[]*reactionGroupView { return nil }

type reactionGroupView struct {
	Content string
	Users   *connection[actorView]
}

func (*pullView) Milestone() *milestoneView { return nil }

func (*pullView) Labels(args pageArgs) (*connection[labelView], error) {
	return paginate[string, labelView]("labels", args, nil, nil)
}

func (*pullView) AssignedActors(args pageArgs) (*connection[actorView], error) {
	return paginate("assignedActors", args, nil, viewActor)
}

type milestoneView struct {
	Number      int32
	Title       string
	Description *string
	DueOn       *scalar
}

type labelView struct {
	ID          scalar
	Name, Color string
	Description *string
}
