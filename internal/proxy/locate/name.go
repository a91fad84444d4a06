package locate

import (
	"context"
	"fmt"
	"time"

	"gh-safe/internal/proxy/request"
	"gh-safe/origin"
)

// nameLife is how long a name is remembered. A repository can be renamed in the
// middle of a run.
const nameLife = time.Minute

func (f *Finder) byID(ctx context.Context, path string) (origin.Repo, error) {
	return f.cachedName("GET "+path, func() (string, error) { return f.api.nameAt(ctx, path) })
}

// CurrentName returns the name that a repository has now, after any renaming.
func (f *Finder) CurrentName(ctx context.Context, repo origin.Repo) (origin.Repo, error) {
	if f.write.APIRoot == nil {
		return repo, nil // git's credentials are not for the API
	}
	return f.cachedName("name of "+repo.FullName(), func() (string, error) { return f.api.currentName(ctx, repo) })
}

// Exact returns a place's item with what a REST path leaves open: the repository's
// current name, and the number that a comment belongs to. What GitHub does not
// tell stays as it is.
func (f *Finder) Exact(ctx context.Context, place Place) origin.Item {
	item := place.Item
	if f.write.Protocol != request.REST {
		return item
	}
	if current, err := f.CurrentName(ctx, item.Repo); err == nil {
		item.Repo = current
	}
	if place.comment != "" {
		if got, err := f.api.get(ctx, "repos/"+item.Repo.FullName()+"/"+place.comment); err == nil {
			item.Number = request.NumberIn(got.URL)
		}
	}
	return item
}

// HeadOf returns the repository that a pull request comes from. It returns the zero
// value for any other item, and if GitHub does not tell.
func (f *Finder) HeadOf(ctx context.Context, item origin.Item) origin.Repo {
	if item.Number == 0 || f.write.APIRoot == nil {
		return origin.Repo{}
	}
	key := fmt.Sprintf("head of %s#%d", item.Repo.FullName(), item.Number)
	if head, _ := f.cachedName(key, func() (string, error) { return f.api.headOf(ctx, item) }); head.Name != "" {
		return head
	}
	return origin.Repo{}
}

func (f *Finder) cachedName(key string, ask func() (string, error)) (origin.Repo, error) {
	known, ok := f.recall(key)
	if !ok || time.Since(known.learned) > nameLife {
		name, err := ask()
		if err != nil {
			return origin.Repo{}, err
		}
		known.item.Repo, known.learned = f.repo(name), time.Now()
		f.remember(key, known)
	}
	return known.item.Repo, nil
}
