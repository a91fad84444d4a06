// Package workflow turns a manifest's agents into workflows.
//
// In each, the job that has the model key cannot write, and the jobs that can
// write have no key. No text from an event is put into a script. Nothing is
// written until every workflow has passed the same check as a hand-written one,
// and a file is replaced or removed only if its first line says that it is ours.
package workflow

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/check"
	"gh-safe/internal/lanes/manifest"
	"gh-safe/internal/lanes/yamltree"
)

const (
	// Dir is where GitHub looks for workflows, from the repository's root.
	Dir = ".github/workflows"

	// MaxLines keeps a workflow short enough to review.
	MaxLines = 140

	filePrefix, fileSuffix = "gh-safe-", ".yml"
)

// A State says how a file compares with the manifest.
type State string

// The states of a generated file.
const (
	Current  State = "up to date"
	Missing  State = "missing"
	Stale    State = "out of date"
	Orphaned State = "its agent is gone"
)

// A File is a generated workflow.
type File struct {
	Path    string // from the project's root
	State   State
	Agent   manifest.Agent // zero if it is [Orphaned]
	content string
}

// header marks a file as generated. It names the agent, so that a copy under
// another name is its author's.
func header(agent string) string {
	return "# Generated for the agent " + agent + " in " + manifest.Path + ". Edit that, then run: gh safe workflow generate"
}

func isGenerated(agent, content string) bool { return strings.HasPrefix(content, header(agent)+"\n") }

// Plan compares the project's workflows with the manifest. It changes nothing.
func (p Project) Plan(m *manifest.Manifest) ([]File, error) {
	files, err := p.render(m)
	if err != nil {
		return nil, err
	}
	var foreign []string
	for i, file := range files {
		switch existing, err := yamltree.ReadFile(p.Path(file.Path)); {
		case errors.Is(err, fs.ErrNotExist):
			files[i].State = Missing
		case existing == file.content:
			files[i].State = Current
		case isGenerated(file.Agent.Name, existing):
			files[i].State = Stale
		default:
			foreign = append(foreign, file.Path)
		}
	}
	if len(foreign) > 0 {
		return nil, exit.Refused.Errorf("a workflow that was not generated is in the way").List(foreign...).
			Hint("rename that file, or the agent in %s", manifest.Path)
	}
	orphans, err := p.orphans(m)
	return append(files, orphans...), err
}

func (p Project) render(m *manifest.Manifest) ([]File, error) {
	var files []File
	var problems manifest.Problems
	for _, agent := range m.Agents {
		content, err := Render(m.Install, agent)
		if err != nil {
			return nil, err
		}
		file := File{Path: path.Join(Dir, filePrefix+agent.Name+fileSuffix), Agent: agent, content: content}
		files = append(files, file)

		var report check.Report
		report.Add(file.Path, content)
		if len(report.Findings) > 0 {
			return nil, exit.Refused.Errorf("%s:%d: %s would have a model key and write access", manifest.Path, agent.Line, agent.Name).
				List("write access: " + report.Findings[0].Writes[0].What).
				Hint("take that out of the agent's secrets; with `output: patch`, a second job does the writing")
		} else if err := report.Err(); err != nil {
			return nil, err
		}
		if lines := strings.Count(content, "\n"); lines > MaxLines {
			problems.Add(agent.Line, "the workflow of %s would have %d lines, and %d is the most: move its command, setup or check into a script file, or name fewer secrets",
				agent.Name, lines, MaxLines)
		}
		if agent.PromptFile != "" {
			// The job reads it from git, where a link is only its target's name.
			if info, err := os.Lstat(p.Path(agent.PromptFile)); err != nil || !info.Mode().IsRegular() {
				problems.Add(agent.PromptFileLine, "%s is not a regular file, counting from the repository's root", agent.PromptFile)
			}
		}
	}
	return files, problems.Err()
}

// orphans returns the generated workflows of agents that the manifest lacks.
func (p Project) orphans(m *manifest.Manifest) ([]File, error) {
	entries, err := os.ReadDir(p.Path(Dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []File
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), filePrefix), fileSuffix)
		if _, wanted := m.Agent(name); wanted || entry.Name() != filePrefix+name+fileSuffix {
			continue
		}
		file := File{Path: path.Join(Dir, entry.Name()), State: Orphaned}
		if content, err := yamltree.ReadFile(p.Path(file.Path)); err == nil && isGenerated(name, content) {
			files = append(files, file)
		}
	}
	return files, err
}

// Sync makes one file of a plan agree with the manifest.
func (p Project) Sync(file File) error {
	switch file.State {
	case Current:
		return nil
	case Orphaned:
		return os.Remove(p.Path(file.Path))
	}
	return p.write(file.Path, file.content)
}

// CheckCurrent fails unless every file of a plan agrees with the manifest.
func CheckCurrent(files []File) error {
	err := exit.Failed.Errorf("the workflows do not match %s", manifest.Path).Hint("run: gh safe workflow generate")
	for _, file := range files {
		if file.State != Current {
			err.List(file.Path + ": " + string(file.State))
		}
	}
	if len(err.Items) == 0 {
		return nil
	}
	return err
}
