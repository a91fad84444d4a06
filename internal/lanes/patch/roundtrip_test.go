package patch

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"gh-safe/internal/git"
)

var hostileSettings = []git.Setting{
	{Key: "diff.noprefix", Value: "true"},
	{Key: "diff.mnemonicPrefix", Value: "true"},
	{Key: "diff.context", Value: "0"},
	{Key: "diff.external", Value: "false"},
	{Key: "diff.renames", Value: "copies"},
	{Key: "diff.suppressBlankEmpty", Value: "true"},
	{Key: "diff.orderFile", Value: "missing"},
	{Key: "diff.default.textconv", Value: "false"},
	{Key: "color.ui", Value: "always"},
	{Key: "core.quotePath", Value: "false"},
	{Key: "core.abbrev", Value: "4"},
	{Key: "core.splitIndex", Value: "true"},
	{Key: "core.untrackedCache", Value: "true"},
	{Key: "core.ignoreStat", Value: "true"},
	{Key: "core.trustctime", Value: "false"},
	{Key: "core.checkStat", Value: "minimal"},
	{Key: "core.bigFileThreshold", Value: "1"},
	{Key: "core.whitespace", Value: "tab-in-indent"},
	{Key: "apply.whitespace", Value: "fix"},
	{Key: "apply.ignoreWhitespace", Value: "change"},
	{Key: "status.showUntrackedFiles", Value: "no"},
	{Key: "index.version", Value: "4"},
}

var (
	somePath = rapid.Custom(func(t *rapid.T) string {
		names := []string{"a", "b", "a b", "説明.md", "-x", `q"\`, "tab\t", "new\nline", "*", "b ", ":(top)"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(names), 1, 2).Draw(t, "names"), "/")
	})
	someContent = rapid.OneOf(
		rapid.SampledFrom([]string{gone, gone, "", linkTo + "nowhere", linkTo + "./no where"}),
		rapid.Custom(func(t *rapid.T) string {
			parts := []string{executable, "one\n", "two\n", "\n", "crlf\r\n", "space \n", "\ttab", "caf\xe9\n", "\x00\x01", "-- a/b\n", "diff --git a/a b/a\n", "literal 9\n"}
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 12).Draw(t, "parts"), "")
		}),
	)
	someBody = rapid.SampledFrom([]string{"", "One line.", "  a\n\nBase: b\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b"})
)

func (r repo) editAtRandom(t *rapid.T) {
	for range rapid.IntRange(0, 5).Draw(t, "edits") {
		r.put(somePath.Draw(t, "path"), someContent.Draw(t, "content"))
	}
}

// everything returns the checkout's files, git's own too.
func (r repo) everything() files {
	all := files{}
	r.check(filepath.WalkDir(r.Dir, func(path string, d fs.DirEntry, err error) error {
		if all[path] = ""; err == nil && d.Type().IsRegular() {
			all[path] = string(must(os.ReadFile(path))(r.t))
		}
		return err
	}))
	return all
}

func TestCreateThenApplyGivesTheSameTree(t *testing.T) {
	needsUnixFiles(t)
	tempDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		clean := newRepo(t, tempDir())
		hostile := repo{clean.WithEnv("GIT_DIFF_OPTS=-u0").With(rapid.SliceOf(rapid.SampledFrom(hostileSettings)).Draw(t, "settings")...), t}
		clean.editAtRandom(t)
		base := hostile.publish()
		if clean.editAtRandom(t); rapid.Bool().Draw(t, "commit") {
			clean.commit()
		}
		clean.editAtRandom(t)

		before, body := clean.everything(), someBody.Draw(t, "body")
		file := must(hostile.create(CreateOptions{Body: body}))(t).Bytes()
		if diff := cmp.Diff(before, clean.everything()); diff != "" {
			t.Fatalf("create changed the checkout:\n%s", diff)
		}

		// A fresh index has git read every file.
		fresh := repo{clean.WithEnv("GIT_INDEX_FILE=" + clean.Dir + ".index"), t}
		var got, plain string
		if len(file) == 0 {
			got = clean.git("rev-parse", base+"^{tree}")
			plain = got
		} else {
			got = must(hostile.apply(file, base))(t)
			if read := must(Read(bytes.NewReader(file)))(t); read.Body != body {
				t.Fatalf("the body %q arrived as %q", body, read.Body)
			}
			fresh.git("read-tree", base)
			fresh.check(fresh.Pipe(t.Context(), bytes.NewReader(file), nil, "apply", "--cached"))
			plain = fresh.git("write-tree")
			fresh.git("read-tree", "--empty")
		}
		fresh.git("add", "--all")
		if want := fresh.git("write-tree"); got != want || plain != want {
			t.Fatalf("apply gave %s and git apply %s, want %s, from:\n%s", got, plain, want, file)
		}
	})
}
