// Package guard judges what an agent is about to run.
//
// Three things are kept apart: package shell works out what would run, package
// effect says what that means, and the rules here, one to a file, say which
// effects are mistakes. A value that cannot be known breaks no rule. Nothing is
// executed, and no network is used.
package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"sync"

	"gh-safe/internal/git"
	"gh-safe/internal/guard/effect"
	"gh-safe/internal/guard/powershell"
	"gh-safe/internal/secret"
	"gh-safe/origin"
)

// A Rule is one kind of mistake.
type Rule string

// The rules, by the names that denials and --skip use.
const (
	SuppressedOutput Rule = "suppressed-output"
	LiteralID        Rule = "literal-id"
	CrossOrigin      Rule = "cross-origin"
	SelfGrant        Rule = "self-grant"
	Bypass           Rule = "bypass"
	MangledBody      Rule = "mangled-body"
	Secret           Rule = "secret"
	BlanketAdd       Rule = "blanket-add"
)

// A rule has a check, which returns the problem with an effect or nil, and
// samples for the self-test.
type rule struct {
	name           Rule
	check          func(*scene, effect.Effect) *Denial
	denies, allows string
}

// rules lists the gravest first.
func rules() []rule {
	return []rule{selfGrant(), secretInText(), crossOrigin(), literalID(), bypass(), mangledBody(), suppressedOutput(), blanketAdd()}
}

// Rules lists every rule.
func Rules() []Rule {
	var names []Rule
	for _, r := range rules() {
		names = append(names, r.name)
	}
	return names
}

// A Call is a shell command or an MCP tool call that an agent wants to make.
type Call struct {
	Command    string
	PowerShell bool // Command is PowerShell

	Tool      string // an MCP tool, as any of the agents spells it
	Arguments json.RawMessage

	Dir     string // where it runs
	Project string // the project's directory; Dir if empty

	// These are asked only when needed, and may be nil.
	Sandboxed func() bool
	HookFiles func() []string // the user's files in which agents register the guard
}

// A scene is what a rule may ask about a call.
type scene struct {
	*effect.Analysis
	projectDir string
	sandboxed  func() bool
	hookFiles  func() []string

	secrets func() secret.Set

	gitFailed bool // a rule needed the project's settings, and git did not give them
}

// grants returns the project's checkout, which knows origin and the grants. If git
// cannot read it, known is false, and the checkout has only the environment's grants.
// Stored grants belong to origin, so they are unknown too.
func (s *scene) grants() (project *origin.Checkout, known bool) {
	if project, known = s.Project(); !known {
		project, s.gitFailed = origin.New(git.Runner{Dir: s.projectDir}, nil), true
	}
	return project, known
}

// origin returns the project's origin, or the zero value.
func (s *scene) origin() (repo origin.Repo) {
	if project, ok := s.Project(); ok {
		repo, _ = project.Origin()
	}
	return repo
}

// Judge returns the denial of call, or nil if no rule objects.
func Judge(ctx context.Context, call Call, skip ...Rule) *Denial {
	return Explain(ctx, call, skip...).Denial
}

// Explain is [Judge] for a caller that also wants the writes, to show or log them.
func Explain(ctx context.Context, call Call, skip ...Rule) Verdict {
	// Abs fails only without a current directory, and "" is then as good as any.
	project, _ := filepath.Abs(cmp.Or(call.Project, call.Dir))
	dir, _ := filepath.Abs(cmp.Or(call.Dir, project))
	analysis := effect.New(ctx, project)
	switch {
	case call.Tool != "":
		analysis.Tool(call.Tool, call.Arguments)
	case call.PowerShell:
		analysis.Script(powershell.ToShell(call.Command), dir)
	default:
		analysis.Script(call.Command, dir)
	}

	s := &scene{
		Analysis: analysis, projectDir: project,
		sandboxed: once(call.Sandboxed), hookFiles: once(call.HookFiles), secrets: once(secret.FromEnv),
	}
	var denials []Denial
	for _, r := range rules() {
		if slices.Contains(skip, r.name) {
			continue
		}
		for _, e := range analysis.Effects {
			if d := r.check(s, e); d != nil {
				d.Rule = r.name
				if w, ok := e.(effect.Write); ok && len(w.Targets) > 0 {
					d.Repo = cmp.Or(d.Repo, w.Targets[0].Repo)
				}
				denials = append(denials, *d)
				break
			}
		}
	}

	verdict := Verdict{Writes: writes(analysis.Effects), GitFailed: s.gitFailed}
	if len(denials) > 0 {
		verdict.Denial = &denials[0]
		verdict.Denial.Also = denials[1:]
		if verdict.Denial.Repo == (origin.Repo{}) {
			verdict.Denial.Repo = s.origin()
		}
	}
	return verdict
}

func once[T any](ask func() T) func() T {
	if ask == nil {
		return func() (zero T) { return zero }
	}
	return sync.OnceValue(ask)
}
