package shell

import (
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// number returns the value of an expression that is one number or one variable,
// as an array's index usually is. Nothing is calculated.
func (r *runner) number(expr syntax.ArithmExpr) (n int, known bool) {
	word, ok := expr.(*syntax.Word)
	if !ok {
		r.arithmetic(expr)
		return 0, false
	}
	text := r.literal(word)
	if syntax.ValidName(word.Lit()) {
		text = r.value(text)
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// arithmetic follows the commands inside expressions. Each variable that they
// name becomes unknown, because they may assign to it.
func (r *runner) arithmetic(exprs ...syntax.ArithmExpr) {
	for _, expr := range exprs {
		if expr == nil {
			continue
		}
		eachWord(expr, func(word *syntax.Word) {
			if name := r.literal(word); syntax.ValidName(name) {
				r.setString(name, Unknown)
			}
		})
	}
}
