package patch

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"gh-safe/internal/git"
)

// What git calls the modes of entries that are not files.
const (
	modeAbsent    = "000000"
	modeSymlink   = "120000"
	modeSubmodule = "160000"
)

// An entry is what a tree has at one path.
type entry struct{ mode, id string }

func (e entry) isBlob() bool { return e.mode != modeAbsent && e.mode != modeSubmodule }

// An edit is one path that differs between two trees. A rename is two edits,
// so that moving a file out of a protected folder is seen.
type edit struct {
	path     string
	old, new entry
	size     int64 // of the new content, once measured
}

// oldIDs returns the contents that the edited paths had before. An edit that
// writes one of them has only moved or copied it.
func oldIDs(edits []edit) map[string]bool {
	ids := make(map[string]bool, len(edits))
	for _, e := range edits {
		ids[e.old.id] = true
	}
	return ids
}

// A store is git with an index and a place for new objects that are ours to
// throw away.
type store struct{ git.Runner }

// withoutHooks keeps git from running anything that a repository supplies, and from
// putting another commit in the place of the one that was named.
func withoutHooks(g git.Runner) git.Runner {
	return g.WithEnv("GIT_NO_REPLACE_OBJECTS=1").With(
		git.Setting{Key: "core.hooksPath", Value: git.NoFile},
		git.Setting{Key: "core.fsmonitor", Value: ""},
		git.Setting{Key: "core.splitIndex", Value: "false"},
	)
}

// edits compares two trees.
func (s store) edits(ctx context.Context, from, to string) ([]edit, error) {
	out, err := s.Output(ctx, "diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none", from, to, "--")
	if err != nil {
		return nil, err
	}
	var edits []edit
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[2:] {
		e := edit{path: fields[1]}
		if _, err := fmt.Sscanf(fields[0], ":%s %s %s %s", &e.old.mode, &e.new.mode, &e.old.id, &e.new.id); err != nil {
			return nil, fmt.Errorf("cannot read git diff-tree's %q: %w", fields[0], err)
		}
		edits = append(edits, e)
	}
	return edits, nil
}

// edited returns the tree that commit has after the edits.
func (s store) edited(ctx context.Context, commit string, edits []edit) (string, error) {
	var entries bytes.Buffer
	for _, e := range edits {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", e.new.mode, e.new.id, e.path)
	}
	if err := s.Pipe(ctx, nil, nil, "read-tree", commit); err != nil {
		return "", err
	}
	if err := s.Pipe(ctx, &entries, nil, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return s.Output(ctx, "write-tree")
}

// measure fills in the edits' sizes.
func (s store) measure(ctx context.Context, edits []edit) error {
	var ids, sizes bytes.Buffer
	var blobs []*edit
	for i, e := range edits {
		if e.new.isBlob() {
			blobs = append(blobs, &edits[i])
			fmt.Fprintln(&ids, e.new.id)
		}
	}
	if err := s.Pipe(ctx, &ids, &sizes, "cat-file", "--buffer", "--batch-check=%(objectsize)"); err != nil {
		return err
	}
	for _, e := range blobs {
		if _, err := fmt.Fscanln(&sizes, &e.size); err != nil {
			return fmt.Errorf("git has no content for %q: %w", e.path, err)
		}
	}
	return nil
}

// contents returns the content of each object, by its id.
func (s store) contents(ctx context.Context, ids []string) (map[string]string, error) {
	contents := make(map[string]string, len(ids))
	if len(ids) == 0 {
		return contents, nil
	}
	var out strings.Builder
	if err := s.Pipe(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), &out, "cat-file", "--buffer", "--batch=%(objectsize)"); err != nil {
		return nil, err
	}
	rest := out.String()
	for _, id := range ids {
		header, content, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil || size >= len(content) {
			return nil, fmt.Errorf("git has no object %s", id)
		}
		contents[id], rest = content[:size], content[size+1:]
	}
	return contents, nil
}

// newContents returns what the edits write, by its id.
func (s store) newContents(ctx context.Context, edits []edit) (map[string]string, error) {
	var ids []string
	for _, e := range edits {
		if e.new.isBlob() {
			ids = append(ids, e.new.id)
		}
	}
	return s.contents(ctx, ids)
}

// pathAndParents yields path and then each folder above it.
func pathAndParents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(path); end > 0 && yield(path[:end]); {
			end = strings.LastIndexByte(path[:end], '/')
		}
	}
}
