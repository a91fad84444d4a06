package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// MaxChangedFiles is the most files that GitHub lists for a pull request.
const MaxChangedFiles = 3000

const filesPerPage = 100

// A ChangedFile is one file of a pull request's diff.
type ChangedFile struct {
	Path         string `json:"filename"`
	PreviousPath string `json:"previous_filename"` // if it was renamed
	Patch        string `json:"patch"`             // empty for a binary or very large file
}

// ChangedFiles returns a pull request's diff, which only the REST API has. It
// stops reading once it has every one of the wanted paths.
func (c *Client) ChangedFiles(ctx context.Context, p *Pull, wanted []string) ([]ChangedFile, error) {
	// The first page is all that most pull requests have. A later page takes
	// GitHub as long as the first, so they are asked for side by side.
	const sideBySide = 10
	missing := map[string]bool{}
	for _, path := range wanted {
		missing[path] = true
	}
	var files []ChangedFile
	for count := 1; len(missing) > 0 && len(files) < MaxChangedFiles; count = sideBySide {
		pages, err := c.filePages(ctx, p, len(files)/filesPerPage+1, min(count, (MaxChangedFiles-len(files))/filesPerPage))
		if err != nil {
			return nil, err
		}
		for _, page := range pages {
			files = append(files, page...)
			if len(page) != filesPerPage {
				return files, nil
			}
			for _, file := range page {
				delete(missing, file.Path)
			}
		}
	}
	return files, nil
}

// filePages tries each page once, side by side. It then retries those that
// failed one at a time, so that a rate limit is waited out only once.
func (c *Client) filePages(ctx context.Context, p *Pull, first, count int) ([][]ChangedFile, error) {
	pages := make([][]ChangedFile, count)
	// The client is not for concurrent use, and it keeps to one connection.
	if shared, err := c.newHTTPClient(c.transport); err == nil && count > 1 {
		var wg sync.WaitGroup
		for i := range pages {
			own := *c
			own.http = shared
			wg.Go(func() { pages[i], _ = own.filePage(ctx, p, first+i) })
		}
		wg.Wait()
	}
	for i := range pages {
		if pages[i] != nil {
			continue
		}
		if err := c.retry(ctx, func() (err error) {
			pages[i], err = c.filePage(ctx, p, first+i)
			return err
		}); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

func (c *Client) filePage(ctx context.Context, p *Pull, page int) ([]ChangedFile, error) {
	url := fmt.Sprintf("%srepos/%s/pulls/%d/files?per_page=%d&page=%d", c.restURL, p.Repo.FullName(), p.Number, filesPerPage, page)
	r, err := c.exchange(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	var files []ChangedFile
	if json.Unmarshal(r.body, &files) != nil || files == nil {
		return nil, &Outage{cause: errNoData}
	}
	return files, nil
}
