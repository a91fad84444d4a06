package fakehub

import (
	"context"
	_ "embed"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/graph-gophers/graphql-go"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// A Feature is a part of the schema that Enterprise servers may lack.
type Feature string

// The features, by their names in the schema.
const (
	RequestCopilotCodeReview Feature = "requestCopilotCodeReview"
	RequestReviewsByLogin    Feature = "requestReviewsByLogin"
	ResolutionReason         Feature = "resolutionReason"
)

// Features lists every feature. An old server lacks them all.
func Features() []Feature {
	return []Feature{RequestCopilotCodeReview, RequestReviewsByLogin, ResolutionReason}
}

//go:embed schema.graphql
var schemaText string

// schemas holds a parsed schema for each set of lacking features. All hubs
// share them: resolvers find theirs in the context.
var schemas sync.Map

func schemaWithout(lacks []Feature) *graphql.Schema {
	var key strings.Builder
	for _, feature := range lacks {
		key.WriteString(string(feature))
	}
	if schema, ok := schemas.Load(key.String()); ok {
		return schema.(*graphql.Schema)
	}
	var text strings.Builder
	// gh asks for a user's name and a team's in one selection. GitHub takes that, but
	// our validator does so only if both have the same type.
	lax := strings.Replace(schemaText, "type Team { id: ID!, name: String!", "type Team { id: ID!, name: String", 1)
	for line := range strings.Lines(lax) {
		if _, tag, _ := strings.Cut(line, " # "); !slices.Contains(lacks, Feature(strings.TrimSpace(tag))) {
			text.WriteString(line)
		}
	}
	// One resolver runs at a time, so the hub's lock covers them all.
	schema := graphql.MustParseSchema(text.String(), &root{}, graphql.UseFieldResolvers(), graphql.MaxParallelism(1))
	schemas.Store(key.String(), schema)
	return schema
}

type operation struct {
	Query     string         `json:"query"`
	Name      string         `json:"operationName"`
	Variables map[string]any `json:"variables"`

	malformed  bool
	definition *ast.OperationDefinition // nil if the query does not parse
}

func parseOperation(body []byte) (op operation) {
	op.malformed = json.Unmarshal(body, &op) != nil
	if document, err := parser.ParseQuery(&ast.Source{Input: op.Query}); err == nil {
		op.definition = document.Operations.ForName(op.Name)
	}
	return op
}

func (op operation) describe(r *Request) {
	variables, _ := json.Marshal(op.Variables)
	r.Query, r.Variables = op.Query, string(variables)
	if op.definition == nil {
		return
	}
	r.Mutation = op.definition.Operation == ast.Mutation
	for _, selection := range op.definition.SelectionSet {
		if field, ok := selection.(*ast.Field); ok {
			r.Fields = append(r.Fields, field.Name)
		}
	}
}

type result struct {
	Data   json.RawMessage `json:"data,omitempty"`
	Errors []*apiError     `json:"errors,omitempty"`
}

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func (c *call) graphQL(op operation) *response {
	if op.malformed {
		return restError(http.StatusBadRequest, "Problems parsing JSON")
	}
	schema := schemaWithout(c.Lacks)
	if errs := op.undefinedInputs(schema); errs != nil {
		return jsonResponse(http.StatusOK, result{Errors: errs})
	}
	executed := schema.Exec(context.WithValue(context.Background(), callKey{}, c), op.Query, op.Name, op.Variables)
	errs := c.missing
	for _, err := range executed.Errors {
		errs = append(errs, reword(err))
	}
	return jsonResponse(http.StatusOK, result{executed.Data, errs})
}
