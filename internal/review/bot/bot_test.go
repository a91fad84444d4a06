package bot

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"gh-safe/internal/github"
	"gh-safe/internal/markdown"
)

var update = flag.Bool("update", false, "rewrite how the samples are read")

func samples(tb testing.TB, b *Bot) *txtar.Archive {
	archive, err := txtar.ParseFile("testdata/" + b.Name + ".txtar")
	if err != nil {
		tb.Fatal(err)
	}
	return archive
}

// describe says all that is read from a sample, whose name ends in its place.
func describe(b *Bot, name, body string) string {
	reading := b.Read(body)
	var facts []string
	switch {
	case strings.HasSuffix(name, ".thread"):
		row, _, _ := strings.Cut(reading.Gist, "\n")
		facts = append(facts, "row: "+row)
	case reading.HasFinding:
		facts = append(facts, "finding")
	case reading.Declines && strings.HasSuffix(name, ".review"):
		facts = append(facts, "declined")
	case reading.Idles && strings.HasSuffix(name, ".review"):
		facts = append(facts, "idle")
	}
	if strings.HasSuffix(name, ".comment") {
		for _, s := range b.Signals(body, reading) {
			facts = append(facts, strings.TrimSpace(fmt.Sprintf("%s %.7s", [...]string{"working", "reviewed", "declined", "idle"}[s.Kind], s.Commit)))
		}
	}
	return strings.TrimSpace(fmt.Sprintf("(%s)\n%s", strings.Join(facts, "; "), reading.Text)) + "\n"
}

func TestSamples(t *testing.T) {
	for _, b := range Known() {
		archive := samples(t, b)
		for i := 0; i < len(archive.Files); i += 2 {
			sample, want := archive.Files[i], &archive.Files[i+1]
			if *update {
				want.Data = []byte(describe(b, sample.Name, string(sample.Data)))
			}
			// GitHub's web editor saves CRLF.
			for _, body := range []string{string(sample.Data), strings.ReplaceAll(string(sample.Data), "\n", "\r\n")} {
				if diff := cmp.Diff(string(want.Data), describe(b, sample.Name, body)); diff != "" {
					t.Errorf("%s, %s:\n%s", b.Name, sample.Name, diff)
				}
			}
		}
		if *update {
			if err := os.WriteFile("testdata/"+b.Name+".txtar", txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestEachCommandAsksItsOwnBot(t *testing.T) {
	for _, asked := range Known() {
		for _, b := range Known() {
			if got, want := b.IsAskedBy(asked.Command), b == asked && b.Command != ""; got != want {
				t.Errorf("%q asks %s: %t", asked.Command, b.Name, got)
			}
		}
	}
	if codex.IsAskedBy("Earlier I wrote:\n@codex review") {
		t.Error("a mention further down counts as a request")
	}
}

func TestParseActor(t *testing.T) {
	for name, want := range map[string]github.Actor{
		"@codex": codex.Actor(), "@CodeRabbit": codeRabbit.Actor(), "coderabbitai": codeRabbit.Actor(), "copilot": github.Copilot,
		"@claude": claude.Actor(), "claude[bot]": claude.Actor(), "claude": {Login: "claude"}, "@reviewer": {Login: "reviewer"},
	} {
		if got := ParseActor(name); got != want {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if Of(github.Actor{Login: "claude"}) != nil {
		t.Error("a person was taken for the bot of the same name")
	}
}

func TestCoverage(t *testing.T) {
	for body, want := range map[string][2]int{"Copilot reviewed 2 out of 3 changed": {2, 3}, "- **Files reviewed:** 4/9 changed files": {4, 9}, "Overview": {}} {
		if reviewed, changed, _ := Coverage(body); [2]int{reviewed, changed} != want {
			t.Errorf("%q: %d of %d", body, reviewed, changed)
		}
	}
}

// A reading only leaves lines out, and says so if one of them had words.
func FuzzRead(f *testing.F) {
	for i, b := range Known() {
		for _, file := range samples(f, b).Files {
			f.Add(uint8(i), string(file.Data)) //nolint:gosec // there are six
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		b := Known()[int(which)%len(Known())]
		reading := b.Read(body)
		b.Signals(body, reading)
		kept := strings.Split(reading.Text, "\n")
		for _, l := range markdown.Visible(body) {
			if len(kept) > 0 && kept[0] == l.Text {
				kept = kept[1:]
			} else if l.Text != "" && !decoration().MatchString(words(l)) && !reading.Trimmed {
				t.Fatalf("%q was left out in silence", l.Text)
			}
		}
		if len(kept) > 0 && reading.Text != "" {
			t.Fatalf("%q is not from the body, or is out of order", kept[0])
		}
	})
}
