package locate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/clock"
	"gh-safe/origin"
)

const (
	requestTimeout = 20 * time.Second
	maxAnswer      = 4 << 20
)

// An api sends reads in the name of one client.
type api struct {
	root     *url.URL
	header   http.Header
	upstream http.RoundTripper
}

type variables struct {
	IDs    []string `json:"ids,omitempty"`
	Owner  string   `json:"owner,omitempty"`
	Name   string   `json:"name,omitempty"`
	Number int      `json:"number,omitempty"`
}

// An answer has the fields of all the answers that this package reads.
type answer struct {
	Data   node
	Errors []struct{ Type, Message string }

	Message  string
	FullName string `json:"full_name"`
	Login    string
	URL      string `json:"html_url"`
}

// A passingError may be gone a moment later.
type passingError struct{ error }

// nodes returns a node for each id, or an error.
func (a api) nodes(ctx context.Context, query string, ids []string) ([]*node, error) {
	return patiently(ctx, func() ([]*node, error) {
		got, err := a.graphQL(ctx, query, variables{IDs: ids})
		if err != nil {
			return nil, fmt.Errorf("the id %s could not be looked up: %w", shown(ids[0]), err)
		}
		missing := slices.Index(got.Data.Nodes, nil)
		if missing < 0 && len(got.Data.Nodes) == len(ids) {
			return got.Data.Nodes, nil
		}
		id := shown(ids[min(max(missing, 0), len(ids)-1)])
		if len(got.Errors) > 0 && got.Errors[0].Type != "NOT_FOUND" {
			return nil, fmt.Errorf("the id %s could not be looked up: %s", id, got.Errors[0].Message)
		}
		// GitHub's reads can lag behind the write that made the node.
		return nil, passingError{fmt.Errorf("GitHub knows nothing with the id %s; take ids from a live query", id)}
	})
}

// nameAt returns the name of the repository or organization at a REST path.
func (a api) nameAt(ctx context.Context, path string) (string, error) {
	got, err := a.get(ctx, path)
	if err == nil && got.FullName+got.Login == "" {
		err = errors.New("the answer has no name")
	}
	if err != nil {
		return "", fmt.Errorf("%s could not be looked up: %w", shown(path), err)
	}
	return cmp.Or(got.FullName, got.Login), nil
}

const (
	nameQuery = "query GhSafeName($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { nameWithOwner } }"
	headQuery = "query GhSafeHead($owner: String!, $name: String!, $number: Int!) " +
		"{ repository(owner: $owner, name: $name) { pullRequest(number: $number) { headRepository { nameWithOwner } } } }"
)

// headOf returns "" if the item is no pull request.
func (a api) headOf(ctx context.Context, item origin.Item) (string, error) {
	got, err := a.graphQL(ctx, headQuery, variables{Owner: item.Repo.Owner, Name: item.Repo.Name, Number: item.Number})
	return got.Data.end().NameWithOwner, err
}

func (a api) currentName(ctx context.Context, repo origin.Repo) (string, error) {
	got, err := patiently(ctx, func() (answer, error) {
		return a.graphQL(ctx, nameQuery, variables{Owner: repo.Owner, Name: repo.Name})
	})
	if err != nil || got.Data.Repository == nil {
		return repo.FullName(), err
	}
	return got.Data.Repository.NameWithOwner, nil
}

func (a api) get(ctx context.Context, path string) (answer, error) {
	return patiently(ctx, func() (answer, error) { return a.send(ctx, http.MethodGet, a.root.Path+path, nil) })
}

func (a api) graphQL(ctx context.Context, query string, v variables) (answer, error) {
	body, err := json.Marshal(struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{query, v})
	if err != nil {
		return answer{}, err
	}
	return a.send(ctx, http.MethodPost, strings.TrimSuffix(a.root.Path, "v3/")+"graphql", body)
}

func (a api) send(ctx context.Context, method, path string, body []byte) (got answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	address := url.URL{Scheme: a.root.Scheme, Host: a.root.Host, Path: path}
	req, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	req.Header = http.Header{
		"Authorization": a.header["Authorization"],
		"Content-Type":  {"application/json"},
		"User-Agent":    {"gh-safe"},
	}
	resp, err := a.upstream.RoundTrip(req)
	if err != nil {
		return answer{}, passingError{err}
	}
	defer resp.Body.Close() //nolint:errcheck // only read

	data, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	if err != nil {
		return answer{}, passingError{err}
	}
	err = json.Unmarshal(data, &got)
	if resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("GitHub answered %d %s", resp.StatusCode, cmp.Or(got.Message, http.StatusText(resp.StatusCode)))
	}
	if resp.StatusCode >= http.StatusInternalServerError {
		err = passingError{err}
	}
	return got, err
}

// patiently tries a read up to three times, for as long as its error may pass.
func patiently[T any](ctx context.Context, read func() (T, error)) (T, error) {
	result, err := read()
	for _, pause := range []time.Duration{300 * time.Millisecond, time.Second} {
		if !errors.As(err, new(passingError)) || clock.Sleep(ctx, pause) != nil {
			break
		}
		result, err = read()
	}
	return result, err
}
