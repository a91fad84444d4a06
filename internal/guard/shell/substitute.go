package shell

import (
	"io"

	"mvdan.cc/sh/v3/syntax"
)

// eachWord visits the outermost words in node.
func eachWord(node syntax.Node, visit func(*syntax.Word)) {
	syntax.Walk(node, func(node syntax.Node) bool {
		word, ok := node.(*syntax.Word)
		if ok {
			visit(word)
		}
		return !ok
	})
}

// substitute follows $(...).
func (r *runner) substitute(w io.Writer, c *syntax.CmdSubst) error {
	output, status := &stream{}, r.status
	r.subshell(func() {
		r.fds[1] = output
		if len(c.Stmts) == 1 && c.Stmts[0].Cmd == nil { // $(<file)
			r.redirect(c.Stmts[0].Redirs)
			output.add(r.content("-")...)
			return
		}
		r.stmts(c.Stmts)
	})
	r.status = status
	_, err := io.WriteString(w, r.join(output.pieces))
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
