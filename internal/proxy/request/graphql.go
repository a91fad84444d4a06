package request

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"gh-safe/internal/proxy"
)

// maxTokens bounds the depth of the parser's recursion.
const maxTokens = 100_000

func (w *Write) readGraphQL(req *http.Request) (writes bool, err error) {
	w.Protocol = GraphQL
	inURL := req.URL.Query()
	if proxy.IsRead(req.Method) && req.ContentLength == 0 && !mayMutate(strings.Join(inURL["query"], " ")) {
		return false, nil
	}
	if inURL.Has("query") || inURL.Has("variables") || inURL.Has("operationName") {
		return true, errors.New("part of the GraphQL request is in the URL; send all of it as the body")
	}
	body, err := readBody(req)
	if err != nil {
		return true, err
	}
	envelope, err := parseJSON(body)
	if err != nil {
		return true, err
	}
	query, queries := envelope.get("query")
	variables, variableSets := envelope.get("variables")
	name, names := envelope.get("operationName")
	if queries != 1 || query.text == "" || variableSets > 1 || names > 1 {
		return true, errors.New(`the body must be one JSON object with one "query"`)
	}
	if !mayMutate(query.text) {
		return false, nil
	}

	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Name: "query", Input: escapeLineBreaks(query.text)}, maxTokens)
	if err != nil {
		return true, fmt.Errorf("the GraphQL does not parse: %w", err)
	}
	if variables.text != "" { // GitHub also takes them as JSON in a string
		if variables, err = parseJSON([]byte(variables.text)); err != nil {
			return true, errors.New(`"variables" is not a JSON object`)
		}
	}
	calls, err := mutationsIn(document, name.text, variables)
	if err != nil || len(calls) == 0 {
		return err != nil, err
	}
	return true, w.addMutations(calls)
}

// mayMutate spares most reads the parser. GraphQL has no other way to spell the keyword.
func mayMutate(query string) bool { return strings.Contains(query, "mutation") }

// A call is one mutation with its arguments, in which the variables are filled in.
type call struct {
	name      string
	arguments value
}

// mutationsIn returns the mutations that a request may run. It takes no account
// of @skip, and it takes every operation unless the name picks some.
func mutationsIn(document *ast.QueryDocument, name string, variables value) ([]call, error) {
	c := collector{fragments: map[string][]ast.SelectionSet{}, given: map[string][]member{}}
	for _, fragment := range document.Fragments {
		c.fragments[fragment.Name] = append(c.fragments[fragment.Name], fragment.SelectionSet)
	}
	for _, variable := range variables.members {
		c.given[variable.name] = append(c.given[variable.name], variable)
	}
	picks := name != "" && slices.ContainsFunc(document.Operations, func(op *ast.OperationDefinition) bool { return op.Name == name })
	for _, op := range document.Operations {
		if op.Operation == ast.Mutation && (!picks || op.Name == name) {
			c.collectOperation(op)
		}
	}
	return c.calls, c.err
}

type collector struct {
	fragments map[string][]ast.SelectionSet
	given     map[string][]member // the request's variables

	variables map[string]value // of the current operation, with its defaults
	spread    map[string]bool  // the fragments that the current operation has used

	calls  []call
	values int
	err    error
}

func (c *collector) collectOperation(op *ast.OperationDefinition) {
	c.variables, c.spread = map[string]value{}, map[string]bool{}
	for _, definition := range op.VariableDefinitions {
		name := definition.Variable
		if _, repeated := c.variables[name]; repeated || len(c.given[name]) > 1 {
			c.err = fmt.Errorf("the variable $%s is given twice", name)
		} else if len(c.given[name]) == 1 {
			c.variables[name] = c.given[name][0].value
		} else {
			c.variables[name] = c.resolve(definition.DefaultValue)
		}
	}
	c.collect(op.SelectionSet)
}

func (c *collector) collect(selections ast.SelectionSet) {
	for _, selection := range selections {
		if !c.spend() {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			var arguments value
			for _, argument := range selection.Arguments {
				arguments.members = append(arguments.members, member{argument.Name, c.resolve(argument.Value)})
			}
			if selection.Name != "__typename" {
				c.calls = append(c.calls, call{selection.Name, arguments})
			}
		case *ast.InlineFragment:
			c.collect(selection.SelectionSet)
		case *ast.FragmentSpread:
			if !c.spread[selection.Name] {
				c.spread[selection.Name] = true
				for _, fragment := range c.fragments[selection.Name] {
					c.collect(fragment)
				}
			}
		}
	}
}

func (c *collector) resolve(literal *ast.Value) (v value) {
	switch {
	case literal == nil || literal.Kind == ast.NullValue || !c.spend():
	case literal.Kind == ast.Variable:
		v = c.variables[literal.Raw]
		c.spendOn(v)
	case literal.Kind == ast.ListValue || literal.Kind == ast.ObjectValue:
		for _, child := range literal.Children {
			v.members = append(v.members, member{child.Name, c.resolve(child.Value)})
		}
	default:
		v.text = literal.Raw
	}
	return v
}

// spendOn counts a variable each time that it is used, so that a small request
// cannot stand for a huge one.
func (c *collector) spendOn(v value) {
	const bytesPerValue = 256
	c.values += len(v.text) / bytesPerValue
	for i := 0; c.spend() && i < len(v.members); i++ {
		c.spendOn(v.members[i].value)
	}
}

func (c *collector) spend() bool {
	if c.values++; c.values > maxValues && c.err == nil {
		c.err = errTooManyValues
	}
	return c.err == nil
}
