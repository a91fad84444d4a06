package secret

import (
	"strings"

	"gh-safe/internal/text"
)

const (
	upperAndDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	alphanumeric   = upperAndDigits + "abcdefghijklmnopqrstuvwxyz"
	base64URL      = alphanumeric + "-_"
	base64         = alphanumeric + "+/="
)

// A format is a kind of secret that its issuer marks with a prefix.
type format struct {
	name, prefix string

	// length returns how much of the text after the prefix belongs to the
	// secret, or 0 if that text is no such secret.
	length func(rest string) int
}

var formats = []format{
	{"a private key", "-----BEGIN ", privateKey},
	{"a private key", "AGE-SECRET-KEY-1", token(upperAndDigits, 58, 58)},
	{"a GitHub token", "ghp_", token(alphanumeric, 36, 255)},
	{"a GitHub token", "gho_", token(alphanumeric, 36, 255)},
	{"a GitHub token", "ghu_", token(alphanumeric, 36, 255)},
	{"a GitHub token", "ghs_", token(base64URL+".", 36, 1000)},
	{"a GitHub token", "ghr_", token(alphanumeric, 36, 255)},
	{"a GitHub token", "github_pat_", token(alphanumeric+"_", 82, 255)},
	{"a GitLab token", "glpat-", token(base64URL, 20, 255)},
	{"an Anthropic key", "sk-ant-", token(base64URL, 40, 255)},
	{"an OpenAI key", "sk-proj-", token(base64URL, 40, 255)},
	{"an OpenAI key", "sk-svcacct-", token(base64URL, 40, 255)},
	{"an OpenAI key", "sk-admin-", token(base64URL, 40, 255)},
	{"an OpenRouter key", "sk-or-v1-", token(alphanumeric, 64, 64)},
	{"a Google API key", "AIza", token(base64URL, 35, 35)},
	{"an AWS access key", "AKIA", token(upperAndDigits, 16, 16)},
	{"a Slack token", "xoxb-", token(alphanumeric+"-", 40, 255)},
	{"a Slack token", "xoxp-", token(alphanumeric+"-", 40, 255)},
	{"a Stripe key", "sk_live_", token(alphanumeric, 24, 255)},
	{"an npm token", "npm_", token(alphanumeric, 36, 36)},
	{"a PyPI token", "pypi-AgE", token(base64URL, 60, 1000)},
}

// CheckFormats refuses content that holds a private key, or a token in a
// well-known format. A placeholder such as ghp_xxxx… is ordinary text.
func CheckFormats(what, content string) error {
	for _, f := range formats {
		if start, _ := f.find(content); start >= 0 {
			return refusal(what, f.name)
		}
	}
	return nil
}

// find returns the bounds of the first secret of this format, or -1.
func (f format) find(content string) (start, end int) {
	for {
		i := strings.Index(content[end:], f.prefix)
		if i < 0 {
			return -1, -1
		}
		start, end = end+i, end+i+len(f.prefix)
		if !endsInWord(content[:start]) {
			if n := f.length(content[end:]); n > 0 {
				return start, end + n
			}
		}
	}
}

// endsInWord reports whether the text ends in the middle of a word. The letter of an
// escape such as \n does not count.
func endsInWord(s string) bool {
	n := len(s)
	return n > 0 && strings.IndexByte(alphanumeric, s[n-1]) >= 0 && (n == 1 || s[n-2] != '\\')
}

// token describes a random string of the given characters and length.
func token(alphabet string, shortest, longest int) func(string) int {
	return func(rest string) int {
		n := span(rest[:min(len(rest), longest+1)], alphabet)
		if n < shortest || n > longest || isPlaceholder(rest[:n]) {
			return 0
		}
		return n
	}
}

// isPlaceholder reports whether a token looks like an example from documentation, and
// not like a random one. Names and prose have no digits and no capitals.
func isPlaceholder(s string) bool {
	const fewestCharacters = 4
	distinct := map[rune]bool{}
	for _, r := range s {
		distinct[r] = true
	}
	lower := strings.ToLower(s)
	return len(distinct) < fewestCharacters || !strings.ContainsAny(s, upperAndDigits) ||
		strings.Contains(lower, "example") || strings.Contains(lower, "xxxxxx")
}

var keyHeader = text.Pattern(`^[A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----`)

// privateKey describes what follows "-----BEGIN " in a private key. Prose that
// only names the header has no encoded line after it.
func privateKey(rest string) int {
	const (
		longestHeader = 60
		headerLines   = 300 // Room for lines such as Proc-Type and DEK-Info.
		encodedLine   = 60  // Longer than a commit id, and shorter than a key's line.
	)
	if !keyHeader().MatchString(rest[:min(len(rest), longestHeader)]) {
		return 0
	}
	for i := range min(len(rest), headerLines) {
		if line := rest[i:min(len(rest), i+encodedLine)]; span(line, base64) == encodedLine && !isPlaceholder(line) {
			if end := strings.Index(rest, "-----END "); end > i {
				return end
			}
			return len(rest)
		}
	}
	return 0
}

// span returns how many bytes at the start of s are in the alphabet.
func span(s, alphabet string) int { return len(s) - len(strings.TrimLeft(s, alphabet)) }
