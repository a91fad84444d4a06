package github

// GitHub signs a commit that an App makes through the git data API. The objects
// are on no branch until [Repository.MoveBranch], so making one twice does no harm.

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf8"
)

const (
	// MaxBlob is the most bytes in a file that the git data API takes.
	MaxBlob = 40 << 20

	// GitHub runs out of time on a large tree, so one is built in parts.
	entriesPerTree = 100
	bytesPerTree   = 1 << 20
)

// SignsCommits reports whether GitHub signs the commits that this client makes.
// It does that for the token of an App's installation, which Actions uses too.
func (c *Client) SignsCommits() bool { return strings.HasPrefix(c.token, "ghs_") }

// A TreeChange sets or deletes one path. The path must be UTF-8.
type TreeChange struct {
	Path, Mode string
	Delete     bool
	Blob       string // the id of content that the repository has already
	Content    string // without Blob
}

// A MadeCommit is a commit as GitHub says that it made it.
type MadeCommit struct {
	SHA          string
	Tree         struct{ SHA string }
	Parents      []struct{ SHA string }
	Verification struct {
		Verified bool
		Reason   string
	}
}

type treeEntry struct {
	Path    string          `json:"path"`
	Mode    string          `json:"mode"`
	Type    string          `json:"type"`
	SHA     json.RawMessage `json:"sha,omitempty"` // null deletes
	Content string          `json:"content,omitempty"`
}

// CreateTree makes the tree that base has after the changes, and returns its id.
func (c *Client) CreateTree(ctx context.Context, repo Repository, base string, changes []TreeChange) (string, error) {
	var entries []treeEntry
	size := 0
	for i, change := range changes {
		entry, err := c.treeEntry(ctx, repo, change)
		if err != nil {
			return "", err
		}
		entries, size = append(entries, entry), size+len(entry.Content)
		if len(entries) < entriesPerTree && size < bytesPerTree && i < len(changes)-1 {
			continue
		}
		tree, err := createObject[objectID](ctx, c, repo, "trees", struct {
			Base    string      `json:"base_tree"`
			Entries []treeEntry `json:"tree"`
		}{base, entries})
		if err != nil {
			return "", err
		}
		base, entries, size = tree.SHA, nil, 0
	}
	return base, nil
}

// treeEntry puts small text into the entry itself, because GitHub allows few
// requests that create something.
func (c *Client) treeEntry(ctx context.Context, repo Repository, change TreeChange) (treeEntry, error) {
	entry, content := treeEntry{Path: change.Path, Mode: change.Mode, Type: "blob"}, change.Content
	switch {
	case change.Delete:
		entry.SHA = json.RawMessage("null")
		return entry, nil
	case change.Blob != "":
	case content != "" && len(content) < bytesPerTree && utf8.ValidString(content) && !strings.Contains(content, "\x00"):
		entry.Content = content
		return entry, nil
	default:
		blob, err := createObject[objectID](ctx, c, repo, "blobs", struct {
			Content  []byte `json:"content"`
			Encoding string `json:"encoding"`
		}{[]byte(content), "base64"})
		if err != nil {
			return entry, err
		}
		change.Blob = blob.SHA
	}
	entry.SHA, _ = json.Marshal(change.Blob) // A string always encodes.
	return entry, nil
}

// CreateCommit makes a commit. It names no author, because GitHub would not sign it then.
func (c *Client) CreateCommit(ctx context.Context, repo Repository, tree, parent, message string) (MadeCommit, error) {
	return createObject[MadeCommit](ctx, c, repo, "commits", struct {
		Tree    string   `json:"tree"`
		Parents []string `json:"parents"`
		Message string   `json:"message"`
	}{tree, []string{parent}, message})
}

type objectID struct{ SHA string }

func createObject[Made, Input any](ctx context.Context, c *Client, repo Repository, kind string, input Input) (made Made, err error) {
	err = c.retry(ctx, func() error {
		r, err := c.exchange(ctx, http.MethodPost, c.restURL+"repos/"+repo.FullName()+"/git/"+kind, input)
		var id objectID
		if err == nil && (json.Unmarshal(r.body, &id) != nil || id.SHA == "" || json.Unmarshal(r.body, &made) != nil) {
			return &Outage{cause: errNoData}
		}
		return err
	})
	return made, err
}

// MoveBranch returns the mutation that points a branch at the commit to, and only
// if it is still at from. From is empty for a new branch.
func (r Repository) MoveBranch(branch, from, to string, force bool) Mutation {
	type refUpdate struct {
		Name   string `json:"name"`
		Before string `json:"beforeOid"`
		After  string `json:"afterOid"`
		Force  bool   `json:"force"`
	}
	return newMutation("updateRefs", "clientMutationId", struct {
		RepositoryID string      `json:"repositoryId"`
		Updates      []refUpdate `json:"refUpdates"`
	}{r.id, []refUpdate{{"refs/heads/" + branch, cmp.Or(from, strings.Repeat("0", len(to))), to, force}}}, ignorePayload)
}
