package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A calculation is an arithmetic expression that is being evaluated.
type calculation struct{ unknown bool }

// operand lets only numbers in. The shell would evaluate other text in turn,
// at any cost.
func (c *calculation) operand(text string) string {
	if _, err := strconv.Atoi(strings.TrimSpace(text)); err == nil || text == "" {
		return text
	}
	c.unknown = true
	return "1"
}

// arithmetic evaluates expr, and reports whether the result is known. What an
// unknown expression assigns becomes unknown.
func (r *runner) arithmetic(expr syntax.ArithmExpr) (int, bool) {
	if expr == nil {
		return 0, false
	}
	r.spent += stepCost
	var target *syntax.Word
	if e, ok := expr.(*syntax.BinaryArithm); ok && e.Op == syntax.Assgn {
		// The expand package reads the old value, which must not spoil the new one.
		if word, ok := e.X.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			target, expr = word, e.Y
		}
	}

	outer := r.calculation
	r.calculation = &calculation{}
	n, err := expand.Arithm(&r.config, expr)
	known := err == nil && !r.calculation.unknown
	r.calculation = outer

	if target != nil && known {
		r.setString(target.Lit(), strconv.Itoa(n))
	} else if target != nil {
		r.setString(target.Lit(), Unknown)
	}
	return n, known
}
