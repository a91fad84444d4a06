package fakehub

// This file is the git data API. It keeps its objects in the repository's own git
// directory, so the ids are git's and not ours.

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/graph-gophers/graphql-go"
)

type objectID struct {
	SHA string `json:"sha"`
}

// runGit runs git in the repository, with an index file of its own if index is not empty.
func (r *Repo) runGit(index, stdin string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--git-dir", r.GitDir}, args...)...)
	cmd.Env, cmd.Stdin = append(os.Environ(), "GIT_INDEX_FILE="+index), strings.NewReader(stdin)
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (r *Repo) store(kind, content string) (string, error) {
	return r.runGit("", content, "hash-object", "-w", "--no-filters", "--stdin", "-t", kind)
}

// restCreateObject serves POST /repos/OWNER/NAME/git/KIND.
func (c *call) restCreateObject(repo *Repo, kind string, body []byte) *response {
	create, known := map[string]func(*Repo, []byte) (any, error){"blobs": createBlob, "trees": createTree, "commits": c.createCommit}[kind]
	if !known || repo == nil || repo.GitDir == "" {
		return restNotFound()
	}
	if err := c.permit(OpPush, repo); err != nil {
		return restError(http.StatusForbidden, err.Error())
	}
	made, err := create(repo, body)
	if err != nil {
		return restError(http.StatusUnprocessableEntity, err.Error())
	}
	return jsonResponse(http.StatusCreated, made)
}

func createBlob(repo *Repo, body []byte) (any, error) {
	var in struct{ Content, Encoding string }
	err := json.Unmarshal(body, &in)
	content := []byte(in.Content)
	if err == nil && in.Encoding == "base64" {
		content, err = base64.StdEncoding.DecodeString(in.Content)
	}
	if err != nil {
		return nil, err
	}
	id, err := repo.store("blob", string(content))
	return objectID{id}, err
}

func createTree(repo *Repo, body []byte) (any, error) {
	var in struct {
		Base string `json:"base_tree"`
		Tree []struct {
			Path, Mode string
			SHA        json.RawMessage
			Content    *string
		}
	}
	err := json.Unmarshal(body, &in)
	if err != nil {
		return nil, err
	}
	var entries strings.Builder
	for _, e := range in.Tree {
		id := strings.Trim(string(e.SHA), `"`)
		switch {
		case (e.Content == nil) == (e.SHA == nil):
			return nil, fmt.Errorf("must supply either tree.sha or tree.content for %s", e.Path)
		case e.Content != nil:
			if id, err = repo.store("blob", *e.Content); err != nil {
				return nil, err
			}
		case id == "null":
			e.Mode, id = "0", strings.Repeat("0", 40)
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", e.Mode, id, e.Path)
	}

	dir, err := os.MkdirTemp("", "index")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary
	var id string
	for _, args := range [][]string{{"read-tree", in.Base}, {"update-index", "-z", "--index-info"}, {"write-tree"}} {
		if id, err = repo.runGit(filepath.Join(dir, "index"), entries.String(), args...); err != nil {
			return nil, err
		}
	}
	return objectID{id}, nil
}

// createCommit signs only for an app that names no author. The signature is one
// in form only.
func (c *call) createCommit(repo *Repo, body []byte) (any, error) {
	var in struct {
		Tree, Message     string
		Parents           []string
		Author, Committer json.RawMessage
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return nil, err
	}
	var made struct {
		objectID
		Tree         objectID   `json:"tree"`
		Parents      []objectID `json:"parents"`
		Verification struct {
			Verified bool   `json:"verified"`
			Reason   string `json:"reason"`
		} `json:"verification"`
	}
	made.Tree.SHA, made.Verification.Reason = in.Tree, "unsigned"
	object := "tree " + in.Tree + "\n"
	for _, parent := range in.Parents {
		object, made.Parents = object+"parent "+parent+"\n", append(made.Parents, objectID{parent})
	}
	object += fmt.Sprintf("author %s <app@example.com> %d +0000\ncommitter GitHub <noreply@example.com> %[2]d +0000\n", c.Viewer, c.now.Unix())
	if strings.HasSuffix(c.Viewer, "[bot]") && in.Author == nil && in.Committer == nil {
		object += "gpgsig -----BEGIN PGP SIGNATURE-----\n \n made-up\n -----END PGP SIGNATURE-----\n"
		made.Verification.Verified, made.Verification.Reason = true, "valid"
	}
	var err error
	made.SHA, err = repo.store("commit", object+"\n"+strings.TrimRight(in.Message, "\n"))
	return made, err
}

type updateRefsInput struct {
	client
	RepositoryID graphql.ID
	RefUpdates   []struct {
		Name      scalar
		BeforeOid *scalar
		AfterOid  scalar
		Force     bool
	}
}

func (*root) UpdateRefs(ctx context.Context, args struct{ Input updateRefsInput }) (*payload, error) {
	return mutate(ctx, args.Input.client, args.Input.RepositoryID, func(c *call, r *Repo) (*payload, error) {
		if err := c.permit(OpPush, r); err != nil {
			return nil, err
		}
		defer c.recordPush(r, r.tips())
		for _, u := range args.Input.RefUpdates {
			name, to := string(u.Name), string(u.AfterOid)
			update := []string{"update-ref", name, to}
			if u.BeforeOid != nil {
				update = append(update, string(*u.BeforeOid))
			}
			if tip := r.tips()[strings.TrimPrefix(name, "refs/heads/")].oid; tip != "" && !u.Force {
				if _, err := r.runGit("", "", "merge-base", "--is-ancestor", tip, to); err != nil {
					return nil, unprocessable("Update is not a fast forward")
				}
			}
			if _, err := r.runGit("", "", update...); err != nil {
				return nil, unprocessable("A ref update failed for %s", name)
			}
		}
		return &payload{}, nil
	})
}

type convertToDraftInput struct {
	client
	PullRequestID graphql.ID
}

func (*root) ConvertPullRequestToDraft(ctx context.Context, args struct{ Input convertToDraftInput }) (*payload, error) {
	return mutate(ctx, args.Input.client, args.Input.PullRequestID, func(c *call, p *Pull) (*payload, error) {
		if err := c.permit(OpUpdatePull, p.repo); err != nil {
			return nil, err
		}
		if !p.Draft {
			p.Draft = true
			w := p.write(OpUpdatePull, "")
			w.Place = "draft"
			c.record(w)
		}
		return &payload{PullRequest: c.viewPull(p)}, nil
	})
}
