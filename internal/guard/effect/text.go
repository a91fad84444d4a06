package effect

import (
	"os"
	"slices"
	"strings"

	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
	"gh-safe/internal/secret"
)

// A Text is something that a write sends for GitHub to keep.
type Text struct {
	Name  string // the flag or field that carries it, such as "--body"
	Value string
	Kind  TextKind
}

// FieldPrefix starts the name of a [Text] that is a field of a request.
const FieldPrefix = "the field "

// A TextKind says how a [Text] is given, and so what can go wrong with it.
type TextKind int

// The kinds of text.
const (
	Setting TextKind = iota // any value that is not prose, such as a label
	Inline                  // a body or title that is spelled out in an argument or a field
	File                    // a body that is read from a file or from standard input
)

// The [shell.Tag] of what `gh auth token` prints, and of a listing of the environment.
const (
	TokenTag       = "gh_auth_token"
	EnvironmentTag = "whole_environment"
)

// isProse reports whether a flag or field of that name holds a body or a title.
func isProse(name string) bool {
	return slices.Contains([]string{
		"body", "title", "comment", "notes", "subject", "description", "desc", "readme",
		"commit_title", "commit_message", "commitHeadline", "commitBody",
	}, name)
}

// flagTexts returns the texts on the command line of gh or gh safe.
func flagTexts(c *shell.Command, line argv.Line) []Text {
	var texts []Text
	for _, flag := range line.Flags {
		switch name := "--" + flag.Name; {
		case flag.Value == "":
		case isProse(flag.Name) && flag.Value == "-" && c.Read("-") != shell.Unknown: // it is given input that it does not read
			texts = append(texts, Text{name, "@-", Inline})
		case isProse(flag.Name):
			texts = append(texts, Text{name, flag.Value, Inline})
		case slices.Contains([]string{"body-file", "notes-file", "from-file", "file"}, flag.Name):
			texts = append(texts, Text{name, c.Read(flag.Value), File})
		default:
			texts = append(texts, Text{name, flag.Value, Setting})
		}
	}
	for _, operand := range line.Operands {
		// The credentials in a URL are not sent as text.
		if !strings.Contains(operand, "://") {
			texts = append(texts, Text{"an argument", operand, Setting})
		}
	}
	return texts
}

// ghTexts returns the texts of one of gh's writes.
func ghTexts(c *shell.Command, command string, line argv.Line) []Text {
	texts := flagTexts(c, line)
	switch command {
	case "secret set":
		return nil
	case "variable set": // its --body is a value, not prose
		for i := range texts {
			texts[i].Kind = Setting
		}
	case "gist create":
		files := line.Operands
		if len(files) == 0 {
			files = []string{"-"}
		}
		for _, name := range files {
			texts = append(texts, Text{"the gist", c.Read(name), Setting})
		}
	}
	return texts
}

// fieldTexts returns the texts of an API request or a tool call. It leaves out
// the fields in which GitHub asks for a credential, such as a webhook's secret.
func fieldTexts(fields []field) []Text {
	var texts []Text
	for _, f := range fields {
		var name string
		if len(f.keys) > 0 {
			name = f.keys[len(f.keys)-1]
		}
		t := Text{FieldPrefix + name, f.value, Setting}
		switch {
		case slices.Contains([]string{"secret", "encrypted_value", "access_token", "vcs_password", "accessToken", "githubPat"}, name):
			continue
		case isProse(name) && f.fromFile:
			t.Kind = File
		case isProse(name):
			t.Kind = Inline
		}
		texts = append(texts, t)
	}
	return texts
}

// printEnvironment follows printenv, so that a secret keeps its tag.
func printEnvironment(c *shell.Command) {
	printed := shell.Tag(EnvironmentTag)
	if len(c.Args) > 0 {
		printed = c.Variable(c.Args[len(c.Args)-1])
	}
	c.Print(func() string { return printed + "\n" })
}

// isSecretVariable reports whether a variable holds a secret. The agent's shell
// need not have this process's environment, so a name that leaves no doubt is
// enough. Any other name, such as ISSUE_KEY, counts only if its value here does.
func isSecretVariable(name string) bool {
	for _, end := range []string{
		"_TOKEN", "_SECRET", "_PASSWORD", "_PASSWD", "_PASSPHRASE", "_PAT",
		"_API_KEY", "_APIKEY", "_ACCESS_KEY", "_SECRET_KEY", "_PRIVATE_KEY",
	} {
		if strings.HasSuffix(name, end) || name == end[1:] {
			return true
		}
	}
	// A URL with a password, such as DATABASE_URL, counts here too.
	return len(secret.From([]string{name + "=" + os.Getenv(name)})) > 0
}
