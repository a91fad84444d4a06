package patch

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"gh-safe/internal/exit"
)

// links are a tree's symlinks: the target of each, by its path.
type links map[string]string

func (s store) links(ctx context.Context, commit string) (links, error) {
	out, err := s.Output(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	found := links{}
	for line := range strings.SplitSeq(out, "\x00") {
		if rest, ok := strings.CutPrefix(line, modeSymlink+" blob "); ok {
			id, name, _ := strings.Cut(rest, "\t")
			found[name] = id
		}
	}
	targets, err := s.contents(ctx, slices.Collect(maps.Values(found)))
	for name, id := range found {
		found[name] = targets[id]
	}
	return found, err
}

// follow resolves a link as the system would. It returns the links on the way
// and where they end, and false if that leaves the tree or enters .git.
func (l links) follow(link string) (visited []string, inside bool) {
	const mostLinks, longestPath = 64, 4096 // no system goes further
	at, rest := path.Dir(link), path.Base(link)
	for rest != "" && len(visited) < mostLinks {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		if at == "." && step == ".." || strings.EqualFold(step, ".git") || len(at)+len(rest) > longestPath {
			return visited, false
		}
		at = path.Join(at, step)
		if target, isLink := l[at]; isLink {
			if path.IsAbs(target) || strings.Index(target, ":") == 1 {
				return visited, false
			}
			visited = append(visited, at)
			at, rest = path.Dir(at), target+"/"+rest
		}
	}
	return append(visited, at), true
}

// leaving returns the links that lead out of the tree on some system.
func (l links) leaving() map[string]bool {
	folded, leaving := links{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(l)) {
		folded[fold(name)] = fold(l[name])
	}
	for name := range l {
		_, inside := l.follow(name)
		if _, insideFolded := folded.follow(fold(name)); !inside || !insideFolded {
			leaving[name] = true
		}
	}
	return leaving
}

// checkLinks looks at every link, since a new one can turn an old one outwards.
// One that led outside before, and stays as it is, is not the patch's doing.
func checkLinks(edits []edit, existing links, contents map[string]string) error {
	after, excused := maps.Clone(existing), existing.leaving()
	for _, e := range edits {
		delete(after, e.path)
		delete(excused, e.path)
		if e.new.mode == modeSymlink {
			after[e.path] = contents[e.new.id]
		}
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(after.leaving())), func(name string) bool { return excused[name] })
	if len(paths) == 0 {
		return nil
	}
	return exit.Refused.Errorf("the patch makes a symlink lead out of the tree").List(listPaths(paths)...).Hint(excludeHint)
}
