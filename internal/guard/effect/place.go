package effect

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gh-safe/internal/git"
	"gh-safe/internal/guard/shell"
	"gh-safe/origin"
)

// These limit the work for one call of the hook, such as a loop over many checkouts.
// Anything beyond them counts as unknown.
const (
	mostPlaces   = 1000
	deepestPath  = 64
	mostSettings = 200 // changes to the settings of one checkout
)

// A place is a work tree, with the changes that the command line has made to it so far.
type place struct {
	root     string
	settings *settings
	branch   func() string // the one that is checked out
	planned  bool          // the command line makes it, so git cannot be asked
}

// settings are a repository's git settings, which its work trees share.
type settings struct {
	before  func() *origin.Checkout // nil if they cannot be known
	edited  *origin.Checkout
	changes int
}

// checkout returns the current settings, or nil.
func (p *place) checkout() *origin.Checkout {
	switch s := p.settings; {
	case s.changes > mostSettings:
		return nil
	case s.edited != nil:
		return s.edited
	}
	return p.settings.before()
}

// edit changes the settings for the rest of the command line.
func (p *place) edit(change func(git.Config) git.Config) {
	if c := p.checkout(); c != nil {
		p.settings.edited = origin.New(c.Git, change(slices.Clone(c.Config)))
		p.settings.changes++
	}
}

// with returns the place as it looks to one command that has extra settings, such as
// those of git -c.
func (p *place) with(extra git.Config) *place {
	if len(extra) == 0 {
		return p
	}
	view := *p
	view.settings = &settings{before: sync.OnceValue(func() *origin.Checkout {
		c := p.checkout()
		if c == nil {
			return nil
		}
		return origin.New(c.Git, slices.Concat(c.Config, extra))
	})}
	return &view
}

func (p *place) switchTo(branch string) { p.branch = func() string { return branch } }

func unknownPlace(root string) *place {
	p := &place{root: root, planned: true, settings: &settings{before: func() *origin.Checkout { return nil }}}
	p.switchTo(shell.Unknown)
	return p
}

// place returns the work tree that holds dir. Nothing is read before it is needed.
func (a *Analysis) place(dir string) *place {
	root := a.root(dir)
	if p, ok := a.places[root]; ok {
		return p
	}
	p := unknownPlace(root)
	if !shell.Known(root) {
		return p
	}
	p.planned = false
	p.settings.before = sync.OnceValue(func() *origin.Checkout {
		if root == a.root(a.projectDir) {
			a.gitRuns = min(a.gitRuns, mostGitRuns-1) // the project is always worth a run
		}
		return askGit(a, func(ctx context.Context) *origin.Checkout {
			checkout, _ := origin.Open(ctx, root)
			return checkout
		})
	})
	p.branch = sync.OnceValue(func() string {
		return cmp.Or(strings.TrimPrefix(a.symbolicRef(root, "HEAD"), "refs/heads/"), shell.Unknown)
	})
	a.places[root] = p
	return p
}

// root returns the top of the work tree that holds dir, or dir outside any. It
// looks for .git itself, so that a project and its subdirectories cost one git
// process between them.
func (a *Analysis) root(dir string) string {
	if root, ok := a.roots[dir]; ok {
		return root
	}
	if len(a.roots) >= mostPlaces && dir != a.projectDir {
		return shell.Unknown
	}
	root := realPath(dir)
	for top := root; ; top = filepath.Dir(top) {
		if p := a.places[top]; p != nil && p.planned || shell.Known(dir) && exists(filepath.Join(top, ".git")) {
			root = top
			break
		}
		if top == filepath.Dir(top) {
			break
		}
	}
	a.roots[dir] = root
	return root
}

// plan records a work tree that the command line makes.
func (a *Analysis) plan(dir string) *place {
	p := unknownPlace(realPath(dir))
	if len(a.places) < mostPlaces {
		a.places[p.root] = p
		for seen := range a.roots {
			if strings.HasPrefix(seen, dir) {
				delete(a.roots, seen)
			}
		}
	}
	return p
}

// planRepository records a new repository with the given settings.
func (a *Analysis) planRepository(dir string, config ...git.Setting) {
	a.plan(dir).settings.before = sync.OnceValue(func() *origin.Checkout { return origin.New(git.Runner{Dir: dir}, config) })
}

// isProject reports whether p shares its settings with the project.
func (a *Analysis) isProject(p *place) bool {
	project := a.place(a.projectDir)
	if p.settings == project.settings {
		return true
	}
	if p.planned {
		return false
	}
	_, common := git.Dirs(p.root)
	_, projects := git.Dirs(project.root)
	return common == projects
}

// remoteOf names a remote of one work tree.
type remoteOf struct{ root, name string }

// defaultBranches returns the names that a remote's default branch may have.
func (a *Analysis) defaultBranches(p *place, remote string) []string {
	if c := p.checkout(); c != nil {
		if repo, ok := c.Resolve(remote); ok && c.IsOrigin(repo) {
			remote = "origin"
		}
	}
	key := remoteOf{p.root, remote}
	if a.defaults[key] == nil {
		a.defaults[key] = []string{"main", "master"}
		prefix := "refs/remotes/" + remote + "/"
		if branch, ok := strings.CutPrefix(a.symbolicRef(p.root, prefix+"HEAD"), prefix); ok {
			a.defaults[key] = []string{branch}
		}
	}
	return a.defaults[key]
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// realPath resolves the symbolic links in as much of path as exists.
func realPath(path string) string {
	if path = filepath.Clean(path); strings.Count(path, string(filepath.Separator)) > deepestPath {
		return shell.Unknown
	}
	for top := path; shell.Known(path) && top != filepath.Dir(top); top = filepath.Dir(top) {
		if resolved, err := filepath.EvalSymlinks(top); err == nil {
			return resolved + path[len(top):]
		}
	}
	return path
}
