package patch

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"gh-safe/internal/exit"
	"gh-safe/internal/secret"
)

func wantError(t *testing.T, err error, code exit.Code, want string) {
	t.Helper()
	var message strings.Builder
	if err != nil {
		exit.Print(&message, err)
	}
	if exit.CodeOf(err) != code || !strings.Contains(message.String(), want) {
		t.Errorf("got exit %d and %q, want exit %d and %q", exit.CodeOf(err), message.String(), code, want)
	}
}

func manyFiles(n int) files {
	all := files{}
	for i := range n {
		all[fmt.Sprint("many/", i)] = ""
	}
	return all
}

func TestApplyJudgesTheTree(t *testing.T) {
	needsUnixFiles(t)
	const text = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
	for name, c := range map[string]struct {
		base, change, meanwhile files
		allowed                 []string
		refusal                 string
	}{
		"another file moved":        {change: files{"a": "ours"}, meanwhile: files{"b": "theirs"}},
		"both add to a folder":      {change: files{"d/a": "ours"}, meanwhile: files{"d/b": "theirs"}},
		"a far line moved":          {base: files{"a": text}, change: files{"a": text + "ours\n"}, meanwhile: files{"a": "theirs\n" + text}, refusal: "conflicts"},
		"its file was deleted":      {base: files{"a": text}, change: files{"a": "ours"}, meanwhile: files{"a": gone}, refusal: "\n  a\n"},
		"its folder became a file":  {change: files{"d/a": "ours"}, meanwhile: files{"d": "theirs"}, refusal: "\n  d/a\n"},
		"its file became a folder":  {change: files{"d": "ours"}, meanwhile: files{"d/a": "theirs"}, refusal: "\n  d\n"},
		"a workflow":                {change: files{".github/workflows/ci.yml": "x"}, refusal: "--allow-path .github/workflows/ci.yml"},
		"a move out of .github":     {base: files{".github/a": text}, change: files{".github/a": gone, "a": text}, refusal: ".github/a"},
		"nested instructions":       {change: files{"pkg/AGENTS.md": "x"}, allowed: []string{"AGENTS.md"}, refusal: "pkg/AGENTS.md"},
		"another spelling":          {change: files{".GitHub./a": "x", "docs/CodeOwners": "x", "CLAU\u200cDE.md": "x"}, refusal: "3 protected paths"},
		"hooks in any folder":       {change: files{"tools/pre-push": "x", "lefthook.toml": "x", ".lefthook-local.yml": "x"}, refusal: "3 protected paths"},
		"a link in .claude's place": {change: files{".claude": linkTo + "docs"}, refusal: ".claude"},
		"what CLAUDE.md leads to":   {base: files{"CLAUDE.md": linkTo + "docs/ai.md", "docs/ai.md": "x"}, change: files{"docs/ai.md": "y"}, refusal: "docs/ai.md"},
		"allowed paths":             {change: files{".github/a/b": "x", "pkg/AGENTS.md": "x"}, allowed: []string{"./.github/", "**/AGENTS.md"}},
		"names that only look it":   {change: files{"src/hooks/use.js": "x", "docs/github.md": "x", "docs/lefthook.md": "x", "pre-commit/a.go": "x", ".gitignore": "x"}},
		"a link inside":             {change: files{"d/link": linkTo + "../a"}},
		"a link pathAndParents":     {change: files{"d/link": linkTo + "../../a"}, refusal: "d/link"},
		"an absolute link":          {change: files{"link": linkTo + "/etc"}, refusal: "out of the tree"},
		"a Windows link":            {change: files{"link": linkTo + `..\a`}, refusal: "out of the tree"},
		"a link into .git":          {change: files{"link": linkTo + ".git/config"}, refusal: "out of the tree"},
		"a link through a link":     {base: files{"here": linkTo + "."}, change: files{"link": linkTo + "here/.."}, refusal: "\n  link\n"},
		"an old link turned out":    {base: files{"old": linkTo + "d/.."}, change: files{"d": linkTo + "."}, refusal: "\n  old\n"},
		"an old link that was out":  {base: files{"old": linkTo + "/etc"}, change: files{"a": "x"}},
		"a name that is a command":  {change: files{"::error::\n/.github": "x"}, refusal: `"::error::\n/.github"`},
		"the most files":            {change: manyFiles(maxFiles)},
		"too many files":            {change: manyFiles(maxFiles + 1), refusal: "501 files"},
		"too much content":          {change: files{"zeros": strings.Repeat("\x00", maxContent+1)}, refusal: "zeros (50.0 MB)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, t.TempDir())
			r.write(c.base)
			onto := r.publish()
			r.write(c.change)
			file := must(r.create(CreateOptions{}))(t).Bytes()
			if c.meanwhile != nil {
				r.git("stash", "--include-untracked")
				r.write(c.meanwhile)
				onto = r.publish()
			}
			tree, err := r.apply(file, onto, c.allowed...)
			if c.refusal != "" {
				wantError(t, err, exit.Refused, c.refusal)
				return
			}
			r.write(c.change)
			if want := r.git("rev-parse", r.commit()+"^{tree}"); err != nil || tree != want {
				t.Errorf("got %q, %v; want %s", tree, err, want)
			}
		})
	}
}

func TestApplyBelievesNothingInTheFile(t *testing.T) {
	r := newRepo(t, t.TempDir())
	r.write(files{".github/a": "x\n", "big": strings.Repeat("x\n", maxContent/20)})
	base := r.publish()
	r.write(files{"a": "1\n", "b": "2\n"})
	file := string(must(r.create(CreateOptions{}))(t).Bytes())
	header, _, _ := strings.Cut(file, diffStart)
	var copies []byte
	for i := range 11 {
		copies = fmt.Appendf(copies, "diff --git a/big b/%d\ncopy from big\ncopy to %[1]d\n", i)
	}
	for _, c := range []struct {
		file string
		code exit.Code
		want string
	}{
		{file[:strings.LastIndex(file, diffStart)], exit.Failed, "does not give the tree"},
		{strings.ReplaceAll(file, "/b", "/../b"), exit.Failed, "invalid path"},
		{strings.ReplaceAll(file, "/b", "/.git/hooks/b"), exit.Failed, "invalid path"},
		{header + "diff --git a/.github/a b/a\nrename from .github/a\nrename to a\n", exit.Refused, ".github/a"},
		{file + "--- a/.github/a\n+++ b/.github/a\n@@ -1 +1 @@\n-x\n+y\n", exit.Refused, ".github/a"},
		{header + string(copies), exit.Refused, "more than 50 MB"},
		{header + "diff --git a/m b/m\nnew file mode 160000\n--- /dev/null\n+++ b/m\n@@ -0,0 +1 @@\n+Subproject commit " + base + "\n", exit.Refused, "submodule"},
	} {
		_, err := r.apply([]byte(c.file), base)
		wantError(t, err, c.code, c.want)
	}
}

func TestCreateKeepsSecretsIn(t *testing.T) {
	const key = "made-up-key-0123456789"
	secrets := secret.Set{{Name: "API_KEY", Value: key}, {Name: "PEM_KEY", Value: "first-line\nsecond-line"}}
	for want, c := range map[string]struct {
		change files
		opts   CreateOptions
	}{
		"the title":     {files{"a": "x"}, CreateOptions{Title: key}},
		"the body":      {files{"a": "x"}, CreateOptions{Body: key}},
		"a file's name": {change: files{key: "x"}},
		"logo.png":      {change: files{"logo.png": "\x00" + key}},
		"utf-16.txt":    {change: files{"utf-16.txt": strings.Join(strings.Split(key, ""), "\x00")}},
		"key.pem":       {change: files{"key.pem": "first-line\nsecond-line\n"}},
		"the diff":      {change: files{"leaked": gone}},
	} {
		r := newRepo(t, t.TempDir())
		r.put("leaked", key)
		r.publish()
		r.write(c.change)
		c.opts.Secrets = secrets
		_, err := r.create(c.opts)
		wantError(t, err, exit.Refused, want+" holds the value of")
	}
}

func TestCreateShowsTextThatAttributesHide(t *testing.T) {
	r := newRepo(t, t.TempDir())
	r.publish()
	r.write(files{".gitattributes": "* -diff\n", "a": "read me\n"})
	if file := must(r.create(CreateOptions{}))(t).Bytes(); !bytes.Contains(file, []byte("+read me\n")) {
		t.Errorf("the text is hidden:\n%s", file)
	}
}

func TestCreateRefusesToLoseLFSContent(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:"
	r := newRepo(t, t.TempDir())
	r.put("old.png", pointer+"1\n")
	r.publish()
	r.write(files{"old.png": gone, "moved.png": pointer + "1\n", "new.png": pointer + "2\n"})
	_, err := r.create(CreateOptions{})
	wantError(t, err, exit.Refused, "LFS\n  new.png\nhint")
}
