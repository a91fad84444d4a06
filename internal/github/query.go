package github

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/clock"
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
//
// The list of commits cannot be null, so GitHub nulls the whole pull request with it.
func (e graphqlError) harmless() bool {
	optional := []string{"namesakes", "parent", "defaultBranchRef", "headRef", "commits", "statusCheckRollup", "requestedReviewer"}
	return e.Type == "FORBIDDEN" && slices.ContainsFunc(optional, e.under) && !strings.HasSuffix(e.place(), ".commits") ||
		e.Type == "NOT_FOUND" && e.under("nodes") && len(e.Path) <= 2
}

// spoiler returns the selection to leave out of the query after e, or "". A token
// that may not read one of these loses more of the answer than that field.
func (e graphqlError) spoiler() string {
	switch {
	case e.Type == "INSUFFICIENT_SCOPES": // Without read:org, the mere mention fails the query.
		return teamName
	case e.Type == "FORBIDDEN" && e.under("reactions"): // The field cannot be null, so its parent is.
		return thumbsUpField
	}
	return ""
}

// withoutSpoilers returns the query without the selections that caused the errors.
func (d document) withoutSpoilers(errs []graphqlError) document {
	for _, e := range errs {
		if selection := e.spoiler(); selection != "" {
			d = document(strings.ReplaceAll(string(d), selection, ""))
		}
	}
	return d
}

// query runs doc until it gets an answer.
func query[D any](ctx context.Context, c *Client, doc document, variables any) (*D, error) {
	var data *D
	err := c.retry(ctx, func() error {
		e, err := post[D](ctx, c, doc.withPageSize(c.pageSize), variables)
		for err == nil && doc.withoutSpoilers(e.Errors) != doc {
			doc = doc.withoutSpoilers(e.Errors)
			e, err = post[D](ctx, c, doc.withPageSize(c.pageSize), variables)
		}
		if err != nil {
			return err
		}
		for _, failure := range e.Errors {
			if e.Data == nil || !failure.harmless() {
				if failure.Type == "FORBIDDEN" && len(failure.Path) > 0 {
					failure.Message += " (" + failure.place() + ")" // Only the field tells which permission is missing.
				}
				return c.explain(failure, e.header)
			}
			c.refusedChecks = c.refusedChecks || failure.refusesChecks()
		}
		data = e.Data
		return nil
	})
	return data, err
}

// retry repeats a read through outages and rate limits.
func (c *Client) retry(ctx context.Context, read func() error) error {
	const (
		longestPause = 2 * time.Second
		smallestPage = 10
	)
	var backoff Backoff
	for pause := 250 * time.Millisecond; ; {
		began := time.Now()
		err := read()
		if ctx.Err() != nil && err != nil {
			return ctx.Err()
		}
		if limit, ok := errors.AsType[*RateLimit](err); ok {
			if err := c.WaitOut(ctx, limit, &backoff); err != nil {
				return err
			}
			continue
		}
		outage, ok := errors.AsType[*Outage](err)
		if !ok {
			return err
		}
		if !outage.unsent {
			c.pageSize = max(c.pageSize/2, smallestPage)
		}
		if pause > longestPause {
			return exit.Failed.Errorf("%w", err).Hint("check the connection to %s, then run the command again", c.host)
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return err
		}
		pause *= 2
		if time.Since(began) >= requestTimeout {
			pause *= 4 // a server that hangs gets fewer tries
		}
	}
}
