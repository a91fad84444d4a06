package workflow

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/yamltree"
)

// A Project is the root directory of a checkout.
type Project string

// Find returns the project that holds the current directory.
func Find(ctx context.Context) (Project, error) {
	up, err := git.Runner{}.Output(ctx, "rev-parse", "--show-cdup")
	if err != nil {
		return "", exit.Failed.Errorf("%w", err).Hint("run the command inside the repository's checkout")
	}
	return Project(filepath.Clean(up)), nil
}

// DefaultPaths returns what to check when no workflow is named: the project's
// [Dir], if it has one. A tree that has it needs no git.
func DefaultPaths(ctx context.Context) ([]string, error) {
	project, notInCheckout := Find(ctx)
	dir := project.Path(Dir)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, notInCheckout
	}
	return []string{dir}, nil
}

// Path returns the way to a file that is named from the project's root.
func (p Project) Path(name string) string { return filepath.Join(string(p), filepath.FromSlash(name)) }

// Manifest reads the project's manifest.
func (p Project) Manifest() (*manifest.Manifest, error) {
	source, err := yamltree.ReadFile(p.Path(manifest.Path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, exit.Failed.Errorf("there is no %s", manifest.Path).Hint("write one with: gh safe workflow init")
	case err != nil:
		return nil, exit.Failed.Errorf("cannot read %s: %w", manifest.Path, err).Hint("it must be a text file in UTF-8")
	}
	return manifest.Parse(source)
}

func (p Project) write(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(p.Path(name)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(p.Path(name), []byte(content), 0o666)
}
