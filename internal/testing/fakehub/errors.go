package fakehub

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/graph-gophers/graphql-go"
	"github.com/graph-gophers/graphql-go/ast"
	gqlerrors "github.com/graph-gophers/graphql-go/errors"
)

// An apiError is an entry of a GraphQL response's errors, in GitHub's shape.
type apiError struct {
	Type       string               `json:"type,omitempty"`
	Path       []any                `json:"path,omitempty"`
	Extensions *extensions          `json:"extensions,omitempty"`
	Locations  []gqlerrors.Location `json:"locations,omitempty"`
	Message    string               `json:"message"`
}

type extensions struct {
	Code         string    `json:"code,omitempty"`
	TypeName     string    `json:"typeName,omitempty"`
	FieldName    string    `json:"fieldName,omitempty"`
	ArgumentName string    `json:"argumentName,omitempty"`
	VariableName string    `json:"variableName,omitempty"`
	Problems     []problem `json:"problems,omitempty"`
}

type problem struct {
	Path        []string `json:"path"`
	Explanation string   `json:"explanation"`
}

func (e *apiError) Error() string { return e.Message }

func failure(errorType, format string, args ...any) *apiError {
	return &apiError{Type: errorType, Message: fmt.Sprintf(format, args...)}
}

func notFound(format string, args ...any) *apiError {
	return failure("NOT_FOUND", "Could not resolve to "+format, args...)
}

func unknownID(id graphql.ID) *apiError { return notFound("a node with the global id of '%s'", id) }

func unprocessable(format string, args ...any) *apiError {
	return failure("UNPROCESSABLE", format, args...)
}

// reword turns the library's error into GitHub's. Of the validation errors,
// that is done for those by which a client learns that a server is old.
func reword(err *gqlerrors.QueryError) *apiError {
	if own, ok := errors.AsType[*apiError](err.ResolverError); ok {
		return &apiError{Type: own.Type, Path: slices.Concat(err.Path, own.Path), Message: own.Message}
	}
	e := &apiError{Path: err.Path, Locations: err.Locations, Message: err.Message}
	var name, owner string
	reads := func(format string, names ...any) bool {
		_, mismatch := fmt.Sscanf(err.Message, format, names...)
		return mismatch == nil
	}
	switch {
	case reads("Cannot query field %q on type %q", &name, &owner):
		e.Message = fmt.Sprintf("Field '%s' doesn't exist on type '%s'", name, owner)
		e.Extensions = &extensions{Code: "undefinedField", TypeName: owner, FieldName: name}
	case reads("Field %q is not defined by type %q", &name, &owner):
		e.Message = fmt.Sprintf("InputObject '%s' doesn't accept argument '%s'", owner, name)
		e.Extensions = &extensions{Code: "argumentNotAccepted", TypeName: "InputObject", ArgumentName: name}
	}
	return e
}

// undefinedInputs finds variables whose type, or one of whose keys, the schema
// does not have.
func (op operation) undefinedInputs(schema *graphql.Schema) (errs []*apiError) {
	if op.definition == nil {
		return nil
	}
	for _, variable := range op.definition.VariableDefinitions {
		name, typeName := variable.Variable, variable.Type.Name()
		switch definition := schema.AST().Types[typeName].(type) {
		case nil:
			errs = append(errs, &apiError{
				Message:    fmt.Sprintf("%s isn't a defined input type (on $%s)", typeName, name),
				Extensions: &extensions{Code: "variableRequiresValidType", TypeName: typeName, VariableName: name},
			})
		case *ast.InputObject:
			value, _ := op.Variables[name].(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(value)) {
				if definition.Values.Get(key) != nil {
					continue
				}
				why := "Field is not defined on " + typeName
				errs = append(errs, &apiError{
					Message:    fmt.Sprintf("Variable $%s of type %s was provided invalid value for %s (%s)", name, variable.Type, key, why),
					Extensions: &extensions{Problems: []problem{{[]string{key}, why}}},
				})
			}
		}
	}
	// GitHub names a missing mutation as well as its missing input type.
	if errs != nil {
		for _, err := range schema.Validate(op.Query) {
			if strings.HasPrefix(err.Rule, "FieldsOnCorrectType") {
				errs = append(errs, reword(err))
			}
		}
	}
	return errs
}
