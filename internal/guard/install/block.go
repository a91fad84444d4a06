package install

// The block of instructions goes at the end of the file. The line breaks around
// it record how the file ended, so that uninstall can restore that:
//
//	no file                 BLOCK\n
//	ends in a line break    TEXT\nBLOCK\n     (an empty file too)
//	does not                TEXT\n\nBLOCK

import (
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/skills"
)

// The markers are stored in users' files, and must never change.
const (
	beginMarker = "<!-- gh-safe:begin -->"
	endMarker   = "<!-- gh-safe:end -->"
)

func block(eol string) string {
	return strings.ReplaceAll(beginMarker+"\n"+skills.Instructions()+endMarker, "\n", eol)
}

// cutBlock slices a file around its block, which is empty if there is none.
func cutBlock(f *file) (before, found, after string, err error) {
	var begins, ends []int
	offset := 0
	for line := range strings.Lines(f.text) {
		switch {
		case strings.HasPrefix(line, beginMarker):
			begins = append(begins, offset)
		case strings.HasPrefix(line, endMarker):
			ends = append(ends, offset+len(endMarker))
		}
		offset += len(line)
	}
	switch {
	case len(begins)+len(ends) == 0:
		return f.text, "", "", nil
	case len(begins) != 1 || len(ends) != 1 || ends[0] < begins[0]:
		return "", "", "", exit.Failed.Errorf("cannot tell which part of %s is gh safe's", f.path).
			Hint("leave one %s line and one %s line after it, or delete the block", beginMarker, endMarker)
	}
	return f.text[:begins[0]], f.text[begins[0]:ends[0]], f.text[ends[0]:], nil
}

func addBlock(f *file) (Outcome, error) {
	before, found, after, err := cutBlock(f)
	eol := lineEnding(f.text)
	switch {
	case err != nil:
		return "", err
	case found != "":
		return f.update(before + block(lineEnding(found)) + after), nil
	case !f.exists:
		f.update(block(eol) + eol)
	case before == "" || strings.HasSuffix(before, "\n"):
		f.update(before + eol + block(eol) + eol)
	default:
		f.update(before + eol + eol + block(eol))
	}
	return Added, nil
}

func removeBlock(f *file) (Outcome, error) {
	before, found, after, err := cutBlock(f)
	if err != nil || found == "" {
		return Unchanged, err
	}
	eol := lineEnding(found)
	rest := strings.TrimPrefix(after, eol)
	switch {
	case before == "" && rest == "":
		f.remove()
		return Removed, nil
	case before == "":
		rest = strings.TrimPrefix(rest, eol)
	case after == "":
		before = strings.TrimSuffix(before, eol+eol)
	case before == eol || strings.HasSuffix(before, "\n"+eol):
		before = strings.TrimSuffix(before, eol)
	}
	f.update(before + rest)
	return Removed, nil
}
