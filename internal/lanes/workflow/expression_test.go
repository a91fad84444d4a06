package workflow_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"
)

// An object is a context of Actions' expressions, or a part of one.
type object = map[string]any

// A scope evaluates the part of the expression language that the generated
// workflows use, and panics at the rest. Apart from quotes and hyphens, that
// part is Go's syntax.
type scope object

var (
	placeholder = regexp.MustCompile(`\$\{\{(.*?)\}\}`)
	notGo       = regexp.MustCompile(`'[^']*'|-`)
)

func (s scope) expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string { return show(s.value(found[3 : len(found)-2])) })
}

// allows reports whether an `if` lets a job or step run.
func (s scope) allows(condition string, successSoFar bool) bool {
	return (successSoFar || strings.Contains(condition, "always()")) && (condition == "" || truthy(s.value(condition)))
}

func (s scope) value(expression string) any {
	tree, err := parser.ParseExpr(notGo.ReplaceAllStringFunc(expression, func(found string) string {
		if found == "-" {
			return "__"
		}
		return strconv.Quote(strings.Trim(found, "'"))
	}))
	if err != nil {
		panic(err)
	}
	return s.eval(tree)
}

func (s scope) eval(node ast.Expr) any {
	switch n := node.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(n.Value)
		return text
	case *ast.Ident:
		if context, ok := s[n.Name]; ok {
			return context
		}
	case *ast.SelectorExpr:
		parent, _ := s.eval(n.X).(object)
		return parent[strings.ReplaceAll(n.Sel.Name, "__", "-")]
	case *ast.UnaryExpr:
		return !truthy(s.eval(n.X))
	case *ast.BinaryExpr:
		left, right := s.eval(n.X), s.eval(n.Y)
		switch {
		case n.Op == token.EQL || n.Op == token.NEQ:
			return strings.EqualFold(show(left), show(right)) == (n.Op == token.EQL)
		case truthy(left) == (n.Op == token.LOR):
			return left
		}
		return right
	case *ast.CallExpr:
		text := func(i int) string { return strings.ToLower(show(s.eval(n.Args[i]))) }
		switch fmt.Sprint(n.Fun) {
		case "always":
			return true
		case "contains":
			return strings.Contains(text(0), text(1))
		case "startsWith":
			return strings.HasPrefix(text(0), text(1))
		case "toJSON":
			encoded, _ := json.MarshalIndent(s.eval(n.Args[0]), "", "  ")
			return string(encoded)
		}
	}
	panic(fmt.Sprintf("cannot evaluate %#v", node))
}

func truthy(value any) bool { return value != nil && value != false && value != "" }

func show(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
