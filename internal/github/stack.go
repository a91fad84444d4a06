package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"gh-safe/internal/clock"
)

// longestMerge is how long a merge that GitHub runs in the background is followed.
const longestMerge = 2 * time.Minute

// An asyncMerge is GitHub's answer about a merge that it runs in the background.
type asyncMerge struct {
	Status  string `json:"status"` // pending, merged, enqueued or failed
	Details struct {
		Message string `json:"message,omitempty"`
		UUID    string `json:"uuid,omitempty"`
	} `json:"details,omitzero"`
}

// MergeInStack merges a stacked pull request, if its head is still the given commit.
// GitHub takes those only by its asynchronous REST call. That call also merges all of
// [MergeProgress.Below], and uses the merge queue if there is one. The method must be
// empty then, because GitHub takes one only for a direct merge.
func (c *Client) MergeInStack(ctx context.Context, p *Pull, method MergeMethod, head string) Result {
	address := fmt.Sprintf("%srepos/%s/pulls/%d/merge-async", c.restURL, p.Repo.FullName(), p.Number)
	resp, err := c.exchange(ctx, http.MethodPut, address, struct {
		Head   string      `json:"sha"`
		Method MergeMethod `json:"merge_method,omitempty"`
		Bypass bool        `json:"bypass_rules"`
	}{Head: head, Method: method})
	r := Result{Err: err}
	var merge asyncMerge
	if json.Unmarshal(resp.body, &merge) != nil || merge.Status == "" {
		return r
	}
	if err == nil && merge.Details.UUID != "" {
		merge = c.followMerge(ctx, address+"/"+url.PathEscape(merge.Details.UUID), merge)
	}
	merge.Details.UUID = ""             // No id is printed.
	r.Response, _ = json.Marshal(merge) // Plain strings always encode.
	switch {
	case merge.Status == "failed":
		r.Err = &Rejection{Message: merge.Details.Message}
	case merge.Status == "pending" && err != nil:
		r.Err = NewOutage(errors.New("an earlier request to merge it is still pending"))
	}
	return r
}

// followMerge asks about a merge until it has ended, because only this answer says that
// it has failed, and why. If that cannot be learned, it returns what was last known.
func (c *Client) followMerge(ctx context.Context, address string, merge asyncMerge) asyncMerge {
	deadline := time.Now().Add(longestMerge)
	for merge.Status == "pending" && time.Now().Before(deadline) && clock.Sleep(ctx, time.Second) == nil {
		resp, err := c.exchange(ctx, http.MethodGet, address, nil)
		var now asyncMerge
		if err != nil || json.Unmarshal(resp.body, &now) != nil || now.Status == "" {
			break
		}
		merge = now
	}
	return merge
}
