package agent

// An entry is stored in users' files, and Codex ties its trust to a hash of
// it. So what is written here should not change, and whatever was ever written
// must still be recognised by [Agent.Recognise].

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gh-safe/internal/guard"
	"gh-safe/internal/text"
)

// Timeout is in seconds. The hook needs milliseconds; a cold PowerShell does not.
const Timeout = 10

// An Entry is an element of an event's list in any agent's settings: a
// handler, or a group of them under one matcher.
type Entry struct {
	Name       string  `json:"name,omitempty"`
	Type       string  `json:"type,omitempty"`
	Matcher    string  `json:"matcher,omitempty"`
	Command    string  `json:"command,omitempty"`
	Bash       string  `json:"bash,omitempty"`
	PowerShell string  `json:"powershell,omitempty"`
	Timeout    int     `json:"timeout,omitempty"`
	TimeoutSec int     `json:"timeoutSec,omitempty"`
	Hooks      []Entry `json:"hooks,omitempty"`
}

// IsGroup reports whether e holds handlers, rather than being one.
func (e Entry) IsGroup() bool { return len(e.Hooks) > 0 }

// Handler returns the part of e that holds the command line.
func (e Entry) Handler() Entry {
	if e.IsGroup() {
		return e.Hooks[0]
	}
	return e
}

// Line returns a handler's command line.
func (e Entry) Line() string { return cmp.Or(e.Command, e.Bash, e.PowerShell) }

// LineKey returns the name of the member that holds a handler's command line.
func (e Entry) LineKey() string {
	switch {
	case e.Bash != "":
		return "bash"
	case e.PowerShell != "":
		return "powershell"
	}
	return "command"
}

// A Hook is the guard as it is to be started.
type Hook struct {
	Program string
	Windows bool
	Skip    []guard.Rule
}

// A hook's command line ends with one of these statuses when the program is
// missing or has crashed. The shell's own 127, or Go's 2, would deny the call.
const (
	exitWarn  = 1 // the call goes on, and the user is told
	exitQuiet = 0 // for agents that can take any failure for a denial
)

// Line returns the command line that starts the hook for an agent.
func (h Hook) Line(name Name) string {
	if h.Windows {
		return quoteWindows(h.Program) + h.arguments(name)
	}
	return text.Quote(h.Program) + h.arguments(name)
}

func (h Hook) arguments(name Name) string {
	var b strings.Builder
	fmt.Fprintf(&b, " guard hook --agent %s", name)
	// The rules are sorted, because Codex asks for trust again when the line changes.
	for _, rule := range slices.Compact(slices.Sorted(slices.Values(h.Skip))) {
		fmt.Fprintf(&b, " --skip %s", rule) // to PowerShell, a,b is an array
	}
	return b.String()
}

// orExit returns a command line whose failure never denies a call.
func (h Hook) orExit(name Name, status int) string {
	if h.Windows {
		return h.Line(name) + "; exit 0" // Windows PowerShell has no ||
	}
	return fmt.Sprintf("%s || exit %d", h.Line(name), status)
}

// grouped is orExit for a line that Cursor runs. Cursor appends the payload as
// a here-document, which would reach only the last command.
func (h Hook) grouped(name Name) string {
	if h.Windows {
		return h.orExit(name, exitWarn)
	}
	return "{ " + h.orExit(name, exitWarn) + "; }"
}

// quoteWindows spells a path so that Git Bash and PowerShell both run it, as
// an agent may use either. Bash strips backslashes, and PowerShell prints a
// word that starts with a quote, so the quotes open after the drive.
func quoteWindows(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	if !strings.ContainsFunc(path, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(":/._-", r)
	}) {
		return path
	}
	drive, rest, _ := strings.Cut(path, "/")
	var b strings.Builder
	b.WriteString(drive + "/")
	var open string
	for _, r := range rest {
		quote := `"`
		if strings.ContainsRune("$`\"“”„", r) {
			quote = `'`
		}
		if quote != open {
			b.WriteString(open + quote)
			open = quote
		}
		b.WriteRune(r)
	}
	return b.String() + open
}

// Recognise reports whether line does nothing but start the guard for this
// agent, and which rules it skips. Other tools have a "guard hook" too, so the
// program must be called gh-safe, or be the one that h starts.
func (a Agent) Recognise(line string, h Hook) (skip []guard.Rule, ok bool) {
	if !strings.Contains(line, " guard hook ") {
		return nil, false
	}
	const word = `(?:[^\s'"\\;&|]|\\.|'[^']*'|"[^"]*")+`
	shape := regexp.MustCompile(`^(?:\{ )?(` + word + `|` + regexp.QuoteMeta(findProgram) + `) guard hook --agent ` + string(a.Name) +
		`((?: --skip [\w,-]+)*)(?:(?: \|\||;) exit \d)?(?:; \})?$`)
	m := shape.FindStringSubmatch(line)
	if m == nil {
		return nil, false
	}
	program := m[1]
	base := program[strings.LastIndex(program, "/")+1:]
	if !strings.Contains(base, "gh-safe") && program != findProgram && !strings.HasPrefix(h.Line(a.Name), program+" ") {
		return nil, false
	}
	return skippedRules(m[2]), true
}

// skippedRules returns the rules in a hook's --skip flags.
func skippedRules(flags string) (skip []guard.Rule) {
	for rule := range strings.FieldsSeq(strings.NewReplacer("--skip", "", ",", " ").Replace(flags)) {
		skip = append(skip, guard.Rule(rule))
	}
	return skip
}
