package guard

import (
	"slices"
	"strings"

	"gh-safe/internal/guard/effect"
	"gh-safe/internal/guard/shell"
	"gh-safe/internal/text"
)

// A body that the shell or gh changes on the way is posted all the same, and
// the command reports success.
func mangledBody() rule {
	return rule{
		name:   MangledBody,
		denies: `gh gist create -d 'One\n\nTwo' notes.md`,
		allows: "gh gist create -d 'Run `make` first.' notes.md",
		check: func(_ *scene, e effect.Effect) *Denial {
			w, _ := e.(effect.Write)
			for _, t := range w.Texts {
				if d := checkBody(w, t); d != nil {
					return d
				}
			}
			return nil
		},
	}
}

func checkBody(w effect.Write, t effect.Text) *Denial {
	switch {
	case t.Kind != effect.Setting && slices.Contains(slices.Collect(shell.Tags(t.Value)), shell.Backticks):
		return deny("the shell would run what is between backticks in %s of %s, and post its output in their place", t.Name, w.Command).
			hint("write the text to a file with a quoted here-document (cat >FILE <<'EOF'), and "+readFrom(w, t),
				"a short text can go in single quotes instead; where you do want a command's output, write $(COMMAND)")
	case t.Kind != effect.Inline:
		return nil
	case text.HasTypedLineBreak(t.Value):
		return deny(`%s of %s has \n for a line break, which would be posted as those two characters`, t.Name, w.Command).
			hint(`type real line breaks inside the quotes; if the text is about \n itself, put that part in a Markdown code span`)
	case namesFile(w, t.Value):
		return deny("%s of %s does not read files, so it would post the file's name", t.Name, w.Command).hint(readFrom(w, t))
	}
	return nil
}

// readFrom says how the write's program takes t from a file.
func readFrom(w effect.Write, t effect.Text) string {
	switch {
	case w.Run == nil:
		return "pass the text itself"
	case w.Command == "gh api":
		return "pass the file with a capital -F, as in: -F " + strings.TrimPrefix(t.Name, effect.FieldPrefix) + "=@FILE"
	case w.Command == "curl":
		return "let jq build the request: jq -n --rawfile body FILE '{body: $body}' | curl --data @- ..."
	case t.Kind == effect.File:
		return "pass the file with " + t.Name + " FILE"
	case t.Name == "--notes" || t.Name == "--body" && !strings.HasPrefix(w.Command, "gh project"):
		return "pass the file with " + t.Name + "-file FILE"
	}
	return "pass the file with " + t.Name + ` "$(cat FILE)"`
}

func namesFile(w effect.Write, value string) bool {
	dir := shell.Unknown // A tool call has no directory.
	if w.Run != nil {
		dir = w.Run.Dir
	}
	_, ok := text.NamesFile(value, dir)
	return ok
}
