package github

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A page is one page of a connection, read in either direction.
type page[N any] struct {
	Nodes    []N
	PageInfo struct {
		More   bool   // hasNextPage or hasPreviousPage
		Cursor string // endCursor or startCursor
	}
}

// largestPage is the most that GitHub gives at once.
const largestPage = 100

// pageParameter declares the size of a query's pages. After a query has failed,
// the client asks for smaller ones: GitHub gives up on one that takes ten seconds.
const pageParameter = `$pageSize: Int = 100`

// withPageSize returns the query with pages of that size.
func (d document) withPageSize(size int) document {
	return document(strings.Replace(string(d), pageParameter, "$pageSize: Int = "+strconv.Itoa(size), 1))
}

const (
	forward  = ` pageInfo { more: hasNextPage cursor: endCursor } `
	backward = ` pageInfo { more: hasPreviousPage cursor: startCursor } `
)

// A turner fetches the page that lies beyond a cursor.
type turner[N any] func(cursor string) (page[N], error)

type cursorVariables struct {
	ID     string `json:"id"`
	Cursor string `json:"cursor,omitempty"`
}

// pagesOf returns the turner for a connection of the node with the given id.
// Doc takes $id and $cursor, and calls the connection "page".
func pagesOf[N any](ctx context.Context, c *Client, doc document, id string) turner[N] {
	return func(cursor string) (page[N], error) {
		data, err := query[struct{ Node struct{ Page page[N] } }](ctx, c, doc, cursorVariables{id, cursor})
		if err != nil {
			return page[N]{}, err
		}
		return data.Node.Page, nil
	}
}

// pages returns the nodes of p and of each page beyond it. Enough, if not nil,
// can end the reading early.
func (p page[N]) pages(turn turner[N], enough func([]N) bool) ([][]N, error) {
	pages := [][]N{p.Nodes}
	for p.PageInfo.More && (enough == nil || !enough(p.Nodes)) {
		next, err := turn(p.PageInfo.Cursor)
		if err != nil {
			return nil, err
		}
		// Half a list must never pass for the whole.
		if next.Nodes == nil || next.PageInfo.Cursor == p.PageInfo.Cursor {
			return nil, &Outage{cause: errNoData}
		}
		p, pages = next, append(pages, next.Nodes)
	}
	return pages, nil
}

// andLater returns the nodes of p and of every later page.
func (p page[N]) andLater(turn turner[N]) ([]N, error) {
	pages, err := p.pages(turn, nil)
	return slices.Concat(pages...), err
}

// andEarlier returns the nodes of earlier pages and of p, oldest first.
func (p page[N]) andEarlier(turn turner[N], enough func([]N) bool) ([]N, error) {
	pages, err := p.pages(turn, enough)
	slices.Reverse(pages)
	return slices.Concat(pages...), err
}
