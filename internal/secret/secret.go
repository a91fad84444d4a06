// Package secret finds the environment's secrets in text that is about to
// leave the machine. Its errors name the variable and never show the value.
package secret

import (
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"gh-safe/internal/exit"
)

// ModelKeys are the variables that the engines read their credentials from.
var ModelKeys = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
	"OPENAI_API_KEY", "CODEX_API_KEY", "AZURE_OPENAI_API_KEY",
	"COPILOT_GITHUB_TOKEN", "GEMINI_API_KEY", "CURSOR_API_KEY",
	"OPENROUTER_API_KEY", "AWS_BEARER_TOKEN_BEDROCK",
}

// minLength keeps settings such as TOKEN_LIMIT=4096 from counting.
const minLength = 12

// A Secret is a value that must not be published.
type Secret struct {
	Name  string
	Value string
}

// A Set is the secrets that a process holds.
type Set []Secret

// FromEnv returns the secrets in this process's environment.
func FromEnv() Set { return From(os.Environ()) }

// From returns the secrets among NAME=VALUE pairs: the long values whose name
// marks them as a key, token or secret, and that are no word or path.
func From(environ []string) Set {
	var set Set
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		value = strings.TrimSpace(value)
		if len(value) >= minLength && marksSecret(name) && !isWord(value) && !isPath(value) {
			set = append(set, Secret{name, value})
		}
	}
	return set
}

// With adds a secret that is not in the environment, if it is long enough to
// be told from ordinary text.
func (s Set) With(secret Secret) Set {
	if len(secret.Value) < minLength {
		return s
	}
	return append(s, secret)
}

// Check refuses content that holds one of the secrets. What says what the
// content is, such as "the body".
func (s Set) Check(what, content string) error {
	for _, secret := range s {
		if strings.Contains(content, secret.Value) {
			return exit.Refused.Errorf("%s holds the value of %s", what, secret.Name).
				Hint("take the secret out and run the command again")
		}
	}
	return nil
}

func marksSecret(name string) bool {
	// git numbers its settings' names as GIT_CONFIG_KEY_0 and so on.
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "FILE", "PATH", "DIR", "NAME":
		return false // where a secret is kept
	}
	return slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimSuffix(word, "S")
		return word == "PAT" || slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE"},
			func(mark string) bool { return strings.HasSuffix(word, mark) })
	})
}

func isWord(value string) bool {
	const longestWord = 20
	rest := value[1:]
	return len(value) <= longestWord &&
		!strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }) &&
		(rest == strings.ToLower(rest) || rest == strings.ToUpper(rest))
}

// isPath goes by shape alone. If a file of that name made it a path, an agent
// could get a key past the check with touch.
func isPath(value string) bool {
	if slices.Contains([]string{".pem", ".key", ".pub", ".json", ".txt", ".env"}, path.Ext(value)) {
		return true
	}
	if strings.HasPrefix(value, "/") {
		// One base64 key in 64 starts with a slash.
		looksRandom := len(value) >= 32 && !strings.ContainsAny(value, "._- ") && strings.Count(value, "/") < 5 &&
			strings.ContainsFunc(value, unicode.IsUpper) && strings.ContainsFunc(value, unicode.IsDigit)
		return !looksRandom
	}
	return value[1:3] == `:\` || slices.ContainsFunc([]string{"~/", "./", "../"},
		func(start string) bool { return strings.HasPrefix(value, start) })
}
