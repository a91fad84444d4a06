package markdown

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
	"pgregory.net/rapid"

	"gh-safe/internal/text"
)

// In these examples, ¦ stands where a gap is wanted.
var examples = []string{
	"Thanks @¦octocat and @¦acme/team, _@¦you_ (@¦too) \\@¦escaped",
	"&¦#64;octocat &¦#x40;octocat &¦commat;octocat @¦&¦#111;ctocat",
	"mail dev@example.com, a @ b, x <= 3 &amp; y &lt; 4 &mdash; AT&T",
	"F¦ixes #1, c¦loses: GH-2, R¦ESOLVED acme/widgets#3, f¦ix https://github.com/acme/widgets/issues/4",
	"**F¦ixes** #1, f¦ixed:#2, c¦lose\n#3, _f¦ixes \\#4_, f¦ixes [#5](https://example.com)",
	"fix the prefix #1, see https://github.com/acme/fix/issues/2",
	"/¦approve\n  /¦deploy now\nplease /¦retest\n/usr/bin/env and/or // this",
	"!¦[a](https://example.com/a.png) !¦[b][c] <¦img src=x>\n\n[c]¦: https://example.com/b.png",
	"<¦!-- hidden --> <¦details><¦summary>a<¦/summary>b<¦/details>\n\n[//]¦: # (hidden)\n[^1]¦: hidden",
	"[docs](https://example.com/a) and <https://example.com> use `@Override`, ``a ` <b>``, (`![x]`) `a`/`@b`",
	"```java\n@Override\nList<String> a; // &#64; ![x]\n/usr/bin/env\n```\n@¦after",
	"1. Run:\n   ```sh\n   npm i @types/node\n\n   cat <in\n   ```\n2. Ask @¦octocat",
	"> ```\n> @a\n>\n> ```\n\n- ~~~\n  @b\n  ~~~\n\n````md\n```\n@c\n```\n````\n@¦d",
	"| a | b |\n|---|---|\n| `@a \\| <b>` | `@c` |\n\n`cat <a | b`",
	"`@¦claude go`\n```\n@¦dependabot merge\n/¦lgtm\nf¦ixes #1\n```",
	"```¦mermaid\ngraph\n```",

	// What only looks like code.
	"a ` b\nc ` @¦octocat ` d\n\n`@code`",
	"\\` @¦octocat `",
	"[a](x \"`\") @¦octocat `",
	"https://example.com/` @¦octocat `",
	"| `a | @¦octocat` |\n|-|-|",
	"[`a]¦: hidden`",
	"- a\n  ```\n@¦octocat\n  ```",
	"> ```\n@¦octocat",
}

func TestDefuse(t *testing.T) {
	check := func(in, want string) {
		t.Helper()
		if got := strings.ReplaceAll(Defuse(in), gap, "¦"); got != want {
			t.Errorf("Defuse(%q)\n got %q\nwant %q", in, got, want)
		}
	}
	for _, want := range examples {
		check(strings.ReplaceAll(want, "¦", ""), want)
	}
	check("https://example.com/@types/node", "https://example.com/%40types/node")
	check("a\r\n/b\r/c", "a\n/¦b\n/¦c")
	check("- a\n  - b\n    ```\n    @c\n    ```", "- a\n  - b\n\n    ```\n    @c\n    ```")
}

func TestDefusePlain(t *testing.T) {
	const want = "Ask `@¦octocat`, f¦ix #1 [¦skip ci]"
	if got := strings.ReplaceAll(DefusePlain(strings.ReplaceAll(want, "¦", "")), gap, "¦"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTruncateClosesTheFenceBeforeItsNote(t *testing.T) {
	got := Truncate("```\n"+strings.Repeat("@Override\n", 1000)+"```", 1000)
	if n := utf8.RuneCountInString(got); n < 800 || n > 1000 || strings.Contains(got, gap) {
		t.Errorf("kept %d characters: %q", n, got)
	}
	if page, _ := render(got); !strings.Contains(page, "<em>The rest was cut") {
		t.Errorf("the note is not prose: %s", page)
	}
}

var (
	gfm     = parser.New(parser.WithExtensions(extension.NewGFMParser(), extension.NewFootnoteParser()))
	gfmPage = renderer.New(renderer.WithUnsafe(), renderer.WithExtensions(extension.NewGFMHTMLRenderer(), extension.NewFootnoteHTMLRenderer()))
)

// render returns the page and the number of link definitions, which it hides.
func render(s string) (page string, definitions int) {
	var b strings.Builder
	ctx := parser.NewContext()
	if err := gfmPage.Render(&b, []byte(s), gfm.Parse([]byte(s), parser.WithContext(ctx))); err != nil {
		panic(err)
	}
	return b.String(), len(ctx.LinkDefinitions())
}

var (
	code       = regexp.MustCompile(`(?s)<code.*?</code>`)
	tag        = regexp.MustCompile(`<[^>]*>`)
	plainTag   = regexp.MustCompile(`^</?(p|a|em|strong|del|pre|ul|ol|li|h\d|hr|br|blockquote|table|thead|tbody|tr|th|td|input)\b`)
	mention    = regexp.MustCompile(`(?i)(^|[^a-z0-9])@[a-z0-9]`)
	closes     = regexp.MustCompile(`(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?)\b:?\s*(#|GH-|\w+/\w+#|https://github\.com/\w+/\w+/issues/)\d`)
	rawTrigger = regexp.MustCompile(`(?im)@claude|^\s*/[a-z]+(\s|$)`)
)

// live returns what in s would act or hide, going by goldmark's rendering.
func live(s string) string {
	page, definitions := render(s)
	if definitions > 0 {
		return "a link definition"
	}
	page = code.ReplaceAllString(page, "<p>")
	for _, found := range tag.FindAllString(page, -1) {
		if !plainTag.MatchString(found) {
			return found
		}
	}
	prose := html.UnescapeString(tag.ReplaceAllString(strings.NewReplacer("<a href=\"mailto:", "x<").Replace(page), "\x00"))
	prose = strings.ReplaceAll(prose, "x\x00", "x")
	return mention.FindString(prose) + closes.FindString(prose) + closes.FindString(s) + rawTrigger.FindString(s)
}

func checkDefuse(s string, limit int) error {
	got := Defuse(s)
	if found := live(got); found != "" {
		return fmt.Errorf("%q is live in %q", found, got)
	}
	if found := live(strings.TrimSpace(got)); found != "" {
		return fmt.Errorf("%q is live in %q once trimmed", found, got)
	}
	if again := Defuse(got); again != got {
		return fmt.Errorf("defused again, %q became %q", got, again)
	}
	visible := strings.NewReplacer(gap, "", "\n", "", "%40", "@")
	if visible.Replace(got) != visible.Replace(text.UnixLines(s)) {
		return fmt.Errorf("%q does not read as %q", got, s)
	}
	cut := Truncate(got, limit)
	if found := live(cut); found != "" || utf8.RuneCountInString(cut) > limit {
		return fmt.Errorf("cut to %d: %q is live in %q, or that is too long", limit, found, cut)
	}
	return nil
}

var pieces = []string{
	"\n", "\n", "\n", "\n\n", "\r", " ", "  ", "   ", "    ", "\t", "> ", ">", "- ", "1. ", "2. ", "# ", "---", "|", "|-|-|", "===",
	"`", "`", "``", "```", "\n```\n", "\n  ```\n", "\n    ```\n", "\n> ```\n", "````", "~~~", "\\", "*", "_", "\"", "[", "]", "](", "(", ")", "]:", "[^a]", "!", "<", ":",
	"a", "@", "@a", " @a ", "` @a `", "@claude", "&#64;", "&commat;", "&", "fixes", " #1", "GH-1", "/lgtm", "/", "https://a.com/", "www.a.com", "a@b.com",
	"![a](b)", "<img src=x>", "<!--", "-->", "<details>", "<div", "[a]: b", gap,
}

func TestDefusedTextIsInert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			s := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 60).Draw(t, "text"), "")
			if err := checkDefuse(s, rapid.IntRange(0, 150).Draw(t, "limit")); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestTheOracleSeesEachKindOfHarm(t *testing.T) {
	for _, s := range []string{"@a", "&#64;a", "`@claude`", "fixes&#32;#1", "/lgtm", "![a](b)", "<!-- a -->", "<details>", "[a]: b"} {
		if live(s) == "" {
			t.Errorf("nothing is live in %q", s)
		}
	}
}

func FuzzDefuse(f *testing.F) {
	for _, example := range examples {
		f.Add(strings.ReplaceAll(example, "¦", ""), uint8(80))
	}
	f.Fuzz(func(t *testing.T, s string, limit uint8) {
		if !utf8.ValidString(s) {
			t.Skip("text.Read lets no such text in")
		}
		if err := checkDefuse(s, int(limit)); err != nil {
			t.Fatal(err)
		}
	})
}

// The speed must not fall as the text grows.
func BenchmarkDefuse(b *testing.B) {
	for _, unit := range []string{"Ask @a about `b`.\n", "`", "`a``", "](", "&a", "fix:", "@a", " /a"} {
		for _, size := range []int{1 << 16, 1 << 20} {
			s := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					Defuse(s)
				}
			})
		}
	}
}
