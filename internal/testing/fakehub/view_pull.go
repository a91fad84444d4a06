package fakehub

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type postView struct {
	ID, URL, CreatedAt scalar
	FullDatabaseID     *scalar
	Body               string
	Author             *actorView
	ViewerDidAuthor    bool
	IsMinimized        bool
	AuthorAssociation  string
	LastEditedAt       *scalar
	Reactions          func(reactionsArgs) (*connection[reactionView], error)
}

func (c *call) viewPost(p *Post, repo *Repo, url string) postView {
	return postView{
		ID: scalar(p.ID), URL: scalar(url), CreatedAt: dateTime(p.Created),
		FullDatabaseID: new(scalar(strconv.FormatInt(p.databaseID, 10))),
		Body:           c.bodyOf(p), Author: viewActor(p.Author), ViewerDidAuthor: c.isViewer(p.Author),
		AuthorAssociation: repo.association(p.Author), LastEditedAt: p.lastEditedAt(), Reactions: c.viewReactions(p), IsMinimized: p.Minimized,
	}
}

func (c *call) viewIssueComment(m *Comment) *postView {
	return new(c.viewPost(&m.Post, m.issue.repo, m.url()))
}

type issueView struct {
	postView
	Number       int32
	Title, State string
	Locked       bool
	Repository   *repoView
	Comments     pager[postView]
}

func (c *call) viewIssue(i *Issue) *issueView {
	return &issueView{
		postView: c.viewPost(&i.Post, i.repo, i.url()),
		Number:   int32(i.Number), Title: i.Title, State: i.State, Locked: i.Locked, Repository: c.viewRepo(i.repo),
		Comments: func(args pageArgs) (*connection[postView], error) {
			return paginate("comments", args, filter(i.withDeleted(nil), c.seesComment), c.viewIssueComment)
		},
	}
}

type pullView struct {
	issueView
	IsDraft, IsCrossRepository     bool
	HeadRefName, BaseRefName       string
	HeadRepository, BaseRepository *repoView
	ChangedFiles                   int32

	call *call
	pull *Pull
}

func (c *call) viewPull(p *Pull) *pullView {
	issue := c.viewIssue(&p.Issue)
	issue.State = c.shownState(p)
	return &pullView{
		issueView: *issue,
		IsDraft:   p.Draft, IsCrossRepository: p.HeadRepo != p.repo, HeadRefName: p.Branch, BaseRefName: p.Base,
		HeadRepository: c.viewRepo(p.HeadRepo), BaseRepository: c.viewRepo(p.repo),
		ChangedFiles: int32(max(p.ChangedFiles, len(p.Files))), call: c, pull: p,
	}
}

func (v *pullView) head() commit {
	if v.call.now.Before(v.pull.staleUntil) {
		return v.pull.stale
	}
	return v.pull.follow(v.call.tips)
}

func (v *pullView) HeadRefOid() scalar { return scalar(v.head().oid) }
func (v *pullView) BaseRefOid() scalar { return scalar(v.call.tips(v.pull.repo)[v.pull.Base].oid) }
func (v *pullView) HeadRef() *refView  { return v.call.viewRef(v.pull.HeadRepo, v.pull.Branch) }
func (v *pullView) BaseRef() *refView  { return v.call.viewRef(v.pull.repo, v.pull.Base) }

func (v *pullView) HeadRepositoryOwner() *actorView {
	if v.HeadRepository == nil {
		return nil
	}
	return v.HeadRepository.Owner
}

type pullCommitView struct{ Commit *commitView }

// Commits holds the head alone, unless more are asked for and git has them.
func (v *pullView) Commits(args pageArgs) (*connection[pullCommitView], error) {
	if err := v.call.mayRead(Commits); err != nil {
		return nil, err
	}
	commits := []commit{v.head()}
	if valueOr(args.Last, 0) > 1 {
		commits = append(v.call.earlierCommits(v.pull, v.head().oid), commits...)
	}
	return paginate("commits", args, commits, func(c commit) *pullCommitView {
		return &pullCommitView{v.call.viewCommit(v.pull.repo, c)}
	})
}

// ReviewDecision goes by each reviewer's latest verdict. A stranger's does not count.
func (v *pullView) ReviewDecision() (decision *string) {
	verdicts := map[string]string{}
	for _, review := range v.pull.Reviews {
		if review.State != Pending && review.State != Commented && v.pull.repo.roles[strings.ToLower(review.Author)] != "none" {
			verdicts[review.Author] = review.State
		}
	}
	for _, verdict := range verdicts {
		switch verdict {
		case ChangesRequested:
			return &verdict
		case Approved:
			decision = &verdict
		}
	}
	return decision
}

func (v *pullView) ReviewThreads(args pageArgs) (*connection[threadView], error) {
	return paginate("reviewThreads", args, filter(v.pull.Threads, v.call.seesThread), v.call.viewThread)
}

type reviewsArgs struct {
	pageArgs
	States *[]string
	Author *string
}

func (v *pullView) Reviews(args reviewsArgs) (*connection[reviewView], error) {
	reviews := filter(v.pull.Reviews, func(r *Review) bool {
		return v.call.seesReview(r) &&
			(args.States == nil || slices.Contains(*args.States, r.State)) &&
			(args.Author == nil || strings.EqualFold(*args.Author, r.Author))
	})
	return paginate("reviews", args.pageArgs, reviews, v.call.viewReview)
}

func (v *pullView) ReviewRequests(args pageArgs) (*connection[requestView], error) {
	pending := filter(v.pull.requests, func(r *reviewRequest) bool { return v.call.sees(r.shown) && !r.settled })
	return paginate("reviewRequests", args, pending, viewRequest)
}

type timelineArgs struct {
	pageArgs
	ItemTypes *[]string
}

// TimelineItems holds review requests alone.
func (v *pullView) TimelineItems(args timelineArgs) (*connection[requestView], error) {
	events := filter(v.pull.requests, func(r *reviewRequest) bool { return v.call.sees(r.shown) })
	return paginate("timelineItems", args.pageArgs, events, viewRequest)
}

// A requestView resolves both ReviewRequest and ReviewRequestedEvent.
type requestView struct {
	ID, CreatedAt     scalar
	RequestedReviewer *actorView
}

func viewRequest(r *reviewRequest) *requestView {
	return &requestView{scalar(r.ID), dateTime(r.Created), viewActor(r.Author)}
}

func (v *requestView) ToReviewRequestedEvent() (*requestView, bool) { return v, true }

type threadView struct {
	ID                                                   scalar
	Path                                                 string
	DiffSide, SubjectType                                string
	Line, OriginalLine, StartLine, OriginalStartLine     *int32
	IsResolved, IsOutdated                               bool
	ViewerCanReply, ViewerCanResolve, ViewerCanUnresolve bool
	ResolvedBy                                           *actorView
	PullRequest                                          func() *pullView
	Repository                                           func() *repoView
	Comments                                             pager[reviewCommentView]
}

func (c *call) viewThread(t *Thread) *threadView {
	resolved := t.Resolved
	if !c.sees(t.shown) {
		resolved = t.wasResolved
	}
	can := func(op Op) bool { return c.HideDenials || c.permit(op, t.pull.repo) == nil }
	v := &threadView{
		ID: scalar(t.ID), Path: t.Path, OriginalLine: orNull(int32(t.Line - t.Moved)), IsResolved: resolved, IsOutdated: t.Outdated,
		ViewerCanReply:     can(OpReply) && !t.pull.Locked,
		ViewerCanResolve:   can(OpResolve) && !resolved,
		ViewerCanUnresolve: can(OpUnresolve) && resolved,
		PullRequest:        func() *pullView { return c.viewPull(t.pull) },
		Repository:         func() *repoView { return c.viewRepo(t.pull.repo) },
		Comments:           c.reviewComments(t.pull.withDeleted(t)),
	}
	if v.DiffSide = "RIGHT"; t.Start != 0 {
		v.OriginalStartLine = new(int32(t.Start - t.Moved))
	}
	if t.OnLeft {
		v.DiffSide = "LEFT"
	}
	if strings.HasSuffix(c.Viewer, "[bot]") { // An App is told no, whatever it may do.
		v.ViewerCanResolve, v.ViewerCanUnresolve = false, false
	}
	if resolved && t.Resolver != "" && !strings.HasSuffix(t.Resolver, "[bot]") { // The field can hold only a user.
		v.ResolvedBy = viewActor(t.Resolver)
	}
	if !t.Outdated {
		v.Line, v.StartLine = orNull(int32(t.Line)), orNull(int32(t.Start))
	}
	if v.SubjectType = "LINE"; t.Line == 0 { // GitHub gives a whole file the line 1.
		v.SubjectType, v.Line, v.OriginalLine = "FILE", new(int32(1)), new(int32(1))
	}
	return v
}

func (c *call) reviewComments(comments []*Comment) pager[reviewCommentView] {
	return func(args pageArgs) (*connection[reviewCommentView], error) {
		return paginate("comments", args, filter(comments, c.seesComment), c.viewReviewComment)
	}
}

type reviewCommentView struct {
	postView
	State, DiffHunk   string
	ReplyTo           *reviewCommentView
	PullRequestReview *reviewView
}

func (c *call) viewReviewComment(m *Comment) *reviewCommentView {
	v := &reviewCommentView{postView: c.viewPost(&m.Post, m.issue.repo, m.url()), State: "SUBMITTED", DiffHunk: m.thread.Hunk}
	if m.pending() {
		v.State = Pending
	}
	if thread := m.thread.Comments; len(thread) > 0 && thread[0] != m {
		v.ReplyTo = c.viewReviewComment(thread[0])
	}
	if m.review != nil {
		v.PullRequestReview = c.viewReview(m.review)
	}
	return v
}

type reviewView struct {
	postView
	State       string
	SubmittedAt *scalar
	Commit      *commitView
	Comments    pager[reviewCommentView]

	AuthorCanPushToRepository bool
}

func (c *call) viewReview(r *Review) *reviewView {
	v := &reviewView{
		postView: c.viewPost(&r.Post, r.pull.repo, fmt.Sprintf("%s#pullrequestreview-%d", r.pull.url(), r.databaseID)),
		State:    r.State,
		Commit:   c.viewCommit(r.pull.repo, commit{r.commit, r.Created}),
		Comments: c.reviewComments(r.comments),

		AuthorCanPushToRepository: slices.Contains([]string{"write", "maintain", "admin"}, r.pull.repo.roles[strings.ToLower(r.Author)]),
	}
	if r.State != Pending {
		v.SubmittedAt = new(dateTime(cmp.Or(r.submitted, r.Created)))
	}
	return v
}
