package shell

import "mvdan.cc/sh/v3/syntax"

func (r *runner) stmts(list []*syntax.Stmt) {
	for _, s := range list {
		r.stmt(s)
	}
}

func (r *runner) stmt(s *syntax.Stmt) {
	if s == nil || r.flow != running || r.depth >= deepestNode {
		return
	}
	r.depth++
	r.spent += stepCost
	if s.Background {
		r.subshell(func() { r.redirected(s) })
		r.status = likely
	} else {
		r.redirected(s)
	}
	if s.Negated {
		r.status = r.status.negated()
	}
	r.depth--
}

// redirected runs a statement's command under its redirections. A simple
// command's words are expanded first, so those do not apply to substitutions.
func (r *runner) redirected(s *syntax.Stmt) {
	outer := r.fds
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		args := r.arguments(cmd.Args)
		hidden := r.assignAll(cmd.Assigns, len(args) > 0)
		r.redirect(s.Redirs)
		if len(args) == 1 && args[0] == "exec" { // its redirections stay
			outer = r.fds
		}
		if from, to := cmd.Pos().Offset(), cmd.End().Offset(); from <= to && to <= uint(len(r.script)) {
			r.source = r.script[from:to]
		}
		r.call(args)
		r.restore(hidden)
	case *syntax.DeclClause:
		r.declare(cmd)
		r.redirect(s.Redirs)
	default:
		r.redirect(s.Redirs)
		r.compound(cmd)
	}
	if len(s.Redirs) > 0 {
		r.fds = outer
	}
}

func (r *runner) compound(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case *syntax.Block:
		r.stmts(cmd.Stmts)
	case *syntax.Subshell:
		r.subshell(func() { r.stmts(cmd.Stmts) })
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			r.pipeline(links(cmd))
		} else {
			r.list(links(cmd))
		}
	case *syntax.IfClause:
		r.ifClause(cmd)
	case *syntax.CaseClause:
		r.caseClause(cmd)
	case *syntax.ForClause:
		r.forClause(cmd)
	case *syntax.WhileClause:
		r.whileClause(cmd)
	case *syntax.TestClause:
		r.status = r.testExpr(cmd.X)
	case *syntax.ArithmCmd:
		r.arithmetic(cmd.X)
		r.status = undecided
	case *syntax.LetClause:
		r.arithmetic(cmd.Exprs...)
		r.status = undecided
	case *syntax.TimeClause:
		r.stmt(cmd.Stmt)
	case *syntax.CoprocClause:
		r.subshell(func() { r.stmt(cmd.Stmt) })
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			r.set(functionKey(cmd.Name.Value), variable{function: &function{body: cmd.Body, script: r.script}})
		}
		r.status = likely
	default:
		r.status = likely
	}
}
