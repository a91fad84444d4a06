package fakehub

import (
	"encoding/base64"
	"fmt"
)

const pageLimit = 100

type pageArgs struct {
	First, Last   *int32
	After, Before *string
}

// pager resolves a connection that has no arguments of its own.
type pager[View any] func(pageArgs) (*connection[View], error)

type connection[View any] struct {
	TotalCount int32
	PageInfo   pageInfo
	Nodes      func() (*[]*View, error)
}

type pageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

// paginate cuts a page out of items, and views only what is on it.
func paginate[Item, View any](name string, args pageArgs, items []Item, view func(Item) *View) (*connection[View], error) {
	start, end, err := args.bounds(name, len(items))
	if err != nil {
		return nil, err
	}
	info := pageInfo{HasPreviousPage: start > 0, HasNextPage: end < len(items)}
	if start < end {
		info.StartCursor, info.EndCursor = cursorAt(start), cursorAt(end-1)
	}
	return &connection[View]{int32(len(items)), info, func() (*[]*View, error) {
		if args.First == nil && args.Last == nil {
			return nil, failure("MISSING_PAGINATION_BOUNDARIES",
				"You must provide a `first` or `last` value to properly paginate the `%s` connection.", name)
		}
		views := make([]*View, 0, end-start)
		for _, item := range items[start:end] {
			views = append(views, view(item))
		}
		return &views, nil
	}}, nil
}

func (args pageArgs) bounds(name string, total int) (start, end int, err error) {
	end = total
	if args.After != nil {
		if start, err = indexAt(*args.After); err != nil {
			return 0, 0, err
		}
		start = min(start+1, total)
	}
	if args.Before != nil {
		if end, err = indexAt(*args.Before); err != nil {
			return 0, 0, err
		}
		end = max(start, min(end, total))
	}
	switch {
	case args.First != nil && args.Last != nil:
		err = failure("INVALID_PAGINATION", "Passing both `first` and `last` to paginate the `%s` connection is not supported.", name)
	case args.First != nil:
		end, err = min(end, start+int(*args.First)), checkSize(name, "first", *args.First)
	case args.Last != nil:
		start, err = max(start, end-int(*args.Last)), checkSize(name, "last", *args.Last)
	}
	return start, end, err
}

func checkSize(name, argument string, size int32) error {
	switch {
	case size < 0:
		return failure("INVALID_PAGINATION", "`%s` on the `%s` connection cannot be less than zero.", argument, name)
	case size > pageLimit:
		return failure("EXCESSIVE_PAGINATION",
			"Requesting %d records on the `%s` connection exceeds the `%s` limit of %d records.", size, name, argument, pageLimit)
	}
	return nil
}

func cursorAt(index int) *string {
	return new(base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "cursor:%d", index)))
}

func indexAt(cursor string) (int, error) {
	var index uint32
	decoded, _ := base64.StdEncoding.DecodeString(cursor)
	if _, err := fmt.Sscanf(string(decoded), "cursor:%d", &index); err != nil {
		return 0, failure("INVALID_CURSOR_ARGUMENTS", "`%s` does not appear to be a valid cursor.", cursor)
	}
	return int(index), nil
}

func filter[Item any](items []Item, keep func(Item) bool) []Item {
	kept := make([]Item, 0, len(items))
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
