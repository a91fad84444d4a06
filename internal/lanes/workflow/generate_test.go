package workflow

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gh-safe/internal/exit"
	"gh-safe/internal/lanes/manifest"
)

func plan(t *testing.T, p Project) []File {
	t.Helper()
	m, err := p.Manifest()
	if err != nil {
		t.Fatal(err)
	}
	files, err := p.Plan(m)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Git on Windows checks the workflows out with CRLF too.
func TestFilesAsEditorsSaveThem(t *testing.T) {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"BOM":  func(s string) string { return "\ufeff" + s },
		"CRLF": crlf,
		"UTF-16": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(s))
			return encoded
		},
	} {
		p := Project(t.TempDir())
		if err := p.Init(manifest.Install{}); err != nil {
			t.Fatal(err)
		}
		source, err := os.ReadFile(p.Path(manifest.Path))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range append(plan(t, p), File{Path: manifest.Path, content: string(source)}) {
			if err := p.write(file.Path, save(file.content)); err != nil {
				t.Fatal(err)
			}
		}
		if files := plan(t, p); len(files) != 3 || CheckCurrent(files) != nil {
			t.Errorf("%s: %d files, %v", name, len(files), CheckCurrent(files))
		}
	}
}

func TestALongCommandIsRefused(t *testing.T) {
	m, err := manifest.Parse("version: 1\nagents:\n  long: {trigger: comment, engine: command, prompt: Go., command: \"" +
		strings.Repeat(`true\n`, MaxLines) + "\"}")
	if err != nil {
		t.Fatal(err)
	}
	_, err = Project(t.TempDir()).Plan(m)
	if failure, ok := errors.AsType[*exit.Error](err); !ok || !strings.Contains(failure.Items[0], ":3: the workflow of long would have") {
		t.Errorf("got %v", err)
	}
}

func TestTheGuidesManifestsGenerate(t *testing.T) {
	guide, err := os.ReadFile("../../../docs/lanes.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```yaml\n(version: .*?)```").FindAllStringSubmatch(string(guide), -1)
	if len(examples) == 0 {
		t.Fatal("the guide shows no manifest")
	}
	for _, example := range examples {
		generate(t, example[1])
	}
}
