package install

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gh-safe/internal/guard"
)

func releasedFiles(t *testing.T) tree {
	archive, err := txtar.ParseFile("testdata/released.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := tree{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

func TestInstallUpgradesTheReleasedFilesInPlace(t *testing.T) {
	released := releasedFiles(t)
	h := newHome(t, released)
	for _, a := range h.Agents() {
		if hooks, err := h.registered(a); err != nil || len(hooks) != 1 || !slices.Equal(hooks[0].skip, []guard.Rule{guard.BlanketAdd}) {
			t.Errorf("%s: found %v, %v", a.Name, hooks, err)
		}
	}

	// The entries stay byte for byte, or Codex would stop trusting its own.
	want := maps.Clone(released)
	for name := range want {
		if strings.HasSuffix(name, ".md") {
			want[name] = block("\n") + "\n"
		}
	}
	h.apply(h.Install(h.Agents(), guard.BlanketAdd))
	h.wantTree(want)

	// With another path and other rules, each entry changes where it stands.
	for name := range want {
		want[name] = strings.NewReplacer("/bin/gh-safe", "/new/gh-safe", " --skip blanket-add", "").Replace(want[name])
	}
	h.Program = "/new/gh-safe"
	h.install()
	h.wantTree(want)
}

func TestUninstallTakesOutTheReleasedFiles(t *testing.T) {
	h := newHome(t, releasedFiles(t))
	h.uninstall()
	h.wantTree(tree{})
}
