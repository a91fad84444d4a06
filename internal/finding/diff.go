package finding

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// A diff says which lines of a pull request can carry a comment.
type diff struct {
	files []github.ChangedFile
	hunks map[string][]hunk // by path
}

// A hunk is a stretch of a diff: changed lines, and the unchanged ones around them.
type hunk struct{ left, right span }

// A span runs from first to last. It is empty if last is before first.
type span struct{ first, last int }

func (s span) String() string {
	if s.first == s.last {
		return strconv.Itoa(s.first)
	}
	return fmt.Sprintf("%d-%d", s.first, s.last)
}

// newDiff returns the diff that consists of the files.
func newDiff(files []github.ChangedFile) diff {
	d := diff{files: files, hunks: make(map[string][]hunk, len(files))}
	for _, file := range files {
		d.hunks[file.Path] = append(d.hunks[file.Path], parseHunks(file.Patch)...)
	}
	return d
}

// parseHunks needs only the headers, "@@ -FIRST,COUNT +FIRST,COUNT @@". Every
// other line of a patch starts with another character.
func parseHunks(patch string) []hunk {
	var hunks []hunk
	for line := range strings.Lines(patch) {
		if header, ok := strings.CutPrefix(line, "@@ -"); ok {
			header, _, _ = strings.Cut(header, " @@")
			left, right, _ := strings.Cut(header, " +")
			hunks = append(hunks, hunk{parseSpan(left), parseSpan(right)})
		}
	}
	return hunks
}

// parseSpan returns an empty span for what it cannot read.
func parseSpan(s string) span {
	firstText, countText, _ := strings.Cut(s, ",")
	first, badFirst := strconv.ParseUint(firstText, 10, 30)
	count, badCount := strconv.ParseUint(cmp.Or(countText, "1"), 10, 30)
	if badFirst != nil || badCount != nil {
		return span{1, 0}
	}
	return span{int(first), int(first+count) - 1}
}

func (d diff) spans(path string, side Side) []span {
	var spans []span
	for _, h := range d.hunks[path] {
		s := h.right
		if side == Left {
			s = h.left
		}
		if s.first <= s.last {
			spans = append(spans, s)
		}
	}
	return spans
}

// holds reports whether GitHub can start a thread at the finding's lines. They
// must all be in one hunk.
func (d diff) holds(f Finding) bool {
	return f.Line > 0 && slices.ContainsFunc(d.spans(f.Path, f.Side), func(s span) bool {
		return s.first <= cmp.Or(f.StartLine, f.Line) && f.Line <= s.last
	})
}

// explain says why the diff does not hold a finding, and what is possible instead.
func (d diff) explain(f Finding) string {
	hunks, changed := d.hunks[f.Path]
	spans := d.spans(f.Path, f.Side)
	switch {
	case !changed:
		return d.explainPath(f.Path)
	case len(hunks) == 0:
		return "GitHub shows no lines of this file, because it is binary, too large, or has no changed lines"
	case len(spans) == 0 && f.Side == Left:
		return `the file is new, so it has only the RIGHT side: lines ` + listNear(d.spans(f.Path, Right), f.Line)
	case len(spans) == 0:
		return `the file has only deleted lines, which need "side": "LEFT": lines ` + listNear(d.spans(f.Path, Left), f.Line)
	}
	lines := "the possible lines are "
	if f.Side == Left {
		lines = "the possible lines on the LEFT side are "
	}
	if f.IsRange() {
		return lines + listNear(spans, f.Line) + ", and a range must lie within one of these"
	}
	return lines + listNear(spans, f.Line)
}

func (d diff) explainPath(missing string) string {
	var similar []string
	for _, file := range d.files {
		if file.PreviousPath == missing {
			return "the pull request renames this file; use " + file.Path
		}
		if strings.EqualFold(path.Base(file.Path), path.Base(strings.ReplaceAll(missing, `\`, "/"))) {
			similar = append(similar, file.Path)
		}
	}
	problem := "the pull request does not change this file"
	if len(d.files) >= github.MaxChangedFiles {
		problem = fmt.Sprintf("this file is not among the %d changed files that GitHub lists", github.MaxChangedFiles)
	}
	if len(similar) == 0 {
		return problem
	}
	return problem + "; it changes " + strings.Join(text.List(similar, 3, func(p string) string { return p }), ", ")
}

// listNear lists the spans, or those around a line if there are many.
func listNear(spans []span, line int) string {
	const most = 12
	next, _ := slices.BinarySearchFunc(spans, line, func(s span, line int) int { return cmp.Compare(s.last, line) })
	start := max(min(next-most/2, len(spans)-most), 0)
	shown := spans[start:min(start+most, len(spans))]
	list := strings.Join(text.List(shown, most, span.String), ", ")
	if len(shown) < len(spans) {
		list += fmt.Sprintf(" and %d more ranges further away", len(spans)-len(shown))
	}
	return list
}
