// Package secret finds secrets in text that is about to leave the machine. It
// knows two kinds: the values that this process holds, and the formats that are
// secret wherever they came from. Its errors never show the secret.
package secret

import (
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/text"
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

// With adds a secret that is not in the environment, if it is long enough to
// be told from ordinary text.
func (s Set) With(secret Secret) Set {
	if len(secret.Value) < minLength {
		return s
	}
	return append(s, secret)
}

// Check refuses content that holds one of the set's values, a private key, or a
// token in a well-known format. What names the content, such as "the body".
func (s Set) Check(what, content string) error {
	if err := s.CheckValues(what, content); err != nil {
		return err
	}
	return CheckFormats(what, content)
}

// CheckValues refuses content that holds one of the set's values, with any line
// endings.
func (s Set) CheckValues(what, content string) error {
	content = text.UnixLines(content)
	for _, secret := range s {
		for _, part := range secret.parts() {
			if strings.Contains(content, part) {
				return refusal(what, "the value of "+secret.Name)
			}
		}
	}
	return nil
}

// parts returns the strings that would reveal the secret. A key of many lines is often
// indented or quoted, so each of its encoded lines counts by itself.
func (s Secret) parts() []string {
	parts := []string{text.UnixLines(s.Value)}
	if lines := strings.Split(parts[0], "\n"); len(lines) > 1 {
		for _, line := range lines {
			if line = strings.TrimSpace(line); len(line) >= 2*minLength && span(line, base64) == len(line) {
				parts = append(parts, line)
			}
		}
	}
	return parts
}

func refusal(what, found string) error {
	return exit.Refused.Errorf("%s holds %s", what, found).Hint("take the secret out and run the command again")
}
