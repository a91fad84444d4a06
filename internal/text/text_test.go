package text

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"mvdan.cc/sh/v3/shell"
	"pgregory.net/rapid"
)

func TestReadGivesTheSameTextHoweverItWasSaved(t *testing.T) {
	encodings := []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(rapid.RuneFrom([]rune("a \n\té日🙂"))).Draw(t, "text")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending")
		saved, _ := rapid.SampledFrom(encodings).Draw(t, "encoding").NewEncoder().String(strings.ReplaceAll(want, "\n", ending))
		if got, err := Read(strings.NewReader(saved), 1<<20); got != want || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestReadDoesNotGuess(t *testing.T) {
	for _, saved := range []string{"caf\xe9", "\xef\xbb\xbfcaf\xe9", "h\x00i\x00"} {
		if got, err := Read(strings.NewReader(saved), 1<<20); !errors.Is(err, ErrNotText) {
			t.Errorf("%q gives %q, %v", saved, got, err)
		}
	}
	if _, err := Read(strings.NewReader(strings.Repeat("a", 1<<20+1)), 1<<20); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestPrintableKeepsJSONWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(rapid.RuneFrom([]rune("a\\\"\n\r\f\x1b\x7f\u0085\u202e\u2066🙂"))).Draw(t, "text")
		encoded, _ := json.Marshal(want)
		var got string
		if err := json.Unmarshal([]byte(Printable(string(encoded))), &got); err != nil || got != want {
			t.Fatalf("got %q, %v", got, err)
		}
		if shown := Printable(want); strings.ContainsAny(shown, "\r\f\x1b\x7f\u0085\u202e\u2066") {
			t.Fatalf("%q shows as %q", want, shown)
		}
	})
}

func TestWriterLetsOnlyStyleThrough(t *testing.T) {
	for styled, want := range map[bool]string{true: "\x1b[1ma\\u0007", false: `\u001b[1ma\u0007`} {
		var b strings.Builder
		if _, err := (Writer{To: &b, Styled: styled}).Write([]byte("\x1b[1ma\a")); err != nil || b.String() != want {
			t.Errorf("styled %t: got %q, %v", styled, b.String(), err)
		}
	}
}

func TestQuoteGivesOneWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(rapid.RuneFrom([]rune("aé '\"$`\\\n*~#{,};"))).Draw(t, "text")
		if got, err := shell.Fields(Quote(want), func(string) string { return "" }); err != nil || len(got) != 1 || got[0] != want {
			t.Fatalf("%s gives %q, %v", Quote(want), got, err)
		}
	})
}

func TestWording(t *testing.T) {
	for got, want := range map[string]string{
		Count(1, "reply"): "1 reply", Count(2, "reply"): "2 replies", Count(0, "key"): "0 keys",
		Excerpt(" a\n b ", 3): "a b", Excerpt("日本語です", 3): "日本…", Tail("src/a.go:10", 8): "…a.go:10",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
