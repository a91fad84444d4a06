// Package manifest reads .github/gh-safe.yml, which describes a repository's
// agents.
//
// Nothing in the file is ignored: a key that is unknown, or has no effect where
// it stands, is a mistake, and every mistake is listed with its line. Only a
// prompt can hold an Actions expression, and only a prompt or a script can hold
// a line break, so values stay text in a workflow.
package manifest

import (
	"cmp"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/yamltree"
)

const (
	// Path is where the manifest lies, from the repository's root.
	Path = ".github/gh-safe.yml"

	formatVersion = "1"
)

// A Manifest is the whole file.
type Manifest struct {
	Install Install
	Agents  []Agent
}

// Agent returns the agent of that name.
func (m *Manifest) Agent(name string) (Agent, bool) {
	i := slices.IndexFunc(m.Agents, func(a Agent) bool { return a.Name == name })
	if i < 0 {
		return Agent{}, false
	}
	return m.Agents[i], true
}

// Parse reads a manifest. Its error lists every mistake.
func Parse(source string) (*Manifest, error) {
	root, err := yamltree.Parse(source)
	if err != nil {
		return nil, exit.Failed.Errorf("%s:%w", Path, err).
			Hint("indent with spaces, and quote a value that starts with @ or *, or that holds a colon")
	}

	var problems Problems
	top := newSection(&problems, yamltree.Field{Key: "the manifest", Line: 1, Value: root})
	switch version := top.field("version"); version.Value.Text {
	case formatVersion:
	case "":
		problems.Add(cmp.Or(version.Line, 1), "the manifest must state its format: version: %s", formatVersion)
	default:
		return nil, exit.Failed.Errorf("%s:%d: format version %q is not known to this gh safe, which reads version %s",
			Path, version.Line, version.Value.Text, formatVersion).Hint("run: gh extension upgrade safe")
	}

	m := &Manifest{Install: readInstall(newSection(&problems, top.field("install")))}
	agents := newSection(&problems, top.field("agents"))
	if agents.Line == 0 {
		problems.Add(1, "the manifest needs agents")
	}
	for _, field := range agents.Value.Fields {
		m.Agents = append(m.Agents, readAgent(newSection(&problems, field)))
	}
	for _, field := range root.Fields {
		if strings.HasPrefix(field.Key, "x-") { // a place for anchors
			top.field(field.Key)
		}
	}
	top.finish()
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return m, nil
}
