package effect

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/endpoint"
)

// Tool adds the effects of an MCP tool call. GitHub's server gains and renames
// tools often, so a write is told by the verb in its name.
func (a *Analysis) Tool(name string, arguments json.RawMessage) {
	var args struct {
		Owner      string `json:"owner"`
		Repo       string `json:"repo"`
		FullName   string `json:"repo_full_name"`
		Repository string `json:"repository_full_name"`
	}
	_ = json.Unmarshal(arguments, &args) // a field of another type leaves the rest filled
	target := cmp.Or(args.FullName, args.Repository, args.Repo)
	if !strings.Contains(target, "/") {
		target = args.Owner + "/" + target
	}
	if target == "/" || !isGitHubTool(name) || !toolWrites(name) {
		return
	}
	// The server's host is in its own settings, and is taken to be the project's.
	host, _ := auth.DefaultHost()
	if project, ok := a.Project(); ok {
		host = project.Host()
	}
	fields := jsonFields(string(arguments))
	number := cmp.Or(valueOf(fields, "issue_number"), valueOf(fields, "pullNumber"), valueOf(fields, "pull_number"), valueOf(fields, "pr_number"))
	a.add(Write{Command: name, Targets: numbered(named(target, host), itemNumber(number)), Texts: fieldTexts(fields)})
	if strings.HasSuffix(name, "delete_repository") {
		a.administer(endpoint.DeleteRepository)
	}
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// isGitHubTool reports whether a tool may belong to GitHub's MCP server, going by the
// server's name in the tool's name. Cursor leaves the server's name out and Docker's
// gateway puts its own there, so their tools always count.
func isGitHubTool(name string) bool {
	return strings.HasPrefix(name, "MCP:") || strings.Contains(name, "MCP_DOCKER") || slices.ContainsFunc(words(name), func(word string) bool {
		return strings.Contains(word, "github") || word == "gh" || word == "ghe"
	})
}

func toolWrites(name string) bool {
	if i := strings.LastIndex(name, "__"); i >= 0 {
		name = name[i:]
	}
	words := words(name)
	if len(words) == 0 || words[len(words)-1] == "read" {
		return false
	}
	for i, word := range words {
		switch word {
		case "get", "list", "search", "download", "fetch", "compare", "check", "summarize", "fork", "star", "unstar":
			return false
		case "request":
			if i == 0 || words[i-1] != "pull" {
				return true
			}
		case "run":
			return !slices.Contains(words[i:], "scanning")
		case "write", "add", "create", "update", "edit", "set", "delete", "remove", "merge", "push", "assign", "submit", "dismiss",
			"reply", "resolve", "unresolve", "close", "reopen", "lock", "unlock", "rerun", "cancel", "reprioritize", "transfer",
			"mark", "convert", "enable", "disable", "upload":
			return !strings.HasSuffix(name, "create_repository") && !strings.HasSuffix(name, "_from_template")
		}
	}
	return false
}
