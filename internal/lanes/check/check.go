// Package check finds the jobs of a workflow that hold both a model key and
// write access to the repository.
//
// The job is the unit, because its steps share a machine: what one step is
// handed, an agent in another can reach. Only the workflow's text is read, so
// a secret is known by its name and by the name that it is handed over under.
// Where the text cannot tell, as with missing permissions, the worst counts.
package check

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/yamltree"
	"gh-safe/internal/text"
)

// A Place is a line of a file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Evidence is one thing that a job holds, and where it is given.
type Evidence struct {
	Place
	What string

	// IsSecret says that the job holds it only if a secret of that name is set.
	IsSecret bool
}

// A Finding is a job that has both a model key and write access.
type Finding struct {
	Place
	Job          string
	Keys, Writes []Evidence
	Excuse       Excuse
}

// A Report is what was found in some workflows.
type Report struct {
	Workflows, Jobs int
	Findings        []Finding // the jobs that are not excused
	Excused         []Finding

	unreadable []string
}

// Paths checks workflow files, and the workflows directly in directories. A
// file that cannot be read does not hide what is found in the others.
func Paths(paths ...string) *Report {
	r := new(Report)
	for _, path := range paths {
		for _, file := range expand(path) {
			if source, err := yamltree.ReadFile(file); err != nil {
				r.unreadable = append(r.unreadable, fmt.Sprintf("%s: %v", file, err))
			} else {
				r.Add(file, source)
			}
		}
	}
	return r
}

func expand(path string) []string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	var files []string
	for _, entry := range entries {
		if ext := strings.ToLower(filepath.Ext(entry.Name())); !entry.IsDir() && (ext == ".yml" || ext == ".yaml") {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}

// Add checks one workflow. Those that it calls are read from beside path.
func (r *Report) Add(path, source string) {
	w, err := parse(path, source)
	if err != nil {
		r.unreadable = append(r.unreadable, fmt.Sprintf("%s:%v", path, err))
		return
	}
	r.Workflows++
	calls := newCalls()
	for _, job := range w.jobs {
		r.Jobs++
		for _, finding := range calls.judge(w, job, caller{}) {
			if finding.Excuse.Reason != "" {
				r.Excused = append(r.Excused, finding)
			} else {
				r.Findings = append(r.Findings, finding)
			}
		}
	}
}

// Err refuses if a job has both, and fails if a file could not be checked.
func (r *Report) Err() error {
	if len(r.Findings) == 0 {
		if len(r.unreadable) == 0 {
			return nil
		}
		return exit.Failed.Errorf("cannot check %s", text.Count(len(r.unreadable), "file")).List(r.unreadable...).
			Hint("correct the file, or name the workflows to check")
	}

	err := exit.Refused.Errorf("a model key meets write access in %s", text.Count(len(r.Findings), "job"))
	for _, finding := range r.Findings {
		err.List(fmt.Sprintf("%s: job %s", finding.Place, finding.Job))
		err.List(finding.describe("model key", finding.Keys)...)
		err.List(finding.describe("write access", finding.Writes)...)
		if !slices.ContainsFunc(finding.Writes, func(e Evidence) bool { return !e.IsSecret }) {
			err.List("  the risk depends on such a secret being set to a token that can write; `gh secret list` shows the repository's")
		}
		if finding.Excuse.Line != 0 {
			err.List(fmt.Sprintf("  the excuse on line %d gives no reason, so it does not count", finding.Excuse.Line))
		}
	}
	for _, problem := range r.unreadable {
		err.List("not checked: " + problem)
	}
	return err.Hint("give the job `permissions: {contents: read}` and no other token, and write from a second job (see: gh safe workflow --help)").
		Hint("or excuse it, with this comment above the job's name: # %s REASON", excuseMarker)
}

func (f Finding) describe(label string, all []Evidence) []string {
	lines := make([]string, len(all))
	for i, e := range all {
		where := e.String()
		if e.File == f.File {
			where = fmt.Sprintf("line %d", e.Line)
		}
		lines[i] = fmt.Sprintf("  %s: %s (%s)", label, e.What, where)
	}
	return lines
}

type workflow struct {
	path        string
	lines       []string
	env         yamltree.Node
	permissions yamltree.Node
	jobs        []yamltree.Field
}

// parse takes an empty file for a workflow without jobs: people switch one off
// by commenting all of it out.
func parse(path, source string) (*workflow, error) {
	root, err := yamltree.Parse(source)
	if err != nil {
		return nil, err
	}
	jobs := root.Get("jobs")
	if root.Kind != yamltree.Null && jobs.Kind != yamltree.Map {
		return nil, &yamltree.Error{Line: cmp.Or(jobs.Line, root.Line), Problem: "not a workflow: it has no jobs"}
	}
	if i := slices.IndexFunc(jobs.Fields, func(job yamltree.Field) bool { return job.Value.Kind != yamltree.Map }); i >= 0 {
		return nil, &yamltree.Error{Line: jobs.Fields[i].Line, Problem: fmt.Sprintf("%q is not a job: check the indentation", jobs.Fields[i].Key)}
	}
	if env := root.Get("env"); env.Size()*len(jobs.Fields) > yamltree.MaxExpandedSize {
		return nil, &yamltree.Error{Line: env.Line, Problem: fmt.Sprintf("env, once for each job, is more than %d MiB", yamltree.MaxExpandedSize>>20)}
	}
	return &workflow{path, strings.Split(source, "\n"), root.Get("env"), root.Get("permissions"), jobs.Fields}, nil
}
