package origin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/state"
	"gh-safe/internal/text"
)

const (
	storeVersion = 1
	largestStore = 1 << 20
)

// A store is the file in which `gh safe allow` keeps the grants of every project.
// It is outside any checkout, so that no commit or branch can bring a grant along.
type store struct {
	Version int           `json:"version"`
	Grants  []storedGrant `json:"grants"`
}

type storedGrant struct {
	Project string    `json:"project"`
	Grant   string    `json:"grant"`
	Expires time.Time `json:"expires"`
}

// StorePath returns the file of stored grants. It is empty if the user has no
// home directory.
func StorePath() string {
	dir, err := state.Dir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "grants.json")
}

// readStore returns the grants that have not expired.
func readStore(path string) (store, error) {
	content, err := text.ReadRegular(path, largestStore)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(content) == "" {
		return store{Version: storeVersion}, nil
	}
	var s store
	if err == nil {
		err = json.Unmarshal([]byte(content), &s)
	}
	if s.Version > storeVersion {
		return store{}, exit.Failed.Errorf("a newer gh safe wrote the grants in %s", path).Hint("upgrade: gh extension upgrade safe")
	}
	if err == nil && s.Version != storeVersion {
		err = errors.New("it has no format version")
	}
	if err != nil {
		return store{}, exit.Failed.Errorf("cannot read the grants in %s: %w", path, err).
			Hint("repair that file, or delete it and grant again")
	}
	now := time.Now()
	s.Grants = slices.DeleteFunc(s.Grants, func(g storedGrant) bool { return !g.Expires.After(now) })
	return s, nil
}

// Project returns the key under which this checkout's grants are stored. That is origin,
// so all clones share their grants. Without an origin, it is the path of the work tree
// or of the bare repository.
func (c *Checkout) Project() string {
	if c.hasOrigin {
		return strings.ToLower(c.origin.NameOn(""))
	}
	return git.TopDir(c.Git.Dir)
}

func (c *Checkout) storedGrants() ([]Held, error) {
	s, err := readStore(StorePath())
	if len(s.Grants) == 0 {
		return nil, err
	}
	var held []Held
	project := c.Project()
	for _, stored := range s.Grants {
		if grant, ok := stored.in(project); ok {
			held = append(held, Held{grant, FromStore, stored.Expires})
		}
	}
	return held, nil
}

// in returns the stored grant if it belongs to the project. A grant that only a later
// version of gh safe understands is ignored, but stays in the file.
func (s storedGrant) in(project string) (Grant, bool) {
	if s.Project != project {
		return Grant{}, false
	}
	grant, err := ParseGrant(s.Grant, dotCom)
	return grant, err == nil
}

// Allow stores grants for the project until the given time. A grant that is
// stored already gets the new time.
func (c *Checkout) Allow(ctx context.Context, until time.Time, grants ...Grant) error {
	if os.Getenv(RunVariable) != "" {
		return exit.Refused.Errorf("nothing can be granted from inside gh safe run").
			Hint("an agent must stop and ask; a person can run this command in another terminal, and it applies at once")
	}
	project := c.Project()
	return changeStore(ctx, func(s *store) {
		for _, grant := range grants {
			s.remove(project, grant.Is)
			s.Grants = append(s.Grants, storedGrant{project, grant.NameOn(""), until.UTC()})
		}
	})
}

// Revoke removes the project's stored grants among those given, and returns the
// ones that it removed. Given none, it removes all of the project's.
func (c *Checkout) Revoke(ctx context.Context, grants ...Grant) (removed []Grant, err error) {
	err = changeStore(ctx, func(s *store) {
		removed = s.remove(c.Project(), func(g Grant) bool { return len(grants) == 0 || slices.ContainsFunc(grants, g.Is) })
	})
	return removed, err
}

func (s *store) remove(project string, matches func(Grant) bool) (removed []Grant) {
	s.Grants = slices.DeleteFunc(s.Grants, func(stored storedGrant) bool {
		grant, ok := stored.in(project)
		if ok = ok && matches(grant); ok {
			removed = append(removed, grant)
		}
		return ok
	})
	return removed
}

// changeStore rewrites the file under a lock. Readers need no lock, because the
// file is replaced in one step.
func changeStore(ctx context.Context, change func(*store)) error {
	path := StorePath()
	if path == "" {
		return exit.Failed.Errorf("there is no home directory to store grants in").Hint("set HOME or XDG_STATE_HOME")
	}
	lock := flock.New(path + ".lock")
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return exit.Failed.Errorf("cannot change the stored grants: %w", err).
			Hint("run this in your own terminal, outside an agent's sandbox")
	}
	defer lock.Close() //nolint:errcheck // the lock ends with the process

	s, err := readStore(path)
	if err != nil {
		return err
	}
	change(&s)
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	if len(data) >= largestStore {
		return exit.Failed.Errorf("too many grants are stored").Hint("grant 'OWNER/*' instead of each repository")
	}
	if err := atomic.WriteFile(path, bytes.NewReader(append(data, '\n'))); err != nil {
		return fmt.Errorf("cannot change the stored grants: %w", err)
	}
	return nil
}
