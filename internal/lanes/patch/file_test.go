package patch

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"gh-safe/internal/exit"
)

var sample = Patch{
	Base: strings.Repeat("a", 40), Tree: strings.Repeat("b", 40), Title: "Tidy: 説明", Body: "  One.\n\ndiff --git a/x b/x",
	Diff: []byte("diff --git a/a b/a\nold mode 100644\nnew mode 100755\n"),
}

func TestReadTakesAFileAsPeopleSaveIt(t *testing.T) {
	clean := string(sample.Bytes())
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, file := range map[string]string{
		"clean":            clean,
		"BOM":              "\ufeff" + clean,
		"CRLF":             crlf,
		"UTF-16":           must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf))(t),
		"blank lines":      "\n\n" + clean,
		"trimmed lines":    strings.ReplaceAll(clean, indent+"\n", "\n"),
		"no final newline": strings.TrimSuffix(clean, "\n"),
	} {
		if diff := cmp.Diff(&sample, must(Read(strings.NewReader(file)))(t)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	if p := must(Read(strings.NewReader("\ufeff\r\n")))(t); !p.IsEmpty() {
		t.Errorf("a blank file gave %+v", p)
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	clean := string(sample.Bytes())
	for want, file := range map[string]string{
		"not a patch":                            string(sample.Diff),
		`format version "2"`:                     strings.Replace(clean, "patch 1", "patch 2", 1),
		"no diff":                                strings.TrimSuffix(clean, string(sample.Diff)),
		"Base is not a full commit id":           strings.Replace(clean, sample.Base, "--upload-pack=x", 1),
		"Tree is not a full tree id":             strings.Replace(clean, sample.Tree, "HEAD", 1),
		"no Title":                               strings.Replace(clean, sample.Title, "", 1),
		`line 3 is an unknown or repeated field`: strings.Replace(clean, "Tree:", "Base:", 1),
		`"Branch: main"`:                         strings.Replace(clean, "Tree:", "Branch: main\nTree:", 1),
	} {
		if _, err := Read(strings.NewReader(file)); exit.CodeOf(err) != exit.Failed || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample.Bytes())
	f.Add(bytes.ReplaceAll(sample.Bytes(), []byte("\n"), []byte("\r\n")))
	f.Add(append(sample.Bytes(), "diff --git \"a/\\n\" \"b/\\n\"\nGIT binary patch\nliteral 9\n"...))
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := Read(bytes.NewReader(file))
		if err != nil || p.IsEmpty() {
			return
		}
		if !isObjectID(p.Base) || !bytes.HasPrefix(p.Diff, []byte(diffStart)) || len(declaredEdits(p.Diff)) == 0 {
			t.Fatalf("accepted %+v", p)
		}
		if diff := cmp.Diff(p, must(Read(bytes.NewReader(p.Bytes())))(t)); diff != "" {
			t.Fatalf("written and read again:\n%s", diff)
		}
		if title := (&Change{Patch: p}).Headline(); title == "" || strings.ContainsAny(title, "\r\n\x00") || utf8.RuneCountInString(title) > maxTitle {
			t.Fatalf("the title is %q", title)
		}
	})
}

func TestLongTextFitsGitHubsLimits(t *testing.T) {
	c := &Change{Patch: &Patch{Title: strings.Repeat("@a ", 200), Body: strings.Repeat("@a\n", 30_000)}, Digest: "0123456789abcdef"}
	title, body := c.Headline(), c.Wording().Body
	if utf8.RuneCountInString(title) > 256 || utf8.RuneCountInString(body) > 65536 || strings.Contains(title+body, "@a") {
		t.Errorf("got the title %q and a body of %d bytes", title, len(body))
	}
	if !c.ProposedBy(body) || c.Supersedes(body) {
		t.Errorf("the description is not known for the change's own: %q", body[len(body)-200:])
	}
}
