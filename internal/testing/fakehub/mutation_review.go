package fakehub

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/graph-gophers/graphql-go"
)

type reviewInput struct {
	client
	PullRequestID graphql.ID
	CommitOID     *scalar
	Event, Body   *string
	Threads       *[]*draftThread
}

type draftThread struct {
	Path            *string
	Line, StartLine *int32
	Side, StartSide string // both default to RIGHT, each by itself
	Body            string
}

// A review without an event stays pending. The commit is no lock on the head:
// a review of an older one is taken.
func (*root) AddPullRequestReview(ctx context.Context, args struct{ Input reviewInput }) (*payload, error) {
	in := args.Input
	return mutate(ctx, in.client, in.PullRequestID, func(c *call, p *Pull) (*payload, error) {
		body, drafts := valueOr(in.Body, ""), valueOr(in.Threads, nil)
		states := map[string]string{"COMMENT": Commented, "APPROVE": Approved, "REQUEST_CHANGES": ChangesRequested}
		state := cmp.Or(states[valueOr(in.Event, "")], Pending)
		if err := cmp.Or(c.permitText(OpReview, &p.Issue, body), c.checkReview(p, state, body, drafts)); err != nil {
			return nil, err
		}

		review := p.addReview(state, body, p.follow(c.tips), By(c.Viewer), On(string(valueOr(in.CommitOID, ""))))
		w := p.write(OpReview, body)
		w.Place = state
		review.shown = c.record(w)
		for _, draft := range drafts {
			t := &Thread{Path: *draft.Path, Line: int(*draft.Line), Start: int(valueOr(draft.StartLine, 0)), OnLeft: draft.Side == "LEFT", pull: p}
			t.ID, _ = c.newID("PRRT")
			t.addReply(draft.Body, In(review)).shown = review.shown
			p.Threads, c.nodes[t.ID] = append(p.Threads, t), t
		}
		if request := p.request(c.Viewer); request != nil && state != Pending {
			request.settled = true
		}
		return &payload{PullRequestReview: c.viewReview(review)}, nil
	})
}

func (c *call) checkReview(p *Pull, state, body string, drafts []*draftThread) error {
	switch {
	case slices.ContainsFunc(p.Reviews, func(r *Review) bool { return r.State == Pending && c.isViewer(r.Author) }):
		return unprocessable("user_id can only have one pending review per pull request")
	case state == Approved && c.isViewer(p.Author):
		return unprocessable("Can not approve your own pull request")
	case state == ChangesRequested && c.isViewer(p.Author):
		return unprocessable("Can not request changes on your own pull request")
	case (state == Commented || state == ChangesRequested) && strings.TrimSpace(body) == "" && len(drafts) == 0:
		return unprocessable("Body can't be blank")
	case len(drafts) == 0:
		return nil
	}
	files := c.files(p)
	for _, draft := range drafts {
		// One bad anchor rejects them all, and the error does not say which.
		if err := cmp.Or(checkLength(draft.Body), checkAnchor(files, draft)); err != nil {
			return err
		}
	}
	return nil
}

func checkAnchor(files []File, draft *draftThread) error {
	i := slices.IndexFunc(files, func(f File) bool { return f.Path == valueOr(draft.Path, "") })
	if i < 0 {
		return unprocessable("Path could not be resolved")
	}
	end := files[i].hunkOf(draft.Side, int(valueOr(draft.Line, 0)))
	switch {
	case end == 0:
		return unprocessable("Line could not be resolved")
	case draft.StartLine == nil:
		return nil
	case files[i].hunkOf(draft.StartSide, int(*draft.StartLine)) != end:
		return unprocessable("start line must be part of the same hunk as the line")
	case draft.StartSide == draft.Side && *draft.StartLine >= *draft.Line:
		return unprocessable("start line must precede the end line")
	}
	return nil
}
