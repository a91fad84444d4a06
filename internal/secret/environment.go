package secret

import (
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"gh-safe/internal/text"
)

// FromEnv returns the secrets in this process's environment.
func FromEnv() Set { return From(os.Environ()) }

// From returns the secrets among NAME=VALUE pairs: the long values whose name
// marks them as secret, and the passwords in URLs under any name.
func From(environ []string) Set {
	var set Set
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		value = strings.TrimSpace(value)
		if isSecret(name, value) {
			set = append(set, Secret{name, value})
		}
		for _, password := range urlPasswords(value) {
			set = append(set, Secret{name, password})
		}
	}
	return set
}

// isSecret reports whether a variable holds a secret, going by its name and the shape of
// its value. A path never counts. A plain word counts only if the name says that it is a
// password.
func isSecret(name, value string) bool {
	// git numbers its settings' names as GIT_CONFIG_KEY_0 and so on.
	if len(value) < minLength || isPath(value) || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 {
		return false
	}
	switch last := words[len(words)-1]; {
	case marksPassword(last), last == "PWD" && len(words) > 1: // PWD alone is the shell's directory.
		return true
	case slices.Contains([]string{"FILE", "PATH", "DIR", "NAME"}, last):
		return false // It says where a secret is kept.
	}
	return slices.ContainsFunc(words, marksSecret) && !isWord(value)
}

func marksPassword(word string) bool {
	return word == "PASS" || endsWithAny(word, "PASSWORD", "PASSWD", "PASSPHRASE")
}

func marksSecret(word string) bool {
	return word == "PAT" || word == "PATS" || marksPassword(word) || endsWithAny(word, "KEY", "TOKEN", "SECRET")
}

// endsWithAny reports whether word ends with one of the marks, or with its plural.
func endsWithAny(word string, marks ...string) bool {
	word = strings.TrimSuffix(word, "S")
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasSuffix(word, mark) })
}

var urlCredentials = text.Pattern(`://[^/:@\s]*:([^/\s]+)@`)

// urlPasswords returns the ways in which the password of a URL can be written.
// A short one counts only where it stands in a URL. A short plain word, such as
// a development database's "postgres", does not count at all.
func urlPasswords(value string) []string {
	if !strings.Contains(value, "://") || !strings.Contains(value, "@") {
		return nil
	}
	match := urlCredentials().FindStringSubmatch(value)
	if match == nil {
		return nil
	}
	password := match[1]
	switch decoded, _ := url.PathUnescape(password); {
	case len(decoded) >= minLength && decoded != password:
		return []string{password, decoded}
	case len(password) >= minLength:
		return []string{password}
	case isWord(password):
		return nil
	}
	return []string{":" + password + "@"}
}

func isWord(value string) bool {
	const longestWord = 20
	rest := value[1:]
	return len(value) <= longestWord &&
		!strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }) &&
		(rest == strings.ToLower(rest) || rest == strings.ToUpper(rest))
}

// isPath reports whether a value is shaped like a path. It does not look for the file,
// because an agent could then get a key past the check by creating a file of that name.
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
