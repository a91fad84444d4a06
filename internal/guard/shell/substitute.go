package shell

import (
	"io"

	"mvdan.cc/sh/v3/syntax"
)

// substitutionsIn follows the commands inside a node whose value is of no use.
func (r *runner) substitutionsIn(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		word, ok := node.(*syntax.Word)
		if ok {
			r.literal(word)
		}
		return !ok
	})
}

// substitute follows $(...).
func (r *runner) substitute(w io.Writer, c *syntax.CmdSubst) error {
	output, status, outer := &stream{}, r.status, r.calculation
	r.calculation = nil
	r.subshell(func() {
		r.fds[1] = output
		if len(c.Stmts) == 1 && c.Stmts[0].Cmd == nil { // $(<file)
			r.redirect(c.Stmts[0].Redirs)
			output.add(r.content("-")...)
			return
		}
		r.stmts(c.Stmts)
	})
	r.captures = append(r.captures, output)
	text := r.join(output.pieces)
	r.status, r.calculation = status, outer
	if outer != nil {
		text = outer.operand(text)
	}
	_, err := io.WriteString(w, text)
	return err
}

// substituteProcess follows <(...) and >(...).
func (r *runner) substituteProcess(p *syntax.ProcSubst) (string, error) {
	file := &stream{}
	r.subshell(func() {
		if p.Op == syntax.CmdOut {
			file = newPipe()
			file.write(Unknown)
			r.fds[0] = file
		} else {
			r.fds[1] = file
		}
		r.stmts(p.Stmts)
	})
	path := r.newPath()
	r.files[path] = file
	return path, nil
}
