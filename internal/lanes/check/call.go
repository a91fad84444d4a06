package check

import (
	"path/filepath"
	"strings"

	"gh-safe/internal/lanes/yamltree"
)

// GitHub nests reusable workflows ten deep. A call past either limit is judged
// as one whose workflow cannot be read.
const (
	maxCallDepth = 10
	maxCalls     = 1000
)

// A caller is what a job hands to the reusable workflow that it calls. The
// zero caller is an event.
type caller struct {
	depth       int
	permissions *holdings           // for jobs that state none
	secrets     map[string]holdings // by upper-case name; nil when all are visible
}

// calls follows one workflow's calls of others in the same repository.
type calls struct {
	followed int
	read     map[string]*workflow
}

func newCalls() *calls { return &calls{read: map[string]*workflow{}} }

// judge returns the finding on a job or, if it calls a workflow that can be
// read, those on the jobs of that one.
func (c *calls) judge(w *workflow, field yamltree.Field, from caller) []Finding {
	j := newJob(w, field, from)
	place, excuse := Place{w.path, field.Line}, w.excuse(field)

	called := c.follow(w, field.Value.Get("uses").Text, from.depth)
	if called == nil {
		if held := j.holdings(); len(held.keys) > 0 && len(held.writes) > 0 {
			return []Finding{{place, field.Key, distinct(held.keys), distinct(held.writes), excuse}}
		}
		return nil
	}

	var findings []Finding
	next := j.asCaller()
	for _, inner := range called.jobs {
		for _, finding := range c.judge(called, inner, next) {
			finding.Place, finding.Job = place, field.Key+" / "+finding.Job
			if finding.Excuse.Reason == "" {
				finding.Excuse = excuse
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// follow returns the workflow that uses names, or nil if it is not at hand.
// GitHub allows no subdirectories, so it lies beside the one that calls it.
func (c *calls) follow(from *workflow, uses string, depth int) *workflow {
	name, local := strings.CutPrefix(uses, "./.github/workflows/")
	if !local || name != filepath.Base(name) || depth >= maxCallDepth || c.followed >= maxCalls {
		return nil
	}
	c.followed++
	called, known := c.read[name]
	if !known {
		path := filepath.Join(filepath.Dir(from.path), name)
		if source, err := yamltree.ReadFile(path); err == nil {
			called, _ = parse(path, source)
		}
		c.read[name] = called
	}
	return called
}

func (j *job) asCaller() caller {
	permissions := j.permissions()
	next := caller{j.from.depth + 1, &permissions, j.from.secrets}
	if secrets := j.body.Get("secrets"); secrets.Text != "inherit" {
		next.secrets = map[string]holdings{}
		for _, secret := range secrets.Fields {
			next.secrets[strings.ToUpper(secret.Key)] = j.handed(secret.Key, secret.Value)
		}
	}
	return next
}

// distinct keeps the first mention of each thing.
func distinct(all []Evidence) []Evidence {
	var kept []Evidence
	seen := map[string]bool{}
	for _, e := range all {
		if !seen[e.What] {
			seen[e.What] = true
			kept = append(kept, e)
		}
	}
	return kept
}
