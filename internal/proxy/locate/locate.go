// Package locate asks GitHub where the targets of a write are: in which
// repository, or with which owner. It passes no verdict.
//
// It asks with the credentials of the request that names the targets, and it asks
// about each id only once.
package locate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/proxy/request"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

// A Place is where a target is. Unless its scope is a repository, the item's
// repository has the name [origin.WholeOwner].
type Place struct {
	Scope endpoint.Scope
	origin.Item

	comment string // see [request.Target]
}

// A Cache remembers GitHub's answers. The zero value is ready, and it is safe for
// concurrent use.
type Cache struct {
	mu    sync.Mutex
	known map[cacheKey]fact
}

// maxKnown keeps a long session's memory flat.
const maxKnown = 10_000

// A cacheKey includes the credentials, so that one token never learns what only
// another may see.
type cacheKey struct {
	asker [sha256.Size]byte
	id    string
}

// A fact is what GitHub said about an id. Its repository has no name if the id
// leads to an owner, and no owner either if it leads nowhere or was not followed.
type fact struct {
	typeName string
	item     origin.Item
	learned  time.Time
}

// A Finder looks up the targets of one write.
type Finder struct {
	cache *Cache
	write *request.Write
	api   api
	asker [sha256.Size]byte
}

// Finder returns a finder for w. Header is that of w's request.
func (c *Cache) Finder(w *request.Write, header http.Header, upstream http.RoundTripper) *Finder {
	return &Finder{c, w, api{w.APIRoot, header, upstream}, sha256.Sum256([]byte(w.Host + " " + header.Get("Authorization")))}
}

// Places returns the place of every target that is not the user's own account. It
// fails if any of them cannot be found.
func (f *Finder) Places(ctx context.Context) ([]Place, error) {
	facts, err := f.nodes(ctx)
	if err != nil {
		return nil, err
	}
	var places []Place
	for _, target := range f.write.Targets {
		place := Place{target.Scope, origin.Item{Repo: f.repo(target.Owner + "/" + target.Name), Number: target.Number}, target.Comment}
		switch {
		case target.NodeID != "":
			place, err = placeOfNode(target, facts[target.NodeID])
		case target.ByID != "":
			place.Repo, err = f.byID(ctx, target.ByID)
		}
		if err != nil {
			return nil, err
		}
		if place.Scope != endpoint.Account && !isWellFormed(place) {
			return nil, fmt.Errorf("%s is not a name on GitHub", shown(strings.TrimSuffix(place.Repo.FullName(), "/")))
		}
		if place.Scope != endpoint.Repository {
			place.Repo.Name = origin.WholeOwner
		}
		if place.Scope != endpoint.Account && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places, nil
}

// isWellFormed keeps arbitrary text from a path out of the command that a refusal suggests.
func isWellFormed(place Place) bool {
	repo := place.Repo
	if place.Scope != endpoint.Repository {
		repo.Name = "any"
	}
	parsed, err := origin.Parse(repo.FullName(), repo.Host)
	return err == nil && parsed.Is(repo)
}

func placeOfNode(target request.Target, known fact) (Place, error) {
	place := Place{Scope: endpoint.NodeScope(target.Mutation, known.typeName), Item: known.item}
	switch {
	case place.Scope == endpoint.Account:
	case place.Repo.Owner == "":
		return Place{}, fmt.Errorf("GitHub does not say which repository or organization the %s %s belongs to", known.typeName, shown(target.NodeID))
	case place.Scope == endpoint.Repository && place.Repo.Name == "":
		place.Scope = endpoint.Organization // such as an organization's ruleset
	}
	return place, nil
}

// nodes returns what is known about each of the write's node ids. The usual types
// take one query, and each other type takes one more.
func (f *Finder) nodes(ctx context.Context) (map[string]fact, error) {
	facts := map[string]fact{}
	var unknown []string
	for _, target := range f.write.Targets {
		if _, listed := facts[target.NodeID]; target.NodeID != "" && !listed {
			var ok bool
			if facts[target.NodeID], ok = f.recall(target.NodeID); !ok {
				unknown = append(unknown, target.NodeID)
			}
		}
	}
	if err := f.ask(ctx, unknown, facts, usualTypes...); err != nil {
		return nil, err
	}

	unfollowed := map[string][]string{}
	for _, target := range f.write.Targets {
		known := facts[target.NodeID]
		if known.item.Repo.Owner == "" && routeOf(known.typeName) != "" && endpoint.NodeScope(target.Mutation, known.typeName) != endpoint.Account {
			unfollowed[known.typeName] = append(unfollowed[known.typeName], target.NodeID)
		}
	}
	for _, typeName := range slices.Sorted(maps.Keys(unfollowed)) {
		if err := f.ask(ctx, unfollowed[typeName], facts, typeName); err != nil {
			return nil, err
		}
	}
	return facts, nil
}

// ask adds what GitHub says about ids to facts, and to the cache.
func (f *Finder) ask(ctx context.Context, ids []string, facts map[string]fact, types ...string) error {
	const mostPerQuery = 100
	for batch := range slices.Chunk(ids, mostPerQuery) {
		nodes, err := f.api.nodes(ctx, nodesQuery(types...), batch)
		if err != nil {
			return err
		}
		for i, n := range nodes {
			end := n.end()
			known := fact{typeName: n.Type, item: origin.Item{Repo: f.repo(end.NameWithOwner + end.Login)}}
			if repo, _, ok := origin.ParseURL(end.URL); ok {
				known.item = origin.Item{Repo: f.repo(repo.FullName()), Number: request.NumberIn(end.URL)}
			}
			facts[batch[i]] = known
			f.remember(batch[i], known)
		}
	}
	return nil
}

// repo takes OWNER/REPO, or an owner alone.
func (f *Finder) repo(fullName string) origin.Repo {
	owner, name, _ := strings.Cut(fullName, "/")
	return origin.Repo{Host: f.write.Host, Owner: owner, Name: name}
}

func (f *Finder) recall(id string) (fact, bool) {
	f.cache.mu.Lock()
	defer f.cache.mu.Unlock()
	known, ok := f.cache.known[cacheKey{f.asker, id}]
	return known, ok
}

func (f *Finder) remember(id string, known fact) {
	f.cache.mu.Lock()
	defer f.cache.mu.Unlock()
	if f.cache.known == nil || len(f.cache.known) >= maxKnown {
		f.cache.known = map[cacheKey]fact{}
	}
	// An id may be a slice of a large request, which must not be kept with it.
	f.cache.known[cacheKey{f.asker, strings.Clone(id)}] = known
}

// shown shortens an id, which may be any text, for a message.
func shown(id string) string { return fmt.Sprintf("%q", text.Excerpt(id, 80)) }
