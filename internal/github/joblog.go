package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"gh-safe/origin"
)

// logTimeout is how long one log may take to arrive.
const logTimeout = 2 * time.Minute

// ReadLog copies the log of a check to w, without holding it in memory. The
// check must have one: see [Check.HasLog]. Unlike the client's other methods,
// ReadLog may be called from several goroutines at once.
//
// The log is raw text that the checked code wrote. It can hold any byte.
func (c *Client) ReadLog(ctx context.Context, repo origin.Repo, check Check, w io.Writer) error {
	address := fmt.Sprintf("%srepos/%s/actions/jobs/%d/logs", c.restURL, repo.FullName(), check.job)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	// GitHub redirects to a signed link. go-gh sends the token to GitHub's own
	// host only, so the storage behind that link does not get it.
	follower := http.Client{Transport: c.http.Transport, Timeout: logTimeout}
	resp, err := follower.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // the URL in the message would be the signed one
	} else if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // only read
	if resp.StatusCode != http.StatusOK {
		return &Rejection{Message: "HTTP " + resp.Status, NotFound: resp.StatusCode == http.StatusNotFound}
	}
	_, err = io.Copy(w, resp.Body)
	return err
}
