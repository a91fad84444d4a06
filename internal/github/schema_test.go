package github

import (
	"encoding/json"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/validator"

	"gh-safe/internal/testing/published"
)

// everyMutation has one of each. A test below keeps it complete.
func everyMutation() []Mutation {
	thread, pull := &Thread{id: "T"}, &Pull{Issue: &Issue{id: "P"}}
	mutations := []Mutation{
		thread.Reply("text"), thread.Resolve(""), thread.Unresolve(), pull.AddComment("text"), pull.RequestCopilot(),
		pull.RequestReviews(Copilot, Actor{Login: "user"}, Actor{Login: "org/team"}),
		(&Branch{Repo: Repository{id: "R"}, Name: "head"}).CreatePull("base", "title", "text", true), BranchPull{id: "P"}.Reword("title", "text"),
	}
	mutations = append(mutations, *undo("deleteIssueComment", "C"), *undo("deletePullRequestReviewComment", "C"))
	for _, comment := range []Comment{{id: "C"}, {id: "C", inThread: true}} {
		mutations = append(mutations, comment.Edit("text"), comment.Delete())
	}
	for _, verdict := range []ReviewState{Commented, Approved, ChangesRequested} {
		threads := []NewThread{{Path: "a.go", StartLine: 1, StartSide: "LEFT", Line: 2, Side: "LEFT", Body: "text"}}
		mutations = append(mutations, pull.AddReview(NewReview{Verdict: verdict, Commit: "c0ffee", Body: "text", Threads: threads}))
	}
	mutations = append(mutations, BranchPull{id: "P"}.ConvertToDraft(), Repository{id: "R"}.MoveBranch("head", "", "0123abc", true))
	mutations = append(mutations, pull.Merge(Squash, "0"), pull.Enqueue("0"))
	for _, reason := range Reasons {
		mutations = append(mutations, thread.Resolve(reason))
	}
	return mutations
}

func TestAgainstGitHubsSchema(t *testing.T) {
	schema := published.Schema(t)
	documents := documentsIn(source(t))
	if documents["pullQuery"] != pullQuery {
		t.Fatalf("the queries were not found in the source: %v", documents)
	}
	for name, doc := range documents {
		if _, errs := gqlparser.LoadQueryWithRules(schema, string(doc), nil); errs != nil {
			t.Errorf("%s: %v", name, errs)
		}
	}

	doc, inputs := compose(everyMutation())
	parsed, errs := gqlparser.LoadQueryWithRules(schema, string(doc), nil)
	if errs != nil {
		t.Fatal(errs)
	}
	var variables map[string]any
	if encoded, err := json.Marshal(inputs); err != nil || json.Unmarshal(encoded, &variables) != nil {
		t.Fatal(err)
	}
	if _, err := validator.VariableValues(schema, parsed.Operations[0], variables); err != nil {
		t.Error(err)
	}
}

func TestEveryMutationIsListed(t *testing.T) {
	_, files := source(t)
	listed, _ := os.ReadFile("schema_test.go")
	for _, file := range files {
		for _, decl := range file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || !f.Name.IsExported() || f.Type.Results == nil {
				continue
			}
			if types.ExprString(f.Type.Results.List[0].Type) == "Mutation" && !strings.Contains(string(listed), "."+f.Name.Name+"(") {
				t.Errorf("everyMutation lacks %s", f.Name)
			}
		}
	}
}

func source(t *testing.T) (*token.FileSet, []*ast.File) {
	names, _ := filepath.Glob("*.go")
	set := token.NewFileSet()
	var files []*ast.File
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(set, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return set, files
}

// documentsIn evaluates the constants of type document. They need no imports,
// so the errors about those are ignored.
func documentsIn(set *token.FileSet, files []*ast.File) map[string]document {
	pkg, _ := (&types.Config{Error: func(error) {}}).Check("github", set, files, nil)
	documents := map[string]document{}
	for _, name := range pkg.Scope().Names() {
		if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok && c.Type().String() == "github.document" {
			documents[name] = document(constant.StringVal(c.Val()))
		}
	}
	return documents
}
