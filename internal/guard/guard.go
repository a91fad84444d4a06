// Package guard judges what an agent is about to run.
package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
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
	BlanketAdd       Rule = "blanket-add"
)

// Rules lists every rule.
func Rules() []Rule {
	return []Rule{SelfGrant, CrossOrigin, LiteralID, Bypass, SuppressedOutput, BlanketAdd}
}

// A Call is a shell command or an MCP tool call that an agent wants to make.
type Call struct {
	Command    string
	PowerShell bool // Command is PowerShell

	Tool      string // an MCP tool, as any of the agents spells it
	Arguments json.RawMessage

	Dir       string      // where it runs
	Project   string      // the project's directory; Dir if empty
	Sandboxed func() bool // asked only when needed; may be nil
}

// A Denial says why a call must not run.
type Denial struct {
	Rule    Rule
	Problem string
	Hints   []string
}

// Reason names the rule and what to do instead.
func (d Denial) Reason() string {
	return fmt.Sprintf("gh safe guard (%s): %s\nhint: %s", d.Rule, d.Problem, strings.Join(d.Hints, "\nhint: "))
}

// Judge returns the denial of call, or nil if no rule objects.
func Judge(_ context.Context, call Call, skip ...Rule) *Denial {
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(call.Command)) {
		if err != nil || slices.Contains(skip, SuppressedOutput) {
			break
		}
		run, ok := stmt.Cmd.(*syntax.CallExpr)
		if !ok || len(run.Args) < 3 || run.Args[0].Lit() != "gh" || run.Args[2].Lit() != "comment" {
			continue
		}
		if slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.RdrOut && r.Word.Lit() == "/dev/null" }) {
			return &Denial{SuppressedOutput, "this write's output is discarded", []string{"run it without the redirection"}}
		}
	}
	return nil
}

// SelfTest judges built-in samples, and fails if a verdict is wrong.
func SelfTest(ctx context.Context) error {
	if Judge(ctx, Call{Command: "gh pr comment 7 -b hi >/dev/null"}) == nil {
		return errors.New("a write with hidden output was not denied")
	}
	return nil
}
