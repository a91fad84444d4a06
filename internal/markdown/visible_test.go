package markdown

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestVisible(t *testing.T) {
	for _, tt := range []struct{ name, body, want string }{
		{"comment", "a<!-- x -->b\n\n<!-- x\n\nx -->\nc", "ab\n\nc"},
		{"comment that outlasts its block", "<div><!-- x\n\nx\n\n<p> x -->a", "a"},
		{"unclosed comment", "a\n\n<!-- x\n\nx", "a"},
		{"no comment", "a <!-- b", "a <!-- b"},
		{"attributes", `<a title="x > x" href='x'>a</a> <x x x>`, "a <x>"},
		{"unclosed tag", "<div>a <b x\n\nb", "a\nb"},
		{"type parameter", "List<T> and a < b", "List<T> and a < b"},
		{"declarations", "a<?x?><!X x>b", "ab"},
		{"link definitions", "[a][1]\n\n[1]: https://example.com\n[//]: # (x)", "[a][1]\n\n[1]: https://example.com"},
		{"footnotes", "a[^1]\n\n[^1]: b c\n\n[^2]: x x", "a[^1]\n\n[^1]: b c"},
		{"titles", `[a](u "x") [](x) ![` + strings.Repeat("x", 30) + `](u.png 'x') ![P1](p1.svg)`, "[a](u)  ![image](u.png) [P1]"},
		{"code in a title", "[a](u \"`x`\nx\") ![`x` " + strings.Repeat("x", 30) + "](u) `[a](u \"b\")`", "[a](u) ![image](u) `[a](u \"b\")`"},
		{"invisible", "a\u200bb\U000e0078\u2060 <p>c&#8203;d", "ab\nc&#8203;d"},
		{"emoji and joiners", "⚠️ 👩\u200d💻 می\u200cخواهم", "⚠️ 👩\u200d💻 می\u200cخواهم"},
		{"code span", "`<b>` `<!-- a -->`", "`<b>` `<!-- a -->`"},
		{"fence", "```go x x\n<!-- a -->\n\n\n\u200b  \n```", "```go\n<!-- a -->\n\n\n\\u200b  \n```"},
		{"fence in a quoted list", "> - a\r\n>   ~~~\r\n>   <a rel=\"b\">\r\n>   ~~~", "> - a\n>   ~~~\n>   <a rel=\"b\">\n>   ~~~"},
		{"indented code", "a\n\n    <b>\n\t<i>", "a\n\n    <b>\n\t<i>"},
		{"folds", "<details><summary><b>a</b> &amp; b</summary>c</details>d", "a & b\nc\nd"},
	} {
		if got := Join(Visible(tt.body)); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestCodeIsNeverAltered(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"<a rel=\"x\">", "</details>", "<!--", "-->", "![a](b \"c\")", "&amp;", "[a]: b", " ", "\t", ">", "`", "x"})
	rapid.Check(t, func(t *rapid.T) {
		margin := rapid.SampledFrom([]string{"", "> ", "> > ", "  "}).Draw(t, "margin")
		code := margin + "+" + strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "code"), "")
		before := rapid.SampledFrom([]string{"", "a\n", "- a\n", "<details><summary>a</summary>\n\n", "<!-- a -->\n"}).Draw(t, "before")
		if got := Join(Visible(before + margin + "```\n" + code + "\n" + margin + "```")); !strings.Contains(got, code+"\n") {
			t.Fatalf("%q became %q", code, got)
		}
	})
}

func FuzzVisible(f *testing.F) {
	f.Add("> <details><summary>a</summary>\n>\n> ```\n> \tb\n> ```\n<!-- c -->[d]: e\n![f](g) `h`")
	f.Fuzz(func(t *testing.T, body string) {
		for _, l := range Visible(body) {
			if strings.ContainsAny(l.Text, "\n\u200b") {
				t.Fatalf("%q is not one visible line", l.Text)
			}
		}
	})
}
