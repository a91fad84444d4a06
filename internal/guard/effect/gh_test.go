package effect

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/guard/argv"
)

var tryExamples = flag.Bool("examples", false, "try every example in the installed gh's help")

// ghHelp returns what the installed gh prints for `gh help topic`.
func ghHelp(t *testing.T, topic string) string {
	t.Helper()
	if _, err := exec.LookPath("gh"); err != nil {
		t.Skip("needs gh")
	}
	home := t.TempDir()
	gh := exec.CommandContext(t.Context(), "gh", append([]string{"help"}, strings.Fields(topic)...)...)
	gh.Env = []string{
		"HOME=" + home, "GH_CONFIG_DIR=" + home, "XDG_DATA_HOME=" + home, "XDG_STATE_HOME=" + home,
		"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
	}
	out, err := gh.Output()
	if err != nil {
		t.Fatalf("gh help %s: %v", topic, err)
	}
	return string(out)
}

// reference returns each of gh's commands with its section of the reference.
func reference(t *testing.T) map[string]string {
	t.Helper()
	sections := map[string]string{}
	name := regexp.MustCompile(`^[a-z][a-z -]*`)
	for _, section := range regexp.MustCompile(`\n##+ gh `).Split(ghHelp(t, "reference"), -1)[1:] {
		sections[strings.TrimRight(strings.Split(name.FindString(section), " -")[0], " ")] = section
	}
	if len(sections) < 100 {
		t.Fatalf("found only %d commands in gh's reference", len(sections))
	}
	return sections
}

func isGroup(name string, sections map[string]string) bool {
	for other := range sections {
		if strings.HasPrefix(other, name+" ") {
			return true
		}
	}
	return false
}

func lookupWrite(name string) (ghWrite, bool) {
	if i := slices.IndexFunc(ghWrites, func(w ghWrite) bool { return w.name == name }); i >= 0 {
		return ghWrites[i], true
	}
	return ghWrite{name: name, flags: apiFlags}, name == "api"
}

func TestTableKnowsEveryCommand(t *testing.T) {
	data, err := os.ReadFile("testdata/gh-reads.txt")
	if err != nil {
		t.Fatal(err)
	}
	sections := reference(t)
	for name := range sections {
		_, writes := lookupWrite(name)
		if reads := slices.Contains(strings.Split(string(data), "\n"), name); writes == reads && !isGroup(name, sections) {
			t.Errorf("gh %s must be in either ghWrites or testdata/gh-reads.txt", name)
		}
	}
}

func TestTableKnowsWhichFlagsTakeValues(t *testing.T) {
	flagLine := regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?(?:  |$)`)
	for name, section := range reference(t) {
		w, writes := lookupWrite(name)
		if !writes {
			continue
		}
		for _, flag := range flagLine.FindAllStringSubmatch(section, -1) {
			// The reference shows a word in backquotes as if it were a value.
			takesValue := flag[3] != "" && flag[2] != "--succeed-on-no-caches"
			for _, spelling := range flag[1:3] {
				line := (w.flags + " repo,R=").Parse([]string{spelling, "next"})
				if spelling != "" && takesValue != (line.Value(flag[2][2:]) == "next" && len(line.Operands) == 0) {
					t.Errorf("gh %s %s: takes a value is %t in gh, but not in the table", name, spelling, takesValue)
				}
			}
		}
	}
}

func TestTableKnowsEveryAlias(t *testing.T) {
	sections := reference(t)
	aliases := regexp.MustCompile(`\nAliases\n\n(.*)`)
	for name, section := range sections {
		match := aliases.FindStringSubmatch(section)
		if match == nil || !slices.ContainsFunc(ghWrites, func(w ghWrite) bool { return strings.HasPrefix(w.name+" ", name+" ") }) {
			continue
		}
		for alias := range strings.SplitSeq(match[1], ", ") {
			var resolved string
			for _, word := range strings.Fields(alias)[1:] {
				resolved = canonical(strings.TrimSpace(resolved + " " + word))
			}
			if resolved != name {
				t.Errorf("%s is taken for gh %s, want gh %s", alias, resolved, name)
			}
		}
	}
}

// examples returns the commands in a help text.
func examples(help string) []string {
	_, section, _ := strings.Cut(help, "\nEXAMPLES\n")
	section = regexp.MustCompile(`(?s)\n[A-Z].*`).ReplaceAllString("\n"+section, "")
	commands := strings.Split(section, "\n  $ ")[1:]
	for i, command := range commands {
		commands[i] = regexp.MustCompile(`<[a-zA-Z_-]+>`).ReplaceAllString(strings.TrimSpace(command), "placeholder")
	}
	return commands
}

// Every example of a write must be seen as one, with targets that it names, and
// no example of a read.
func TestEveryExampleInHelp(t *testing.T) {
	if !*tryExamples {
		t.Skip("starts gh once for each of its commands; give -examples")
	}
	dir := t.TempDir()
	t.Setenv("GH_CONFIG_DIR", filepath.Join(dir, "none"))
	t.Setenv("GH_REPO", "acme/widgets")
	sections := reference(t)
	for name := range sections {
		if isGroup(name, sections) {
			continue
		}
		w, isWrite := lookupWrite(name)
		for _, example := range examples(ghHelp(t, name)) {
			want := isWrite && strings.Contains(example, "gh "+name) &&
				!argv.Syntax("").Parse(strings.Fields(example)).Has(strings.Fields(w.unless)...)
			switch name {
			case "api":
				want = regexp.MustCompile(`-X PATCH|api (repos\S*|gists) (-f|-F|--input)`).MatchString(example)
			case "repo sync":
				want = strings.Contains(example, "sync owner/")
			}
			a := New(t.Context(), dir)
			a.Script(example, dir)
			var got bool
			for _, e := range a.Effects {
				write, ok := e.(Write)
				got = got || ok && write.Command == "gh "+name
				for _, target := range write.Targets {
					if target.Owner != "acme" && !strings.Contains(example, target.Owner) {
						t.Errorf("%s\nis taken to write to %s", example, target)
					}
				}
			}
			if got != want {
				t.Errorf("%s\nis a write: got %t, want %t", example, got, want)
			}
		}
	}
}
