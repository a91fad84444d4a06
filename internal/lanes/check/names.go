package check

import (
	"slices"
	"strings"
	"unicode"

	"gh-safe/internal/secret"
	"gh-safe/internal/text"
)

// A kind is what a credential is good for.
type kind int

const (
	other kind = iota
	modelKey
	writeToken // a personal or App token, or a deploy key
)

// The words that names of secrets, variables and inputs are made of.
var (
	modelMakers = []string{
		"AIDER", "ANTHROPIC", "BEDROCK", "CEREBRAS", "CHATGPT", "CLAUDE", "CLAUDECODE", "CODEX", "COHERE", "COPILOT",
		"DASHSCOPE", "DEEPSEEK", "FIREWORKS", "GEMINI", "GENAI", "GPT", "GROK", "GROQ", "KIMI", "LITELLM", "LLM", "MISTRAL",
		"MOONSHOT", "OPENAI", "OPENCODE", "OPENROUTER", "PERPLEXITY", "QWEN", "XAI", "ZAI",
	}
	// These mean a model only in the name of an API key.
	commonWords = []string{"AI", "AMP", "CURSOR", "MODEL", "TOGETHER"}
	// Their credentials are named like GitHub's, and cannot write to it.
	otherServices = []string{
		"ADO", "AIRTABLE", "ASANA", "ATLASSIAN", "AZDO", "AZURE", "BITBUCKET", "DEVOPS", "DISCORD", "DOCKER", "DOCKERHUB",
		"FIGMA", "GITEA", "GITLAB", "JIRA", "MARKETPLACE", "NPM", "OVSX", "SLACK", "TELEGRAM", "VSCE", "VSX",
	}
	// A token that is named with these words alone is GitHub's.
	repositoryRoles = []string{
		"ACCESS", "ACTIONS", "ADMIN", "APP", "AUTOMATION", "BOT", "GIT", "INSTALLATION", "MERGE", "ORG", "PERSONAL", "PR",
		"PUSH", "RELEASE", "REPO", "TOKEN", "WORKFLOW", "WRITE", "X",
	}
	// A name with one of these is about a credential, and is not one.
	aboutOne = []string{
		"BUDGET", "CACHE", "COUNT", "ENABLED", "FILE", "HAS", "HEADER", "ID", "LIMIT", "NAME", "PATH", "PREFIX",
		"PRESENT", "SET", "URL", "USAGE",
	}
)

type words []string

func wordsOf(name string) words {
	return strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

func (w words) has(wanted ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(wanted, word) })
}

// kindOf tells a credential by its name, in any spelling: the input
// openai-api-key is the variable OPENAI_API_KEY.
func kindOf(name string) kind {
	w := wordsOf(name)
	switch {
	case w.has(aboutOne...):
		return other
	case slices.Contains(secret.ModelKeys, strings.Join(w, "_")), isCopilotToken(name),
		slices.Equal(w, words{"GOOGLE", "API", "KEY"}): // Gemini's other name
		return modelKey
	case namesWriteToken(w):
		return writeToken
	case w.has(modelMakers...) && w.has("KEY", "APIKEY", "TOKEN", "SECRET", "CREDENTIALS", "AUTH") && !w.has(otherServices...),
		w.has(commonWords...) && (w.has("APIKEY") || w.has("API") && w.has("KEY", "TOKEN")),
		w.has("OPENAI", "ANTHROPIC") && (len(w) == 1 || w.has("KEY", "APIKEY", "TOKEN")):
		return modelKey
	}
	return other
}

func namesWriteToken(w words) bool {
	onlyRoles := !slices.ContainsFunc(w, func(word string) bool { return !slices.Contains(repositoryRoles, word) })
	switch {
	case w.has(otherServices...):
		return false
	case w.has("TOKEN"):
		return w.has("GH", "GITHUB", "PAT") || onlyRoles && len(w) > 1 && !slices.Equal(w, words{"ACCESS", "TOKEN"})
	case w.has("KEY", "PEM"):
		return w.has("APP") && w.has("PRIVATE", "PEM", "GH", "GITHUB") || w.has("DEPLOY") && w.has("GH", "GITHUB", "REPO")
	}
	return w.has("PAT", "GHTOKEN", "GITHUBTOKEN")
}

// isCopilotToken reports whether name is a GitHub token that is meant for
// Copilot CLI.
func isCopilotToken(name string) bool {
	w := wordsOf(name)
	return w.has("COPILOT") && w.has("TOKEN", "PAT")
}

// signsInByCloud reports whether a variable has Claude Code or Gemini CLI reach
// a model with the job's cloud credentials, so that no key is in sight.
func signsInByCloud(variable, value string) bool {
	switches := []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "GOOGLE_GENAI_USE_VERTEXAI"}
	return slices.Contains(switches, variable) && !slices.Contains([]string{"", "0", "false"}, value)
}

var copilotCommand = text.Pattern(`(?m)^[^#\n]*?(?:^|[\s;&|(]|@github/)copilot(?:@\S+)?[ \t](?:[^;&|\n]*[ \t])?(?:-p|--prompt|--allow-[a-z-]+|--yolo)\b`)

func runsCopilot(script string) bool {
	return strings.Contains(script, "copilot") && copilotCommand().MatchString(strings.ReplaceAll(script, "\\\n", " "))
}

// An action is the name in a step's uses, in lower case and without a version.
type action string

func (a action) contains(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(string(a), part) })
}

// provides says what a job has by using the action at all. An engine reaches a
// model even with no key in sight, and whatever token an App's action asks for,
// the job has the private key that makes any other.
func (a action) provides() kind {
	switch {
	case a.contains("/claude-code-action/agent-approval-check"): // counts approvals, and runs no model
		return other
	case a.contains("/claude-code-", "/codex-action", "/run-gemini-cli", "/gemini-cli-action", "/ai-inference", "/opencode/github"):
		return modelKey
	case a.contains("app-token", "application-token", "app-installation-token", "octo-sts/"):
		return writeToken
	}
	return other
}

// takes says what an input is for, where its own name is too plain to tell.
func (a action) takes(input string) kind {
	owner, _, _ := strings.Cut(string(a), "/")
	worksOnGitHub := slices.Contains([]string{"actions", "github", "peter-evans", "softprops", "stefanzweifel"}, owner) ||
		a.contains("checkout", "comment", "commit", "pull-request", "release")
	if worksOnGitHub && (input == "token" || input == "ssh-key") {
		return writeToken
	}
	return other
}

func (a action) loadsSecrets() bool { return a.contains("vault", "secret", "bitwarden/") }
