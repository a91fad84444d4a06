package fakehub

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/graph-gophers/graphql-go"
)

type mergeInput struct {
	client
	PullRequestID   graphql.ID
	ExpectedHeadOid *scalar
	MergeMethod     string
}

// checkMerge is as lax as GitHub is with an administrator, whom a rule of the base
// does not stop. Without an expected head, it takes whichever commit is there.
func (c *call) checkMerge(op Op, p *Pull, expected string) error {
	if err := c.permit(op, p.repo); err != nil {
		return err
	}
	switch {
	case p.State != "OPEN" || p.Draft || p.MergeState == "DIRTY":
		return unprocessable("Pull Request is not mergeable")
	case expected != "" && expected != p.follow(c.tips).oid:
		return unprocessable("Head branch was modified. Review and try the merge again.")
	case p.BaseMoves > 0:
		p.BaseMoves--
		return unprocessable("Base branch was modified. Review and try the merge again.")
	}
	return nil
}

// merge ends the pull request. It does not move the base branch.
func (c *call) merge(p *Pull, method string) {
	w := p.write(OpMerge, p.follow(c.tips).oid)
	w.Place = strings.ToLower(method)
	p.State, p.mergeShown = "MERGED", c.record(w)
}

func (c *call) enqueue(p *Pull) {
	p.Queued, p.mergeShown = true, c.record(p.write(OpEnqueue, p.follow(c.tips).oid))
}

func (*root) MergePullRequest(ctx context.Context, args struct{ Input mergeInput }) (*payload, error) {
	in := args.Input
	return mutate(ctx, in.client, in.PullRequestID, func(c *call, p *Pull) (*payload, error) {
		if len(p.Stack) > 0 {
			return nil, unprocessable("This pull request is part of a stack and cannot be merged this way.")
		}
		if err := c.checkMerge(OpMerge, p, string(valueOr(in.ExpectedHeadOid, ""))); err != nil {
			return nil, err
		}
		c.merge(p, in.MergeMethod)
		return &payload{PullRequest: c.viewPull(p)}, nil
	})
}

type queueEntryView struct{ Position int32 }

func (*root) EnqueuePullRequest(ctx context.Context, args struct{ Input mergeInput }) (*payload, error) {
	in := args.Input
	return mutate(ctx, in.client, in.PullRequestID, func(c *call, p *Pull) (*payload, error) {
		if !p.HasQueue || p.Queued || p.MergeState == "BLOCKED" {
			return nil, unprocessable("The pull request cannot be added to a merge queue.")
		}
		if err := c.checkMerge(OpEnqueue, p, string(valueOr(in.ExpectedHeadOid, ""))); err != nil {
			return nil, err
		}
		c.enqueue(p)
		return &payload{MergeQueueEntry: &queueEntryView{1}}, nil
	})
}

// restMergeAsync also merges the open pull requests below p in its stack.
func (c *call) restMergeAsync(p *Pull, body []byte) *response {
	var input struct {
		SHA    string `json:"sha"`
		Method string `json:"merge_method"`
	}
	if json.Unmarshal(body, &input) != nil {
		return restError(http.StatusBadRequest, "Problems parsing JSON")
	}
	if err := c.checkMerge(OpMerge, p, input.SHA); err != nil {
		return restError(http.StatusUnprocessableEntity, err.Error())
	}
	if p.HasQueue && input.Method != "" {
		return restError(http.StatusUnprocessableEntity, "merge_method is only supported for direct merges")
	}
	accepted := jsonResponse(http.StatusAccepted, asyncMerge{"pending", asyncDetails{UUID: mergeUUID}})
	if p.MergeFailure != "" {
		return accepted
	}
	for _, below := range append(slices.Clone(p.Stack[:max(slices.Index(p.Stack, p), 0)]), p) {
		if below.State == "OPEN" && below.HasQueue {
			c.enqueue(below)
		} else if below.State == "OPEN" {
			c.merge(below, input.Method)
		}
	}
	return accepted
}

const mergeUUID = "00000000-0000-4000-8000-000000000001"

type asyncMerge struct {
	Status  string       `json:"status"`
	Details asyncDetails `json:"details"`
}

type asyncDetails struct {
	Message string `json:"message,omitempty"`
	UUID    string `json:"uuid,omitempty"`
}

// restMergeResult is the only place that tells of an asynchronous merge's failure.
func (c *call) restMergeResult(p *Pull) *response {
	result := asyncMerge{"pending", asyncDetails{UUID: mergeUUID}}
	switch {
	case p.MergeFailure != "":
		result = asyncMerge{"failed", asyncDetails{Message: p.MergeFailure}}
	case !c.sees(p.mergeShown):
	case p.Queued:
		result = asyncMerge{Status: "enqueued"}
	default:
		result = asyncMerge{Status: "merged"}
	}
	return jsonResponse(http.StatusOK, result)
}

// shownState is the state that lagging queries see.
func (c *call) shownState(p *Pull) string {
	if p.State == "MERGED" && !c.sees(p.mergeShown) {
		return "OPEN"
	}
	return p.State
}

func (v *pullView) IsMergeQueueEnabled() bool { return v.pull.HasQueue }
func (v *pullView) IsInMergeQueue() bool      { return v.pull.Queued && v.call.sees(v.pull.mergeShown) }

func (v *pullView) MergeCommit() *commitView {
	if v.State != "MERGED" {
		return nil
	}
	return v.call.viewCommit(v.pull.repo, v.pull.head)
}

type stackEntryView struct {
	Position    int32
	PullRequest *pullView
}

type stackView struct{ Entries pager[stackEntryView] }

func (v *pullView) StackEntry() *stackEntryView {
	if i := slices.Index(v.pull.Stack, v.pull); i >= 0 {
		return &stackEntryView{int32(i + 1), v}
	}
	return nil
}

func (e *stackEntryView) Stack() *stackView {
	v := e.PullRequest
	return &stackView{func(args pageArgs) (*connection[stackEntryView], error) {
		return paginate("entries", args, v.pull.Stack, func(p *Pull) *stackEntryView { return v.call.viewPull(p).StackEntry() })
	}}
}
