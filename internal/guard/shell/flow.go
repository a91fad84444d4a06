package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A link is one statement of a list or pipeline, and the operator before it.
type link struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// links flattens a list or a pipeline, which the parser nests as deep as it is
// long.
func links(cmd *syntax.BinaryCmd) []link {
	var chain []link
	for {
		chain = append(chain, link{cmd.Op, cmd.Y})
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(cmd) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			break
		}
		cmd = left
	}
	chain = append(chain, link{stmt: cmd.X})
	slices.Reverse(chain)
	return chain
}

func (r *runner) pipeline(chain []link) {
	input, start := r.fds[0], len(r.commands)
	for i, l := range chain {
		r.subshell(func() {
			r.fds[0] = input
			if i+1 < len(chain) {
				input = newPipe()
				r.fds[1] = input
				if chain[i+1].op == syntax.PipeAll {
					r.fds[2] = input
				}
			}
			r.stmt(l.stmt)
		})
	}
	r.lastReal = min(r.lastReal, start) // the stages count as one command
	// Under pipefail, the last command does not decide alone.
	if r.status == succeeded {
		r.status = likely
	}
}

// list follows statements joined by && and ||. An || handles the failure of the last
// command before it that can really fail, and of no earlier one.
func (r *runner) list(chain []link) {
	unexcused := len(r.commands)
	r.stmt(chain[0].stmt)
	unexcused = max(unexcused, r.lastReal)
	for chain = chain[1:]; len(chain) > 0 && r.flow == running; {
		if chain[0].op == syntax.AndStmt {
			n := 1
			for n < len(chain) && chain[n].op == syntax.AndStmt {
				n++
			}
			r.onSuccess(chain[:n])
			unexcused = max(unexcused, r.lastReal)
			chain = chain[n:]
			continue
		}
		before := len(r.commands)
		if r.onFailure(chain[0].stmt) {
			for _, c := range r.commands[unexcused:before] {
				c.excused = true
			}
			unexcused = before
		}
		chain = chain[1:]
	}
}

// onSuccess follows statements joined by &&. A program is assumed to succeed, so in
// `mkdir x && cd x` the cd always happens. A test can go either way, so what follows it
// only may happen.
func (r *runner) onSuccess(chain []link) {
	for i, l := range chain {
		before := r.status
		switch {
		case before == failed || r.flow != running:
			return
		case before == succeeded:
			r.stmt(l.stmt)
		case before == likely && !r.reassigns(l.stmt) || r.exhausted() || r.depth > deepestCall:
			r.stmt(l.stmt)
			if r.status == succeeded {
				r.status = likely
			}
			if r.flow != running {
				r.flow = running // only if the program did succeed
				return
			}
		default:
			r.depth++
			r.oneOf(func() { r.status = failed }, func() {
				r.status = succeeded
				r.onSuccess(chain[i:])
			})
			r.depth--
			return
		}
	}
}

// reassigns reports whether s only changes a variable that already has a value, as in
// `found=0; grep x && found=1`. The program before such a statement is being used as a
// test.
func (r *runner) reassigns(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0 && len(call.Assigns) == 1 && call.Assigns[0].Name != nil && r.vars[call.Assigns[0].Name.Value].Set
}

// onFailure follows an || branch, and reports whether it excuses the failure.
func (r *runner) onFailure(branch *syntax.Stmt) (excuses bool) {
	follow := func() {
		r.status = failed
		r.stmt(branch)
		excuses = !r.status.fails()
	}
	switch before := r.status; before {
	case succeeded:
	case failed:
		follow()
	default:
		r.oneOf(follow, func() { r.status = before })
		if !excuses {
			r.status = before
		}
	}
	return excuses
}

// oneOf follows several alternatives, each from the same starting state. Afterwards,
// only what they all agree on is known.
func (r *runner) oneOf(paths ...func()) {
	var ends []map[string]variable
	start, fds := r.status, r.fds
	result, next := none, exiting
	for _, path := range paths {
		mark := r.mark()
		r.status, r.flow = start, running
		path()
		result, next = result.or(r.status), min(next, r.flow)
		if r.flow != exiting && !r.exhausted() {
			r.spent += (r.mark() - mark) * stepCost
			ends = append(ends, r.changesSince(mark))
		}
		r.rollback(mark)
		r.fds = fds
	}
	r.merge(ends)
	r.status, r.flow = result, next
}

func (r *runner) ifClause(c *syntax.IfClause) {
	r.status = succeeded
	if c == nil || r.depth >= deepestNode {
		return
	}
	r.depth++
	r.stmts(c.Cond)
	then, otherwise := func() { r.stmts(c.Then) }, func() { r.ifClause(c.Else) }
	switch {
	case r.flow != running:
	case r.status == succeeded:
		then()
	case r.status == failed:
		otherwise()
	default:
		r.oneOf(then, otherwise)
	}
	r.depth--
}

func (r *runner) caseClause(c *syntax.CaseClause) {
	word := r.literal(c.Word)
	var paths []func()
	matched := failed
	for _, item := range c.Items {
		match := failed
		for _, pattern := range item.Patterns {
			if m := r.match(word, pattern); match != succeeded && m != failed {
				match = m
			}
		}
		if match == failed && matched != undecided {
			continue
		}
		paths = append(paths, func() {
			r.status = succeeded
			r.stmts(item.Stmts)
		})
		if item.Op != syntax.Break {
			matched = undecided // it falls through
		} else if match == succeeded {
			r.oneOf(paths...)
			return
		}
	}
	r.oneOf(append(paths, func() { r.status = succeeded })...)
}
