package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// iterate runs a loop's body once, and reports whether the loop goes on. What
// follows a loop is always followed.
func (r *runner) iterate(body []*syntax.Stmt) bool {
	r.stmts(body)
	ended := r.flow > continuing
	r.flow, r.status = running, likely
	return !ended && r.mayRepeat()
}

// repeat follows a body that runs an unknown number of times. The second pass
// sees as unknown whatever the first one changed.
func (r *runner) repeat(body []*syntax.Stmt) {
	mark := r.mark()
	r.oneOf(func() {}, func() { r.iterate(body) })
	if r.mark() > mark && r.mayRepeat() {
		r.oneOf(func() {}, func() { r.iterate(body) })
	}
	r.status = likely
}

func (r *runner) forClause(c *syntax.ForClause) {
	switch loop := c.Loop.(type) {
	case *syntax.WordIter:
		items := r.params()
		if loop.InPos.IsValid() || loop.Lparen.IsValid() {
			items = r.arguments(loop.Items)
		}
		for _, item := range items {
			if strings.ContainsAny(item, "*?") && !strings.ContainsAny(item, " :|") {
				item = Unknown // a glob
			}
			if loop.Name != nil {
				r.assign(loop.Name.Value, item)
			}
			for _, name := range loop.Names { // zsh takes several items at a time
				r.assign(name.Value, Unknown)
			}
			if !Known(item) {
				r.repeat(c.Do)
			} else if !r.iterate(c.Do) {
				break
			}
		}
	case *syntax.CStyleLoop:
		r.arithmetic(loop.Init, loop.Cond, loop.Post)
		r.repeat(c.Do)
	}
	r.status = likely
}

// whileClause repeats a loop for as long as it reads known lines.
func (r *runner) whileClause(c *syntax.WhileClause) {
	for r.flow == running {
		lines := r.linesRead
		r.stmts(c.Cond)
		if c.Until {
			r.status = r.status.negated()
		}
		if r.status == failed {
			break
		}
		if r.linesRead == lines {
			r.repeat(c.Do)
			break
		}
		if !r.iterate(c.Do) {
			break
		}
	}
	r.status = likely
}
