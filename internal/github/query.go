package github

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"gh-safe/internal/exit"
)

// A document is a whole GraphQL query. The tests find every constant of this
// type and validate it against GitHub's schema.
type document string

// An envelope is a GraphQL response whose data has the shape D.
type envelope[D any] struct {
	Data   *D
	Errors []graphqlError
	header http.Header
}

var errNoData = errors.New("the response holds no data")

func post[D any](ctx context.Context, c *Client, doc document, variables any) (envelope[D], error) {
	r, err := c.exchange(ctx, http.MethodPost, c.graphqlURL, struct {
		Query     document `json:"query"`
		Variables any      `json:"variables"`
	}{doc, variables})
	e := envelope[D]{header: r.header}
	if err != nil {
		return e, err
	}
	if err := json.Unmarshal(r.body, &e); err != nil {
		return e, &Outage{cause: err}
	}
	if e.Data == nil && len(e.Errors) == 0 {
		return e, &Outage{cause: errNoData}
	}
	return e, nil
}

// harmless reports whether a query can do without the field that e is about:
// one that a narrow token may not see, or one of nodes(ids:) that is gone.
func (e graphqlError) harmless() bool {
	optional := []string{"parent", "defaultBranchRef", "headRef", "commits", "statusCheckRollup", "requestedReviewer"}
	return e.Type == "FORBIDDEN" && slices.ContainsFunc(optional, e.under) ||
		e.Type == "NOT_FOUND" && e.under("nodes") && len(e.Path) <= 2
}

// query runs doc until it gets an answer.
func query[D any](ctx context.Context, c *Client, doc document, variables any) (*D, error) {
	var data *D
	err := c.retry(ctx, func() error {
		e, err := post[D](ctx, c, doc, variables)
		if err != nil {
			return err
		}
		for _, failure := range e.Errors {
			if e.Data == nil || !failure.harmless() {
				return c.explain(failure, e.header)
			}
		}
		data = e.Data
		return nil
	})
	return data, err
}

// retry repeats a read through outages and rate limits.
func (c *Client) retry(ctx context.Context, read func() error) error {
	const longestPause = 2 * time.Second
	patience := Patience
	for pause := 250 * time.Millisecond; ; {
		began := time.Now()
		err := read()
		if ctx.Err() != nil && err != nil {
			return ctx.Err()
		}
		if limit, ok := errors.AsType[*RateLimit](err); ok {
			if err := c.WaitOut(ctx, limit, &patience); err != nil {
				return err
			}
			continue
		}
		if _, ok := errors.AsType[*Outage](err); !ok {
			return err
		}
		if pause > longestPause {
			return exit.Failed.Errorf("%w", err).Hint("check the connection to %s, then run the command again", c.host)
		}
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
		pause *= 2
		if time.Since(began) >= requestTimeout {
			pause *= 4 // a server that hangs gets fewer tries
		}
	}
}

// A page is one page of a connection, read in either direction.
type page[N any] struct {
	Nodes    []N
	PageInfo struct {
		More   bool   // hasNextPage or hasPreviousPage
		Cursor string // endCursor or startCursor
	}
}

const (
	forward  = ` pageInfo { more: hasNextPage cursor: endCursor } `
	backward = ` pageInfo { more: hasPreviousPage cursor: startCursor } `
)

// following returns the rest of the node's connection whose first page is p,
// one page an element. Doc takes $id and $cursor, and names the connection
// "page". Enough, if not nil, can end the reading early.
func following[N any](ctx context.Context, c *Client, doc document, id string, p page[N], enough func([]N) bool) ([][]N, error) {
	pages := [][]N{p.Nodes}
	for p.PageInfo.More && (enough == nil || !enough(p.Nodes)) {
		data, err := query[struct{ Node *struct{ Page page[N] } }](ctx, c, doc, struct {
			ID     string `json:"id"`
			Cursor string `json:"cursor"`
		}{id, p.PageInfo.Cursor})
		if err != nil {
			return nil, err
		}
		if data.Node == nil || data.Node.Page.PageInfo.Cursor == p.PageInfo.Cursor {
			return nil, &Outage{cause: errNoData}
		}
		p = data.Node.Page
		pages = append(pages, p.Nodes)
	}
	return pages, nil
}

// allAfter returns the nodes of p and of every later page.
func allAfter[N any](ctx context.Context, c *Client, doc document, id string, p page[N]) ([]N, error) {
	pages, err := following(ctx, c, doc, id, p, nil)
	return slices.Concat(pages...), err
}

// allBefore returns the nodes of earlier pages and of p, oldest first.
func allBefore[N any](ctx context.Context, c *Client, doc document, id string, p page[N], enough func([]N) bool) ([]N, error) {
	pages, err := following(ctx, c, doc, id, p, enough)
	slices.Reverse(pages)
	return slices.Concat(pages...), err
}
