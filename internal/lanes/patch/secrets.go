package patch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
)

// checkSecrets refuses a patch that holds a secret of this process anywhere. It
// reads whole files, because a diff encodes binary ones and breaks up a key of
// several lines. It reads the diff too, for the lines that are removed.
func checkSecrets(p *Patch, edits []edit, contents map[string]string, secrets secret.Set) error {
	for _, e := range edits {
		if err := cmp.Or(secrets.Check("a file's name", e.path), secrets.CheckValues(quotePath(e.path), asText(contents[e.new.id]))); err != nil {
			return err
		}
	}
	return cmp.Or(secrets.Check("the title", p.Title), secrets.Check("the body", p.Body), secrets.CheckValues("the diff", string(p.Diff)))
}

// asText drops the zero bytes that UTF-16 puts between the letters of a key.
func asText(content string) string { return strings.ReplaceAll(content, "\x00", "") }

// checkAddedKeys refuses a private key or a well-known token in the lines that
// the edits add. One that the repository has already may stay, move or go.
func (s store) checkAddedKeys(ctx context.Context, edits []edit, contents map[string]string, allowed Globs) error {
	existed := oldIDs(edits)
	for _, e := range edits {
		content := asText(contents[e.new.id])
		if existed[e.new.id] || allowed.cover(e.path) || secret.CheckFormats(e.path, content) == nil {
			continue
		}
		if e.old.isBlob() {
			old, err := s.contents(ctx, []string{e.old.id})
			if err != nil {
				return err
			}
			content = addedLines(asText(old[e.old.id]), content)
		}
		if err := secret.CheckFormats(quotePath(e.path), content); err != nil {
			return exit.Refused.Errorf("%w", err).Hint("take it out of the file, or create the patch without the file, with --exclude").
				Hint("if it is a made-up test fixture, a person can allow it with: --allow-path %s", text.Quote(quotePath(e.path)))
		}
	}
	return nil
}

// addedLines returns the lines of after that before does not have, whatever
// their line endings. A key that replaces another keeps the old one's first
// lines, so the header of a key counts as added if its contents are.
func addedLines(before, after string) string {
	had := map[string]bool{}
	for line := range strings.SplitSeq(text.UnixLines(before), "\n") {
		had[strings.TrimSpace(line)] = true
	}
	isNew := func(line string) bool { return !had[strings.TrimSpace(line)] }

	const sharedLines = 2
	var added []string
	lines := strings.Split(text.UnixLines(after), "\n")
	for i, line := range lines {
		isHeader := strings.HasSuffix(strings.TrimSpace(line), "PRIVATE KEY-----") && strings.Contains(line, "-----BEGIN ")
		if isNew(line) || isHeader && slices.ContainsFunc(lines[i+1:min(len(lines), i+1+sharedLines)], isNew) {
			added = append(added, line)
		}
	}
	return strings.Join(added, "\n")
}
